"""A compiled function gives what the plain one would, or raises."""

import collections
import dataclasses
import functools
import gc
import logging
import math
import pickle
import random
import types
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
from numpy.testing import assert_array_equal

import wgx

SCALE = 2


def counted(function):
    """Gives it compiled, and the list that grows with each trace."""
    traces = []

    @functools.wraps(function)
    def noting(*arguments, **named):
        traces.append(1)
        return function(*arguments, **named)

    return wgx.compile(noting), traces


def test_it_traces_once_for_each_type_and_plain_value(device):
    fast, traces = counted(lambda x, times, name="a": x * times + len(name))
    for _ in range(2):
        assert fast(wgx.ones(3), 2).tolist() == [3] * 3
        assert fast(wgx.ones(2), 2).tolist() == [3] * 2
        assert fast(wgx.ones(2, "int8"), 2).dtype == "int8"
        assert fast(wgx.ones(2), 3, name="abc").tolist() == [6] * 2
        assert fast(wgx.ones(2, "int8"), True).tolist() == [2] * 2
    assert len(traces) == 5
    rows = wgx.arange(12.0).reshape(4, 3)
    assert [fast(row, 1)[0].item() for row in rows] == [1, 4, 7, 10]
    assert len(traces) == 6


def test_the_cache_is_bounded(device):
    fast = wgx.compile(lambda holder: holder.x + 1)
    holders = [types.SimpleNamespace(x=wgx.ones(1)) for _ in range(40)]  # They take no weak references.
    assert all(fast(holder).item() == 2 for holder in holders)
    tensors = [weakref.ref(holder.x) for holder in holders]
    del holders
    gc.collect()
    assert sum(tensor() is not None for tensor in tensors) == 32


def test_structures_come_back_as_they_were_made(device):
    Pair = collections.namedtuple("Pair", "a b")

    def body(given, k):
        total = given["list"][0] + given["pair"].b
        return {"same": given["list"], "pair": Pair(total, total), "rest": [total.sum(), k * 2, None, "text"]}

    fast = wgx.compile(body)
    for k in (1.5, 2.5):
        given = {"list": [wgx.full(2, k)], "pair": Pair(1, wgx.ones(2))}
        result = fast(given, k)
        assert result["same"] is given["list"]
        assert result["pair"].a is result["pair"].b
        assert result["rest"] == [2 * k + 2, 2 * k, None, "text"]
        assert hash(result["rest"][0]) == hash(2 * k + 2)


def test_changes_to_its_lists_and_dicts_happen(device):
    def body(state, log):
        state["w"] = state["w"] * 2
        state["b"] -= 1
        log.append(state.pop("old"))

    fast, traces = counted(body)
    state = {"w": wgx.ones(1), "b": wgx.zeros(1)}
    for step in range(3):
        log, state["old"] = [], wgx.full(1, step)
        fast(state, log)
        assert [each.item() for each in log] == [step]
    assert {name: x.item() for name, x in state.items()} == {"w": 8, "b": -3}
    assert len(traces) == 1


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int32", "bool"])
@pytest.mark.parametrize("kind", [float, numpy.float32, numpy.float64])
def test_a_new_float_does_not_trace_again(device, dtype, kind):
    def body(x, k):
        y = x * (1 - k / 3) + k**2
        y -= k
        y[0] = -k
        return y, wgx.where(y > k, k, y), wgx.full(2, k), wgx.clip(y, -k, k), numpy.multiply(x, k), abs(k)

    fast, traces = counted(body)
    x = wgx.asarray([1, 0, 3], dtype)
    for k in map(kind, (0.1, 1.7, 1e-3)):
        for ours, plain in zip(fast(x, k), body(x, k), strict=True):
            assert_array_equal(numpy.asarray(ours), numpy.asarray(plain), strict=True)
    assert len(traces) == 1


@pytest.mark.parametrize(
    "body",
    [
        lambda x, k: x + 1 if k > 1 else x - k,
        lambda x, k: x * math.sqrt(abs(k)),
        lambda x, k: x[: int(min(abs(k), 9))],
        lambda x, k: x.astype("float64") ** k,
        lambda x, k: x.astype("int32") < k,
        lambda x, k: x.astype("float16") * k * 0,
        lambda x, k: wgx.copysign(x, k),
        lambda x, k: wgx.logical_and(x, k),
        lambda x, k: x * (isinstance(k, float) + len(f"{k}")),
        lambda x, k: wgx.eval("x * k", x=x, k=k),
        lambda x, k: wgx.linspace(0, k, 3) + wgx.asarray([k, 1, 2]),
        lambda x, k: x * numpy.exp(-abs(k)) + numpy.arange(3) * k,
    ],
)
def test_a_float_that_decides_something_is_watched(body):
    wgx.set_default_device("cpu")
    fast, x = wgx.compile(body), wgx.asarray([0.3, 2, 7], "float32")
    for k in (0.5, 2.0, 2.5, 0.0, -0.0, 1e-60, 1e9, 3.0, 0.5):
        assert_array_equal(fast(x, k).numpy(), body(x, k).numpy(), strict=True)


def test_arithmetic_on_floats_raises_as_it_would(device):
    fast = wgx.compile(lambda x, k: x * (1 / k))
    assert fast(wgx.ones(1), 2.0).item() == 0.5
    with pytest.raises(ZeroDivisionError):
        fast(wgx.ones(1), 0.0)


@pytest.mark.parametrize("dtype", ["complex64", "float16", "int64", "uint8"])
def test_what_is_split_or_decomposed_gives_the_same(dtype):
    def body(x):
        y = x.copy()
        y[1:] *= x[:-1]
        y[wgx.asarray([0, 2])] = x[:2] + 1
        ordered = wgx.sort(y, axis=0)
        return [
            *(wgx.exp(x), abs(y), x @ y.T, wgx.roll(y, 1), y.imag, y.max(axis=0), y.var(), y.prod(axis=1), ordered),
            *(wgx.cumprod(y), wgx.searchsorted(ordered[:, 0], x[0]), wgx.softmax(abs(x) * 1.0), x + abs(x) * 1j),
        ]

    wgx.set_default_device("cpu")
    fast, values = wgx.compile(body), numpy.arange(15).reshape(5, 3) % 4
    for start in range(2):
        x = wgx.asarray((values + 1j * values[::-1] if dtype == "complex64" else values).astype(dtype))[start:][:4]
        for ours, plain in zip(fast(x), body(x), strict=True):
            assert_array_equal(ours.numpy(), plain.numpy(), strict=True)


def test_a_position_can_be_a_tensor_and_a_write_costs_what_it_touches(device):
    def put(cache, at, row):
        cache[at + 1] = row * 2
        return cache[at]

    fast, traces = counted(put)
    cache, row = wgx.compute(wgx.zeros((1000, 64), "float32")), wgx.compute(wgx.ones(64, "float32"))
    device.reset_counters()
    live = device.counters()["live_bytes"]
    assert [fast(cache, wgx.asarray(at), row)[0].item() for at in range(4)] == [0, 2, 2, 2]
    assert device.counters()["peak_bytes"] < live + cache.nbytes / 10
    assert len(traces) == 1
    with pytest.raises(IndexError):
        fast(cache, wgx.asarray(999), row)
    assert cache.sum() == 4 * 64 * 2


def test_results_that_are_views_write_through(device):
    kept = wgx.zeros(4)
    fast = wgx.compile(lambda x: (x, x[1:], kept[::2], (y := x + 1), y.reshape(-1, 1), x.copy()))
    for start in (0, 2):
        base = wgx.arange(6.0)
        given = base[start : start + 3]
        same, tail, captured, new, column, copy = fast(given)
        tail[0], captured[1], column[0], copy[0] = -1, start + 5, -7, -9
        assert same is given
        assert (base[start].item(), base[start + 1].item(), kept[2].item(), new[0].item()) == (start, -1, start + 5, -7)


def test_numpys_arrays_are_read_and_written(device):
    def body(a):
        a += 1
        return a * 2

    fast, array = wgx.compile(body), numpy.zeros(2, "int16")
    assert [fast(array).tolist() for _ in range(2)] == [[2, 2], [4, 4]]
    assert array.tolist() == [2, 2]


def test_names_that_hold_something_else_trace_again(device, monkeypatch):
    class Model:
        bias = 0

        def __init__(self):
            self.layers, self.table, self.unused = [wgx.ones(1)], numpy.zeros(1), 0

        def __call__(self, x):
            return x * self.layers[0] + self.bias + self.table

    model, shift, settings = Model(), wgx.zeros(1), {"k": 1}

    def helper(x):
        return x * SCALE

    def body(x):
        return helper(model(x)) * settings["k"] + shift

    fast, traces = counted(body)
    x = wgx.full(1, 3.0)

    def check(count):
        assert fast(x).item() == fast(x).item() == body(x).item()
        assert len(traces) == count

    check(1)
    shift += 1
    model.layers[0][0], model.unused = 4, 1
    check(1)
    shift = wgx.full(1, 9.0)
    check(2)
    monkeypatch.setitem(globals(), "SCALE", 5)
    check(3)
    model.layers[0] = wgx.full(1, 7.0)
    check(4)
    model.bias = 2
    check(5)
    settings["k"] = 3
    check(6)
    model.table[0] = 8
    check(7)


def test_flags_and_equal_settings_come_back_to_their_traces(device):
    Settings = dataclasses.make_dataclass("Settings", ["k"], frozen=True)
    model = types.SimpleNamespace(training=True)
    fast, traces = counted(lambda x, settings: x * settings.k * model.training)
    for model.training in (True, False) * 3:
        assert fast(wgx.ones(1), Settings(2)).item() == 2 * model.training
    assert len(traces) == 2


def test_swapped_buffers_and_a_counter_with_a_methods_name_keep_their_traces(device):
    class Optimiser:
        def step(self, x, rate):
            return x * rate

    state = types.SimpleNamespace(a=wgx.ones(1, "complex64"), b=wgx.zeros(1, "complex64"), step=0, inner=Optimiser())
    fast, traces = counted(lambda rate: state.b.fill(state.inner.step(state.a, rate)))
    for state.step in range(1, 7):
        fast(float(state.step))
        state.a, state.b = state.b, state.a
    assert (state.a.item(), len(traces)) == (720, 2)


def test_one_that_would_trace_in_each_call_runs_plainly_and_says_so(device, caplog):
    fast = wgx.compile(lambda x, k: x * k)
    with caplog.at_level(logging.WARNING, "wgx"):
        assert [fast(wgx.ones(1), k).item() for k in range(40)] == list(range(40))
    assert caplog.text.count("each call needs a new trace") == 1


def test_it_compiles_again_once_the_function_has_settled(device):
    state = types.SimpleNamespace(warm_up=3)

    def body(x):
        state.warm_up = max(state.warm_up - 1, 0)
        return x + state.warm_up

    fast, traces = counted(body)
    assert [fast(wgx.ones(1)).item() for _ in range(20)] == [3, 2] + [1] * 18
    assert len(traces) == 6


def test_methods_and_pickles(device):
    class Counter:
        def __init__(self, step):
            self.total, self.step = wgx.zeros(1), step

        @wgx.compile
        def add(self, x):
            self.total += x * self.step

    first, second = Counter(1), Counter(10)
    for counter in (first, second, first):
        counter.add(wgx.ones(1))
    assert (first.total.item(), second.total.item()) == (2, 10)
    assert pickle.loads(pickle.dumps(wgx.compile(abs)))(wgx.asarray(-2)) == 2


def impure_functions():
    state, counter, generator = types.SimpleNamespace(x=wgx.zeros(2), t=0.0), iter(range(99)), random.Random(1)
    random.seed(2)

    def rebinds(x):
        state.x = state.x + x
        return state.x

    def counts(x):
        state.t += 1
        return x * state.t

    def reseeds(x):
        wgx.random.seed(3)
        return x + wgx.random.rand(2)

    return [
        rebinds,
        counts,
        reseeds,
        lambda x: x * next(counter),
        lambda x: x * generator.random(),
        lambda x: x * random.random(),
    ]


@pytest.mark.parametrize("number", range(6))
def test_what_cannot_be_replayed_runs_plainly_and_says_so(device, caplog, number):
    def results(prepare):
        function = prepare(impure_functions()[number])
        return [function(wgx.ones(2)).tolist() for _ in range(4)]

    with caplog.at_level(logging.WARNING, "wgx"):
        assert results(wgx.compile) == results(lambda function: function)
    assert caplog.text.count("runs uncompiled") == 1


def test_a_table_that_is_made_on_first_use_is_then_captured(device):
    table = functools.cache(lambda: wgx.arange(3) * 2)
    fast, traces = counted(lambda x: x + table())
    assert [fast(wgx.ones(3)).tolist() for _ in range(4)] == [[1, 3, 5]] * 4
    assert len(traces) == 2


def test_a_stored_argument_is_that_argument(device):
    kept = []
    x = wgx.arange(4.0)
    result = wgx.compile(lambda y: kept.extend([y, y[1:], y * 2]) or kept[-1])(x[1:])
    x += 1
    assert [each.tolist() for each in kept] == [[2, 3, 4], [3, 4], [2, 4, 6]]
    assert result is kept[-1]


def test_random_numbers_are_as_in_the_plain_function(device):
    def body(generator, spread):
        return generator.normal(0, spread, 3), wgx.random.default_rng(1).random(3), wgx.random.randint(0, 9, 3)

    def results(function):
        generator = wgx.random.default_rng(5)
        wgx.random.seed(6)
        drawn = [each.tolist() for spread in (1.0, 2.0, 3.0) for each in function(generator, spread)]
        return drawn, generator.random(2).tolist()

    fast, traces = counted(body)
    assert results(fast) == results(body)
    assert len(traces) == 1
    wgx.random.seed(None)
    fresh = wgx.compile(lambda: wgx.stack([wgx.uniform(2), wgx.uniform(2), wgx.random.rand(2), wgx.eval("uniform(2)")]))
    assert len({tuple(row) for _ in range(3) for row in fresh().tolist()}) == 12


@pytest.mark.parametrize(
    ("body", "way_out"),
    [
        (lambda x: x if x.sum() > 0 else -x, "where"),
        (lambda x: x[0].item(), "return the tensor"),
        (lambda x: numpy.asarray(x), "return the tensor"),
        (lambda x: x[x > 0], "select outside"),
        (lambda x: wgx.nonzero(x), "select outside"),
        (lambda x: x[:, None][x.argmax()], "wgx.array"),
    ],
)
def test_reading_a_value_raises_with_the_line(device, body, way_out):
    with pytest.raises(wgx.ArgumentError, match=rf"(?s){way_out}.*test_compile.py, line \d+: \(lambda x"):
        wgx.compile(body)(wgx.ones(3))
    assert (wgx.ones(1) + 1).item() == 2


def test_what_it_stored_before_an_error_has_a_value(device):
    state = types.SimpleNamespace(x=wgx.ones(1))

    def body():
        state.x = state.x + 1
        return 1 / 0

    with pytest.raises(ZeroDivisionError):
        wgx.compile(body)()
    assert state.x.item() == 2


def test_a_closed_device_and_new_defaults_trace_again():
    own = wgx.Device("cpu", max_pool_bytes=1)
    wgx.set_default_device(own)
    fast = wgx.compile(lambda: wgx.arange(3) * 1.5)
    assert fast().dtype == "float64"
    own.close()
    assert fast().tolist() == [0, 1.5, 3]
    wgx.set_default_device("gpu")
    assert fast().device == wgx.default_device()


def test_threads_share_one(device):
    shared = wgx.zeros(3, "int32")

    @wgx.compile
    def step(own, k):
        own += k
        shared[...] += 1
        return own.sum()

    def work(k):
        own = wgx.zeros(2)
        return [step(own, k).item() for _ in range(30)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [1.0, 2.0, 3.0, 4.0])) == [[2 * k * n for n in range(1, 31)] for k in range(1, 5)]
    assert shared.tolist() == [120] * 3


def test_explain_shows_the_kernels(device):
    def body(x):
        return wgx.tanh(x) + 1, wgx.tanh(x) * 2

    text = wgx.explain(wgx.compile(body), wgx.ones(9, "float32"))
    assert text.count("// ----") == 1
    assert text.startswith("// ---- map(tanh, add, multiply), 1 launched ----\n")
    assert text.count("// tanh" if device.info["backend"] == "webgpu" else "= tanh") == 1


def test_a_replaced_argument_may_have_a_smaller_buffer_than_before(device):
    @wgx.compile
    def replace(x, y):
        x[...] = y * 2

    for size in 4096, 4096, 4096, 16:
        x = wgx.compute(wgx.contiguous(wgx.array(numpy.ones(size, "f4"))[:16]))
        replace(x, wgx.array(numpy.arange(16, dtype="f4")))
        assert x.tolist() == list(range(0, 32, 2))
