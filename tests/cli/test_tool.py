import json
import os
import re
import subprocess
import sys

import numpy
import pytest
import safetensors.numpy
from numpy.testing import assert_allclose

NO_VULKAN = {"VK_DRIVER_FILES": "/nonexistent", "VK_ICD_FILENAMES": "/nonexistent", "WGX_DEVICE": ""}
RANDOM = numpy.random.default_rng(0)


@pytest.mark.parametrize("device", ["cpu", "gpu"])
@pytest.mark.parametrize(
    "formula",
    [
        "sum(tanh(x * k + 1), axis=0)",
        "-x ** 2 / k + (x > 0) * 3 - x // 0.25 % 3",
        "(x - mean(x, axis=-1, keepdims=True)) / std(x, axis=(1,), keepdims=True)",
        "x[1:, ::-2].T @ x[:-1, None, 2][..., 0]",
        "concat([x, roll(x, (1, -2), axis=(0, 1))], axis=1)",
        "pad(x, ((1, 9), (0, 2)), mode='reflect') * linspace(0, 1, 9)",
        "argmax(abs(x), axis=1) << 2 | 1 ^ ~arange(5)",
        "clip(x, -k, None).reshape(7, 5).max(axis=0)",
    ],
)
def test_a_formula_means_what_it_does_in_numpy(wgx, formula, device):
    x = RANDOM.standard_normal((5, 7), "f4")
    numpy.save("x.npy", x)
    expected = eval(formula, {**vars(numpy), "x": x, "k": 0.5})
    assert_allclose(wgx.eval(formula, "x=x.npy", "k=0.5", "--device", device), expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "array",
    [
        *[numpy.float32(x) for x in [3, 0.1, -0.0, 1e-5, 123456789, numpy.nan]],
        *[numpy.float16(0.1), numpy.int32(-7), numpy.True_],
        *[
            numpy.array(x, "f4")
            for x in [[1, 2.5], [0.1, -10], [1e-6, 1.25], [1e10, 1], [1.5, numpy.nan, -numpy.inf], []]
        ],
        numpy.array([[True, False]]),
        numpy.array([0.1, 300], "f2"),
        numpy.arange(-5, 55, dtype="i4"),
        numpy.arange(24, dtype="u1").reshape(2, 3, 4),
        numpy.arange(2000, dtype="f4"),
        RANDOM.random((3, 14), "f4") + 0.01,
        RANDOM.standard_normal((40, 9, 40), "f4"),
    ],
)
def test_results_print_as_in_numpy(wgx, array):
    numpy.save("x.npy", array)
    assert wgx.ok("eval", "x", "x=x.npy").stdout == f"{array!s}\n"


def test_values_and_several_results(wgx):
    result = wgx.ok("eval", "a * b, c, d, e, f", "a=1,0.5,0", "b=-2", "c=1,2", "d=[[1],[2]]", "e=True", "f=-inf")
    assert result.stdout == "[-2. -1. -0.]\n[1 2]\n[[1]\n [2]]\nTrue\n-inf\n"
    wgx.ok("eval", "-o", "a.npy", "-x, x", "-o", "b.npy", "x=3")
    assert (numpy.load("a.npy"), numpy.load("b.npy")) == (-3, 3)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["frobnicate"],
        ["eval"],
        ["eval", "1", "--fast"],
        ["eval", "x", "x"],
        ["eval", "x", "x="],
        ["eval", "x", "x=1", "x=2"],
        ["eval", "1, 2", "-o", "a.npy"],
        ["eval", "1", "--device", "tpu"],
        ["bench", "--only", "nothing"],
    ],
)
def test_wrong_usage_exits_2(wgx, arguments):
    assert "--help" in wgx.fails(*arguments, status=2)
    assert os.listdir() == []


def test_failures_exit_1(wgx):
    assert wgx.fails("eval", "1 + y").endswith("    1 + y\n        ^\n")
    assert "'missing.npy' is not" in wgx.fails("eval", "x", "x=missing.npy")
    assert "no gpu:99" in wgx.fails("eval", "1", "--device", "gpu:99")


@pytest.mark.parametrize(("device", "backend"), [("cpu", "cpu"), ("gpu", "webgpu")])
def test_stats_profile_and_explain(wgx, device, backend):
    numpy.save("x.npy", numpy.ones(100_000, "f4"))
    result = wgx.ok(
        "eval", "sum(tanh(x * 0.5 + 1) * x)", "x=x.npy", "--device", device, "--stats", "--profile", "--explain"
    )
    stats = json.loads(result.stderr.splitlines()[-1])
    assert (
        list(stats)
        == "device backend dispatches submits compiles bytes_uploaded bytes_downloaded peak_bytes fallbacks".split()
    )
    assert (stats["backend"], stats["bytes_uploaded"], stats["bytes_downloaded"]) == (backend, 400_000, 4)
    assert 1 <= stats["dispatches"] <= 2
    assert re.search(r" 1 +\d+  sum\(multiply, add, tanh\)", result.stderr)
    assert ("@compute" in result.stderr) == (device == "gpu")
    assert float(result.stdout) == pytest.approx(100_000 * numpy.tanh(1.5))


def test_info_and_the_limits_in_the_environment(wgx):
    environment = {"WGX_LIMITS": "baseline", "WGX_MAX_BINDING_BYTES": "4096"}
    devices = json.loads(wgx.ok("info", "--json", env=environment).stdout)["devices"]
    assert [devices[0]["id"], devices[-1]["id"]] == ["gpu:0", "cpu"]
    limits = devices[0]["limits"]
    assert (limits["max_binding_bytes"], limits["max_storage_buffers"], devices[0]["features"]) == (4096, 8, [])
    assert "WGX_LIMITS" in wgx.run("eval", "1", env={"WGX_LIMITS": "low"}).stderr
    assert "WGX_MAX_BINDING_BYTES" in wgx.run("eval", "1", env={"WGX_MAX_BINDING_BYTES": "4k"}).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="hides the Vulkan drivers")
def test_without_a_gpu(wgx):
    info = wgx.ok("info", env=NO_VULKAN).stdout
    assert "There is no GPU" in info and "nstall" in info and "gpu:0" not in info
    assert '"backend":"cpu"' in wgx.ok("eval", "sum(ones(3))", "--stats", env=NO_VULKAN).stderr
    assert "no WebGPU adapter" in wgx.fails("eval", "1", "--device", "gpu", env=NO_VULKAN)


def test_auto_takes_no_software_adapter(wgx):
    info = json.loads(wgx.ok("info", "--json", env={"WGX_DEVICE": "auto"}).stdout)
    assert info["default"] == ("cpu" if info["devices"][0]["kind"] == "software" else "gpu:0")


def test_the_reference_lists_every_function(wgx, root):
    assert wgx.ok("ops").stdout in (root / "docs/functions.md").read_text(), "paste the output of `wgx ops` into it"
    functions = {function["name"]: function for function in json.loads(wgx.ok("ops", "--json").stdout)["functions"]}
    assert functions["sum"]["parameters"][:2] == [{"name": "x"}, {"name": "axis", "default": "None"}]


def test_bench_checks_and_reports_each_row(wgx):
    # A real GPU gets the full sizes, whose near shapes take minutes, and two more networks.
    is_software = "software" in wgx.ok("info", "--device", "gpu").stdout
    rows = "scale chain sum sum_rows sum_cols argmax transpose matmul matvec tiny round_trip upload download"
    rows += " cumsum histogram masked_fill masked_select embedding sort"
    rows += " conv2d conv1d depthwise conv2d_f16 softmax resnet18_1 resnet18_32 minilm"
    rows += "" if is_software else " resnet18_32_f16 minilm_f16"
    rows += " scale_f64 exp_f64 sum_f64 sort_f64 matmul_f64 scale_f64_soft matmul_f16 attention_f16"
    rows += " kernel kernel_checked kernel_clamped run_batch run_loop filter filter_serial"
    results = json.loads(wgx.ok("bench", "--json", *["--near"] * is_software, "--device", "gpu").stdout)["results"]
    assert [result["id"] for result in results if "/" not in result["id"]] == rows.split()
    assert all(result["seconds"] > 0 for result in results)


@pytest.mark.posix
def test_the_example_for_the_shell(wgx, root):
    table = RANDOM.standard_normal((8300, 16), "f4")
    safetensors.numpy.save_file({"embeddings.word_embeddings.weight": table}, "model.safetensors")
    subprocess.run([root / "examples/nearest_words.sh", "model.safetensors", "near.npy"], check=True)
    subprocess.run([sys.executable, root / "examples/nearest_words.py", "model.safetensors", "near.npy"], check=True)


def test_the_examples(wgx, root):
    assert "Device: " in subprocess.check_output([root / "build/bin/example_demo", "demo.png"], text=True)
    assert wgx.eval("std(x)", "x=demo.png") > 30
    assert subprocess.check_output(root / "build/bin/example_one_call", text=True).split() == ["10", "20", "30", "40"]


@pytest.mark.parametrize(("script", "rows"), [("compare_programs.py", 16), ("compare_science.py", 7)])
def test_the_benchmarks_agree_with_numpy(wgx, root, script, rows):
    command = [sys.executable, root / "bench" / script, "--check", "--device", "cpu"]
    assert (
        subprocess.check_output(
            command, text=True, env=wgx.environment({"PYTHONPATH": str(root / "build/python")})
        ).count("\n| `")
        >= rows
    )


def test_check_reports_on_the_adapter(wgx):
    lines = wgx.ok("check", "--seconds", "1", env={"WGX_DEVICE": "auto"}).stdout.splitlines()
    assert lines[0].startswith("wgx 0.") and "vulkan" in lines[1]
    assert lines[-1].endswith(" tests ran, and found 0 faults") and int(lines[-1].split()[0]) > 0
    assert "WGSL needs WebGPU" in wgx.fails("check", "--device", "cpu")
