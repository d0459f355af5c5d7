"""Kernels, operations, pipes, batches, tuning and filters from Python."""

import json
import logging
import threading

import numpy
import pytest

import wgx

AXPY = """
@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> k: f32;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { y[id.x] += k * x[id.x]; }
"""


def test_kernels_write_arrays_and_tensors_in_place(gpu):
    kernel = wgx.Kernel(AXPY)
    dense, strided, tensor = numpy.ones(2, "f4"), numpy.full(4, 0.25, "f4"), wgx.ones(2, "f4")
    shared = tensor.copy()
    wgx.run_kernel(AXPY, [1, 2], dense, 10)
    kernel(x=numpy.array([0.0, 2.0]), y=strided[::2], k=0.5)
    kernel({(0, 0): tensor, "y": tensor}, k=2, threads=2)
    assert (dense.tolist(), tensor.tolist(), shared.tolist()) == ([11, 21], [3, 3], [1, 1])
    assert strided.tolist() == [0.25, 0.25, 1.25, 0.25]
    with pytest.raises(wgx.DTypeError, match=r"'y' is array<f32>, and was given float64"):
        kernel([1], numpy.array([1.00000001]), 1)
    with pytest.raises(wgx.ArgumentError, match="writes 'y'"):
        kernel([1], [1], 1)
    with pytest.raises(wgx.ShaderError, match="kernel:5:93"):
        wgx.Kernel(AXPY.replace("k * x", "q * x"))


def test_records_are_structs(gpu):
    points = numpy.array([(1.5, 1), (2.5, 2)], [("mass", "f4"), ("hits", "u4")])
    source = """struct P { mass: f32, hits: u32 }
        @group(0) @binding(0) var<storage, read_write> p: array<P>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { p[id.x].hits += 7; }"""
    wgx.run_kernel(source, points)
    assert points.tolist() == [(1.5, 8), (2.5, 9)]


def test_a_fallback_is_counted_and_logged(caplog):
    def on_cpu(values):
        values["y"] += values["k"] * values["x"]

    small = wgx.Device("gpu", max_memory_bytes=1024)
    y = numpy.zeros(1000, "f4")
    with caplog.at_level(logging.WARNING, "wgx"):
        wgx.run_kernel(AXPY, numpy.ones(1000), y, 3, device=small, cpu=on_cpu)
        assert wgx.run(lambda data: data.sum(), data=y, device=small) == 3000
    assert "runs on the CPU" in caplog.text
    assert (wgx.stats(small)["fallbacks"], wgx.inspect(small)["failures"][0]["fell_back"]) == (2, True)


def test_run_define_and_pipe(device):
    assert wgx.run("clamp", data=numpy.array([-1.0, 2.0]), minVal=0, maxVal=1).tolist() == [0, 1]
    assert [x.item() for x in wgx.run("argmax", data=[3, 9])] == [9, 1]
    wgx.define("ramp", lambda x, i, slope=10: x + i * slope)
    wgx.define("halve", "data / 2")
    pipe = wgx.pipe([-4, 16]).then("abs").then("sqrt").then("ramp").then(wgx.negative).then("halve")
    device.reset_counters()
    assert (pipe.run().tolist(), wgx.stats()["dispatches"]) == ([-1, -7], 1)
    assert {"name": "halve", "form": "formula"}.items() <= next(
        o for o in wgx.operations() if o["name"] == "halve"
    ).items()
    assert wgx.undefine("ramp") and wgx.undefine("halve")
    assert (
        list(wgx.stats())
        == "device backend dispatches submits compiles bytes_uploaded bytes_downloaded peak_bytes fallbacks".split()
    )


def test_batches(device):
    seen = []
    outcomes = wgx.run_batch(
        "add", [{"a": [1], "b": 2}, {"a": [1, 2], "b": [1, 2, 3]}], progress=lambda *p: seen.append(p)
    )
    assert (outcomes[0].result().tolist(), outcomes[1].ok, seen) == ([3], False, [(1, 2), (2, 2)])
    with pytest.raises(wgx.ShapeError, match="item 1"):
        outcomes[1].result()
    assert [o.result().item() for o in wgx.run_batch(wgx.pipe().then("reduce_sum"), numpy.eye(2) * 3)] == [3, 3]
    stop = threading.Event()
    outcomes = wgx.run_many([("abs", {"data": -1})] * 40, stop=stop, progress=lambda *_: stop.set())
    assert outcomes[0].result() == 1 and isinstance(outcomes[-1].error, wgx.CancelledError)

    def interrupted(data):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        wgx.run_batch(interrupted, [[1], [2]])


def test_tuning_and_profiles(gpu, tmp_path):
    scale = wgx.Declaration(inputs=["a"], uniforms=["k"], body="result[i] = a[i] * k;")
    result = wgx.autotune(scale, a=numpy.ones(100), k=2, workgroup_sizes=[16, 32], runs=1)
    assert result.best == min(result.seconds, key=result.seconds.get)
    assert [each.name for each in wgx.tune("gather", runs=1)] == ["gather.quads"]
    with wgx.profile() as profile:
        assert wgx.map(wgx.Wgsl("a + 1"), wgx.run(scale, a=[1, 2], k=3)).tolist() == [4, 7]
    assert "map" in [kernel["name"] for kernel in profile.kernels]
    profile.save_trace(tmp_path / "trace.json")
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    profile.save_trace(tmp_path / "trace.json")
    (tmp_path / "other.json").write_text('{"keep":1}')
    with pytest.raises(wgx.FileError, match="no trace"):
        profile.save_trace(tmp_path / "other.json")


def test_filters(gpu, tmp_path):
    frame = numpy.random.default_rng(0).integers(0, 256, (4, 6, 3), dtype="uint8")
    source = "var<uniform> k: f32; fn pixel(xy: vec2u) -> vec4f { return k - textureLoad(source, xy, 0); }"
    invert = wgx.FrameFilter([source, "copy"], wgx.FrameFormat(6, 4, "rgb24"), values={"k": 1})
    pending = [invert.submit(frame), invert.submit(frame[::-1])]
    assert (pending[1].take().tolist(), pending[0].take().tolist()) == (
        (255 - frame[::-1]).tolist(),
        (255 - frame).tolist(),
    )
    with pytest.raises(wgx.ArgumentError, match="NumPy array"):
        invert(frame, out=frame.tobytes())
    with pytest.raises(wgx.ShapeError, match="6 wide"):
        invert(frame.transpose(1, 0, 2))
    wgx.save(tmp_path / "in.png", frame)
    assert wgx.filter_stream("scale", tmp_path / "in.png", tmp_path / "out.png", out_size=(3, 2)) == 1
    assert wgx.load(tmp_path / "out.png").shape == (2, 3, 3)


def test_written_views_of_the_same_data_lose_no_write():
    kernel = wgx.Kernel(
        """@group(0) @binding(0) var<storage, read_write> a: array<f32>;
        @group(0) @binding(1) var<storage, read_write> b: array<f32>;
        @compute @workgroup_size(1) fn main() { a[1] += 1; b[1] += 10; }"""
    )
    for x in wgx.zeros(4, "float32"), numpy.zeros(4, "float32"):
        kernel(x[::2], x[::2], threads=1)
        kernel(x[::2], x[1::2], threads=1)
        assert x.tolist() == [0, 0, 12, 10]
        with pytest.raises(wgx.ArgumentError, match="overlap"):
            kernel(x[::2], x[1:], threads=1)
    x = wgx.zeros(4, "float32")
    with pytest.raises(wgx.ArgumentError, match="overlap"):
        kernel(x, x[:2], threads=1)
    assert x.tolist() == [0] * 4


def test_numbers_keep_their_digits_in_shaders_of_64_bits():
    device = wgx.Device("gpu", runtime="wgpu")
    source = """override k: u64 = 0; @group(0) @binding(0) var<storage, read_write> x: array<f64>;
        @compute @workgroup_size(1) fn main() { x[0] += f64(k); }"""
    assert wgx.run(wgx.Kernel(source, device=device), x=[0.1], device=device).item() == 0.1
    with pytest.raises(wgx.DTypeError, match="would be rounded"):
        wgx.run_kernel(source, numpy.zeros(1), k=2**53 + 1, device=device)
