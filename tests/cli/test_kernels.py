"""wgx run, wgx kernel and wgx tune."""

import json
import os
import signal
from pathlib import Path

import numpy
import pytest

if os.name == "posix":
    import pty

GPU = {"WGX_DEVICE": "gpu"}

SAXPY = """
struct Params { k: f32, shift: vec2f }
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(1) @binding(4) var<uniform> params: Params;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  y[id.x] += x[id.x] * params.k + params.shift.y;
}
"""


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_run(wgx, device):
    x = numpy.linspace(-2, 2, 12, dtype="float32").reshape(3, 4)
    numpy.save("x.npy", x)
    wgx.ok("run", "clamp", "maxVal=1", "data=x.npy", "minVal=0", "-o", "y.npy", "--device", device)
    numpy.testing.assert_array_equal(numpy.load("y.npy"), x.clip(0, 1))
    assert wgx.ok("run", "argmax", "data=3,9.5,9.5", "--device", device).stdout == "9.5\n1\n"
    assert "'clamp'" in wgx.fails("run", "clmap", "data=1")
    assert "one -o for each" in wgx.fails("run", "argmin", "data=x.npy", "-o", "z.npy", status=2)


def test_kernel_binds_files_and_numbers_by_name(wgx):
    Path("k.wgsl").write_text(SAXPY, encoding="utf-8-sig", newline="\r\n")
    x = numpy.arange(6, dtype="float32").reshape(2, 3)
    numpy.save("x.npy", x)
    common = ["kernel", "k.wgsl", "x=x.npy", "k=2", "shift=0,0.5"]
    wgx.ok(*common, "y=x.npy", "--out", "y=y.npy", env=GPU)
    numpy.testing.assert_array_equal(numpy.load("y.npy"), 3 * x + 0.5, strict=True)
    assert wgx.ok(*common, "--zeros", "y=6", "--steps", 2, env=GPU).stdout == "[ 1.  5.  9. 13. 17. 21.]\n"
    assert "var<uniform> params: Params { k: f32, shift: vec2f }" in wgx.fails(*common[:3], env=GPU)
    assert "no storage buffer 'z'" in wgx.fails(*common, "--out", "z=z.npy", env=GPU)


def test_kernel_keeps_every_digit_of_a_wide_integer(wgx):
    if "shader-int64" not in wgx.ok("info", env=GPU).stdout:
        pytest.skip("shaders have no 64-bit integers here")
    Path("k.wgsl").write_text(
        "@group(0) @binding(0) var<storage, read_write> x: array<i64>;"
        "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { x[id.x] += 2; }"
    )
    wgx.ok("kernel", "k.wgsl", f"x={2**53 + 1},{2**62 + 1}", "--out", "x=x.npy", env=GPU)
    assert numpy.load("x.npy").tolist() == [2**53 + 3, 2**62 + 3]


def test_kernel_under_auto_takes_any_adapter(wgx):
    Path("k.wgsl").write_text(SAXPY)
    result = wgx.ok("kernel", "k.wgsl", "x=1,2", "k=1", "shift=0,0", "--stats", env={"WGX_DEVICE": "auto"})
    assert result.stdout == "[1. 2.]\n"
    assert json.loads(result.stderr.splitlines()[-1])["backend"] == "webgpu"


@pytest.mark.parametrize(("steps", "grid"), [(7, "--threads=20,20"), (8, "--workgroups=3,3")])
def test_kernel_iterates_on_the_device(wgx, root, steps, grid):
    board = numpy.random.default_rng(0).integers(0, 2, (20, 20), dtype="uint32")
    numpy.save("board.npy", board)
    options = f"--zeros next=400 --steps {steps} --swap now,next {grid} --out now=end.npy --stats"
    result = wgx.ok("kernel", root / "examples/life.wgsl", "now=board.npy", "size=20", *options.split(), env=GPU)
    for _ in range(steps):
        around = sum(numpy.roll(board, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)) - board
        board = ((around == 3) | ((around == 2) & (board == 1))).astype("uint32")
    numpy.testing.assert_array_equal(numpy.load("end.npy"), board, strict=True)
    stats = json.loads(result.stderr.splitlines()[-1])
    assert (stats["bytes_uploaded"], stats["bytes_downloaded"]) == (1600, 1600)


def test_a_compile_error_names_the_file(wgx):
    Path("bad.wgsl").write_text(SAXPY.replace("params.k", "parms.k"))
    assert "bad.wgsl:7:24" in wgx.fails("kernel", "bad.wgsl", env=GPU)


@pytest.mark.posix
def test_the_trace_is_json_whatever_the_kernel_is_called(wgx):
    name = 'a "quoted\\\tname é.wgsl'
    Path(name).write_text(SAXPY)
    wgx.ok("kernel", name, "x=1,2", "k=1", "shift=0,0", "--steps", 3, "--trace", "trace.json", env=GPU)
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    launches = [event for event in events if event["ph"] == "X" and event["name"] == name]
    assert len(launches) == 3
    assert launches[0]["ts"] <= launches[1]["ts"] <= launches[2]["ts"]
    assert all(event["dur"] > 0 for event in launches)


@pytest.mark.posix
def test_progress_on_a_terminal_and_ctrl_c(wgx):
    Path("k.wgsl").write_text(SAXPY)
    ours, theirs = pty.openpty()
    arguments = "kernel k.wgsl x=1,2 k=1 shift=0,0 --steps 1000000000000 --out y=y.npy".split()
    with wgx.start(*arguments, stderr=theirs, env=GPU) as process:
        os.close(theirs)
        shown = b""
        while b"of 1000000000000" not in shown:
            shown += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        while b"wgx: stopped" not in shown:
            shown += os.read(ours, 1000)
        assert process.wait(60) == -signal.SIGINT
    os.close(ours)
    assert os.listdir() == ["k.wgsl"]


def test_tune_keeps_its_results(wgx):
    report = json.loads(wgx.ok("tune", "--only", "transpose", "--json", env=GPU).stdout)
    [result] = report["results"]
    assert [trial["value"] for trial in result["trials"]] == [32, 64]
    cache = json.loads((wgx.cache / "tuning-1.json").read_text())
    [(device, values)] = cache["devices"].items()
    assert device.startswith(report["device"])
    assert list(values.values()) == [result["best"]]
    assert "nothing to tune" in wgx.ok("tune").stdout
