"""When a compiled function is traced, what it refuses, and what its traces hold on to."""

import collections
import cProfile
import dataclasses
import gc
import importlib
import logging
import pstats
import sys
import time
import types
import weakref

import numpy
import pytest
import safetensors

import wgx


def test_what_only_looks_like_the_world_outside_is_compiled(device, monkeypatch, tmp_path):
    traces, seed = [], 7
    (tmp_path / "first_used_here.py").write_text("import time\nstart = time.time()")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "stdout", types.SimpleNamespace(write=lambda text: time.time()))

    class Model:
        gain = 2

        def __init__(self):
            self.start = time.time()

    @wgx.compile
    def step(x):
        traces.append(1)
        time.sleep(0)
        print("traced")
        logging.getLogger("steps").warning("traced")
        importlib.import_module("first_used_here")
        x = collections.namedtuple("Pair", "first second")(x, x).first
        return x * Model.gain + numpy.random.default_rng(seed).random() + wgx.random.default_rng().random(1)

    assert (len({step(wgx.ones(1)).item() for _ in range(3)}), traces) == (3, [1])


def test_code_that_no_name_leads_to_costs_one_more_trace(device):
    traces = []

    @dataclasses.dataclass
    class State:
        x: wgx.Tensor

    state = State(wgx.ones(1))
    step = wgx.compile(lambda x: traces.append(1) or dataclasses.replace(state, x=state.x + x).x)
    assert ([step(wgx.ones(1)).item() for _ in range(5)], traces) == ([2] * 5, [1, 1])


def test_a_comparison_does_not_watch_all_of_a_config():
    traces, config, state = [], types.SimpleNamespace(size=1, epoch=0), types.SimpleNamespace(gain=2)
    step = wgx.compile(lambda x: traces.append(1) or x * state.gain * (len(x) == config.size))
    assert ([step(wgx.ones(1)).item() for config.epoch in range(3)], traces) == ([2] * 3, [1])


def test_what_the_garbage_collector_runs_in_a_trace_is_forgotten():
    traces, lines = [], iter("ab")

    class Litter:
        def __del__(self):
            next(lines)

    step = wgx.compile(lambda x: (traces.append(1), gc.collect(), x + 1)[2])
    litter = Litter()
    litter.cycle = litter
    gc.disable()
    del litter
    try:
        results = [step(wgx.ones(1)).item() for _ in range(9)]
    finally:
        gc.enable()
    assert (results, next(lines)) == ([2] * 9, "b")
    assert len(traces) <= 6


@pytest.mark.parametrize(
    "ask",
    [
        wgx.stats,
        wgx.inspect,
        wgx.tune,
        lambda: wgx.autotune("abs", data=[1.0]),
        lambda: wgx.explain(wgx.ones, 1),
        lambda: wgx.default_device().reset_counters(),
        lambda: wgx.Device("cpu", max_pool_bytes=1).close(),
    ],
)
def test_what_depends_on_the_work_so_far_is_refused(ask):
    with pytest.raises(wgx.ArgumentError, match="do this outside"):
        wgx.compile(ask)()


def test_native_code_of_a_library_runs_in_each_call(caplog):
    empty = b"\x02\0\0\0\0\0\0\0{}"
    step = wgx.compile(lambda x: x + len(safetensors.deserialize(empty)))
    assert [step(wgx.ones(1)).item() for _ in range(2)] == [1, 1]
    assert "native code of safetensors, deserialize()" in caplog.text


def test_a_profiler_sees_a_trace_and_outlasts_it():
    def inside():
        return time.perf_counter_ns()

    def afterwards():
        pass

    step = wgx.compile(lambda x: x * inside())
    with cProfile.Profile() as profiler:
        assert step(wgx.ones(1)).item() < step(wgx.ones(1)).item()
        afterwards()
    calls = {name: count for (_, _, name), (count, *_) in pstats.Stats(profiler).stats.items()}
    assert (calls["inside"], calls["afterwards"]) == (2, 1)


def test_a_trace_at_a_debuggers_prompt_is_not_kept():
    step, x, old = wgx.compile(lambda x: x * time.perf_counter_ns()), wgx.ones(1), sys.gettrace()
    sys.settrace(lambda *_: (step(x), None)[1])
    (lambda: None)()
    sys.settrace(old)
    assert step(x).item() < step(x).item()


def test_a_refusal_that_the_function_catches_is_raised_all_the_same(device):
    def body(x):
        try:
            return x * int(x)
        except (TypeError, ValueError):
            return x

    with pytest.raises(wgx.ArgumentError, match="return the tensor"):
        wgx.compile(body)(wgx.asarray(3))


@pytest.mark.parametrize(
    "body", [lambda a, kept: a.ravel().fill(1), lambda a, kept: a[1:], lambda a, kept: kept.add(a)]
)
def test_what_a_copy_of_numpys_array_cannot_do_raises(device, body):
    class Kept:
        def add(self, a):
            self.a = a

    array = numpy.zeros((3, 2))
    with pytest.raises(wgx.ArgumentError, match=r"pass wgx\.asarray"):
        wgx.compile(body)(array[:, 0], Kept())
    assert not array.any()


def test_a_model_takes_its_traces_with_it(device):
    class Model:
        def __init__(self):
            self.weights = wgx.ones(2)

        @wgx.compile
        def __call__(self, x):
            return x @ self.weights

    model = Model()
    assert model(wgx.ones(2)) == 2
    weights = weakref.ref(model.weights)
    del model
    gc.collect()
    assert weights() is None


def test_what_is_written_over_whole_takes_no_second_buffer(device):
    def peak(function):
        a, b = wgx.compute(wgx.arange(1 << 18, dtype="float32") % 3, wgx.arange(1 << 18, dtype="float32"))
        device.synchronize()
        device.reset_counters()
        live = device.counters()["live_bytes"]
        function(a, b)
        total = wgx.compute(a, b)[0].sum().item()
        return device.counters()["peak_bytes"] - live, total

    for function in (lambda a, b: a.fill(b * 2), lambda a, b: a.fill(3)):
        (compiled, total), (plain, expected) = peak(wgx.compile(function)), peak(function)
        assert total == expected
        assert compiled <= plain + 8192
