"""Ways in which Python code could tell a trace from a call. Each story is told plainly and compiled."""

import collections
import contextlib
import contextvars
import csv
import ctypes
import dataclasses
import datetime
import functools
import math
import multiprocessing
import os
import queue
import random
import secrets
import sys
import tempfile
import threading
import time
import types
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy
import pytest
import safetensors
from PIL import Image
from scipy import sparse
from scipy.stats import qmc
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import wgx

STORIES = []


def story(function):
    STORIES.append(function)
    return function


def values(x):
    return [values(each) for each in x] if isinstance(x, (list, tuple)) else x.tolist() if hasattr(x, "tolist") else x


@story
def overlapping_arguments(prepare):
    state, a = types.SimpleNamespace(calls=0, last=wgx.zeros(3)), wgx.arange(9.0).reshape(3, 3)

    @prepare
    def step(left, right):
        state.calls += 1
        left += right
        right *= left[::-1]
        state.last = state.last + left
        return left.sum()

    for left, right in ((a[:, 0], a[:, 1]), (a[1], a[:, 2]), (a[0], a[0, ::-1]), (a[0], a[2])):
        yield step(left, right), a, state.last, state.calls


@story
def an_argument_that_is_captured_too(prepare):
    a = wgx.arange(4.0)

    @prepare
    def step(x):
        x += 1
        total = a.sum()
        a[2] = total
        return x * 2

    for x in (a, a[1:3], wgx.ones(2), a[2:], a):
        yield step(x), a


@story
def a_bad_index_after_a_store(prepare):
    state, x = types.SimpleNamespace(v=wgx.ones(2)), wgx.zeros(2)

    @prepare
    def step(at):
        state.v = state.v * 2
        x[at] = 1

    with pytest.raises(IndexError):
        step(wgx.asarray([5]))
    yield state.v, x


@story
def work_before_an_exception(prepare):
    x, log, generator = wgx.zeros(2), {}, wgx.random.default_rng(1)

    @prepare
    def step(x, log):
        x += generator.random(2)
        log["x"] = x * 2
        raise KeyError

    with pytest.raises(KeyError):
        step(x, log)
    yield x, log["x"], generator.random(1)


@story
def attributes_that_come_later(prepare):
    class Model:
        bias, generator = None, None

        def act(self, x):
            return x

        @functools.cached_property
        def table(self):
            return wgx.arange(2.0)

        def __call__(self, x):
            if self.generator is None:
                self.generator = wgx.random.default_rng(3)
            y = self.act(x) + self.table + self.generator.random(2)
            return y if self.bias is None else y + self.bias

    model = Model()
    step = prepare(model)
    for name, value in (("bias", 2), ("act", abs), ("table", wgx.ones(2)), ("other", 0)):
        yield [step(wgx.full(2, -1.0)) for _ in range(6)]
        setattr(model, name, value)


@story
def attributes_by_reflection(prepare):
    options = types.SimpleNamespace(a=1)
    step = prepare(lambda x, name: x * getattr(options, name, 7) + sum(vars(options).values()))
    for name, value in (("a", 2), ("b", 3), ("b", 4), ("c", 5)):
        yield step(wgx.ones(1), "b"), step(wgx.ones(1), "a")
        setattr(options, name, value)


@story
def a_list_that_grows_and_is_read(prepare):
    seen = []
    step = prepare(lambda x: seen.append(1) or x * len(seen))
    yield [step(wgx.ones(1)) for _ in range(4)]


@story
def a_log_of_floats(prepare):
    rates = []
    step = prepare(lambda x, rate: rates.append(rate / 2) or x * rate)
    yield [step(wgx.ones(1), rate) for rate in (1.0, 2.0, 3.0)], list(map(float, rates))


@story
def numpys_arrays(prepare):
    array = numpy.zeros(2)

    def copies(a):
        own = wgx.asarray(a)
        own += 1
        return own

    def doubles(a):
        a += 1
        return wgx.asarray(array) * 2

    for step in map(prepare, (copies, doubles)):
        yield step(array), step(array), array
    yield prepare(lambda a: a)(array) is array
    grid = numpy.arange(6).reshape(2, 3) * 1j
    view = prepare(lambda a: a.T[1:, ::-1].imag)(grid)
    view += 1
    grid *= 2
    yield view, grid


@story
def code_that_is_reached_without_its_name(prepare):
    settings, queue = {"k": 1}, collections.deque(range(9))
    Point = dataclasses.make_dataclass("Point", ["z"])
    get, take, view, first, second = settings.get, queue.popleft, settings.values(), Point(1), Point(1)

    class Base:
        def __init__(self, x):
            self.x = x * settings["k"]

    class Derived(Base):
        pass

    class Holder:
        store = wgx.zeros(1)
        w = property(None, lambda self, x: self.store.fill(x * settings["k"]))

    holder, scale = Holder(), functools.singledispatch(lambda x: x)
    scale.register(wgx.Tensor, lambda x: x * settings["k"])

    def sets(x):
        holder.w = x
        return holder.store + 0

    steps = [
        sets,
        scale,
        lambda x: Derived(x).x,
        lambda x: x * get("k"),
        lambda x: x * take(),
        lambda x: x * sum(view),
        lambda x: x * (first == second),
    ]
    steps = list(map(prepare, steps))
    for k in (2, 3):
        yield [step(wgx.ones(1)) for step in steps]
        settings["k"] = first.z = k


@story
def a_list_that_gets_what_it_captures(prepare):
    state = types.SimpleNamespace(cache=[], current=wgx.ones(1))
    step = prepare(lambda: state.cache.append(state.current))
    yield [step() for _ in range(4)], state.cache


@story
def a_retry_after_a_failed_factorisation(prepare):
    @prepare
    def factor(a):
        try:
            return wgx.linalg.cholesky(a)
        except wgx.LinAlgError:
            return a

    yield factor(wgx.eye(2) * 4), factor(-wgx.eye(2))


@story
def floats(prepare):
    def guarded(x, k):
        try:
            return x / (1 / k)
        except ZeroDivisionError:
            return x

    steps = [
        guarded,
        lambda x, k: x + (type(k) is float),
        lambda x, k: x + (k is math.inf),
        lambda x, k: wgx.linspace(0, k, 7, dtype="float32") if k < 9 else x,
    ]
    for step in map(prepare, steps):
        yield [step(wgx.ones(1), k) for k in (0.0, 0.7, math.inf, 2.0)]


@story
def identities(prepare):
    weights, moments, layers = wgx.ones(1), {}, [1]

    def by_id(p):
        return moments.setdefault(id(p), len(moments)) + p

    def appends(given):
        given.append(1)
        return weights * len(layers)

    compares, by_id, appends = map(prepare, (lambda x: x + (x is weights), by_id, appends))
    other = wgx.ones(1)
    for x in (other, weights, other, weights):
        yield compares(x), by_id(x), appends(layers)


@story
def other_holders(prepare):
    class Box:
        k = 1

    box, local, variable, table = Box(), threading.local(), contextvars.ContextVar("k", default=1), {"k": 1}
    user, chain, proxy = collections.UserDict(k=1), collections.ChainMap(table), types.MappingProxyType(table)
    weak, module, local.k = weakref.ref(box), types.ModuleType("own_settings"), 1
    module.k = 1

    def imports(x):
        from own_settings import k

        return x * k

    steps = [
        imports,
        lambda x: x * user["k"],
        lambda x: x * chain["k"],
        lambda x: x * proxy["k"],
        lambda x: x * weak().k,
        lambda x: x * local.k,
        lambda x: x * variable.get(),
        lambda x: x * int(os.environ.get("OWN_SETTING", 1)),
    ]
    steps = list(map(prepare, steps))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "own_settings", module)
        for k in (2, 3):
            yield [step(wgx.ones(1)) for step in steps]
            box.k = local.k = table["k"] = user["k"] = module.k = k
            variable.set(k)
            patch.setenv("OWN_SETTING", str(k))


@story
def operations_by_name(prepare):
    k = 2
    steps = wgx.pipe().then(lambda data: data * k)
    by_name, by_pipe = prepare(lambda x: wgx.run("own_scale", data=x)), prepare(lambda x: steps(x))
    operations = ["data * 2", lambda data: data * k, None]
    for operation in operations:
        if operation:
            wgx.define("own_scale", operation)
        yield by_name(wgx.ones(1)), by_pipe(wgx.ones(1))
        k += 1
    wgx.undefine("own_scale")


@story
def worker_threads(prepare):
    x = wgx.ones(1)

    @prepare
    def step():
        x[...] += 1
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(lambda: x * 2).result()

    yield step(), step(), step()


@story
def arguments_that_are_equal_and_not_the_same(prepare):
    by_key, by_range = prepare(lambda d: wgx.asarray(next(iter(d)))), prepare(lambda r: wgx.asarray(r.start))
    yield [by_key({key: 0}).dtype.name for key in (1, 1.0, True)], by_range(range(0)), by_range(range(5, 5))


@story
def a_captured_list_as_the_result(prepare):
    layers = [wgx.ones(1)]
    step = prepare(lambda: layers)
    yield step() is layers, step() is layers


class Gain(contextlib.ContextDecorator):
    k = 1

    def __enter__(self):
        self.x *= self.k

    def __exit__(self, *_):
        pass


@story
def state_behind_a_librarys_name(prepare):
    k, x = 1, wgx.ones(1)
    line, record = numpy.poly1d([1.0, 0.0]), numpy.ones(1, [("k", "f8")])[0]
    matrix, points = sparse.eye(1, format="csr"), qmc.Sobol(1, seed=1)
    scaled = wgx.vectorize(lambda t: t * k)
    disguised = functools.wraps(wgx.sin)(lambda x: x * k)
    gain = Gain()
    gain.x = wgx.ones(1)
    work = [
        gain(lambda: gain.x * 1),
        lambda: x * scaled(1.0),
        lambda: disguised(x),
        lambda: x * line(1.0),
        lambda: x * record["k"],
        lambda: x * matrix.diagonal(),
        lambda: x * points.random()[0],
    ]
    steps = list(map(prepare, work))
    for _ in range(3):
        yield [step() for step in steps]
        k += 1
        gain.k = line[0] = record["k"] = matrix.data[0] = k


@story
def state_deep_in_a_librarys_object(prepare):
    k, x, gains = 1, wgx.ones(1), {"now": 1}
    cells, number, event = numpy.array([[1], None], object), ctypes.c_double(1), threading.Event()
    rows, points = sparse.lil_array([[1.0]]), numpy.arange(4.0)[:, None]
    model = make_pipeline(StandardScaler(), LinearRegression()).fit(points, points[:, 0])
    looked_up = [numpy.vectorize(lambda t: gains["now"]), numpy.frompyfunc(lambda t: gains["now"], 1, 1)]

    @contextlib.contextmanager
    def scaled():
        x[...] = k
        yield

    work = [
        lambda: x * cells[0][0],
        lambda: x * number.value,
        lambda: x * event.is_set(),
        lambda: x * rows[0, 0],
        lambda: x * model[-1].coef_[0],
        *(lambda each=each: x * float(each(0)) for each in looked_up),
        scaled()(lambda: x * 2),
    ]
    steps = list(map(prepare, work))
    for _ in range(4):
        yield [step() for step in steps * 2]
        k += 1
        cells[0][0] = number.value = rows[0, 0] = gains["now"] = k
        model.fit(points, k * points[:, 0])
        event.set()


@story
def the_clock_and_fresh_numbers(prepare):
    x = wgx.ones(1, "float64")
    seeds, timer = numpy.random.SeedSequence(1), types.SimpleNamespace(now=time.perf_counter_ns)

    name = "msvcrt" if os.name == "nt" else None
    libc = ctypes.CDLL(name)

    class Stamp:
        def __init__(self):
            self.at = time.perf_counter_ns()

    for work in (
        lambda: x * time.perf_counter_ns(),
        lambda: x * timer.now(),
        lambda now=functools.partial(time.perf_counter_ns): x * now(),  # noqa: B008
        lambda: (sys.setprofile(sys.getprofile()), x * time.perf_counter_ns())[1],
        lambda: x * Stamp().at,
        lambda: x * datetime.datetime.today().microsecond,
        lambda: x * secrets.randbits(50),
        lambda: x * libc.rand(),
        lambda: x * ctypes.CDLL(name).rand(),
        lambda: x * random.Random().random(),
        lambda seed=None: x * numpy.random.default_rng(seed).random(),
        lambda: x * numpy.random.Generator(numpy.random.PCG64()).random(),
        lambda: x * seeds.spawn(1)[0].generate_state(1),
    ):
        step = prepare(work)
        yield len({(time.sleep(0.02), step().item()) for _ in range(3)})


@story
def files(prepare):
    x = wgx.ones(1, "float64")
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        text, array, weights, shader = (Path(folder, name) for name in ("k", "k.npy", "k.safetensors", "k.wgsl"))
        Path(folder, "lines").write_text("1\n2\n3\n" * 2)
        lines, log = stack.enter_context(open(f"{folder}/lines")), stack.enter_context(open(f"{folder}/log", "w"))

        rows = csv.writer(log)

        def launch():
            data = wgx.zeros(1, "float32")
            wgx.Kernel.load(shader, cpu=lambda given: given["data"].fill(1))(data)
            return data

        steps = [
            lambda: x * int(text.read_text()),
            lambda: x * sum(int(line) for file in map(open, [text]) for line in stack.enter_context(file)),
            lambda: x * wgx.load(array),
            lambda: x * numpy.load(array),
            lambda: x * wgx.loadtxt(text),
            lambda: x * wgx.fromfile(str(text), "uint8"),
            lambda: x * wgx.load_all(weights)["k"],
            lambda: x * int(wgx.load_metadata(weights)["k"]),
            lambda: x * safetensors.safe_open(weights, "np").get_tensor("k"),
            lambda: x * rows.writerow([1]),
            lambda: wgx.save(f"{folder}/saved.npy", [1]),
            lambda: x * len(os.listdir(folder)),
            lambda: x * int(lines.readline()),
            lambda: x * int(next(lines)),
            lambda: x * log.write("a line\n"),
            lambda: print("another", file=log),
            launch,
        ]
        steps = list(map(prepare, steps))
        for k in (1, 2, 3):
            text.write_text(str(k))
            Path(folder, str(k)).touch()
            numpy.save(array, [k])
            wgx.save(weights, {"k": [k]}, metadata={"k": str(k)})
            shader.write_text(
                "@group(0) @binding(0) var<storage, read_write> data: array<f32>;"
                f"@compute @workgroup_size(1) fn main() {{ data[0] = {k}; }}"
            )
            yield [step() for step in steps], log.tell()
            os.remove(f"{folder}/saved.npy")
        numpy.savez(f"{folder}/all", gain=[2.0])
        with numpy.load(f"{folder}/all.npz") as stored:
            yield prepare(lambda: x * stored["gain"])()


@story
def video(prepare):
    shader = "var<uniform> k: f32; fn pixel(xy: vec2u) -> vec4f { return k + textureLoad(source, xy, 0); }"
    black = bytes(4)
    brighten = wgx.FrameFilter(shader, wgx.FrameFormat(1, 1), values={"k": 0}, device="gpu")
    step, dim = prepare(lambda: wgx.asarray(brighten(black)) + 1), prepare(lambda: brighten.set(k=0))
    with tempfile.TemporaryDirectory() as folder:
        convert = prepare(lambda: wgx.filter_stream("copy", f"{folder}/in.png", f"{folder}/out.png", device="gpu"))
        for k in (1, 2, 3):
            brighten.set(k=k / 5)
            Image.new("L", (1, 1), k).save(f"{folder}/in.png")
            yield step(), dim(), brighten(black), convert(), wgx.load(f"{folder}/out.png")


@story
def the_state_of_wgx(prepare):
    forget = prepare(lambda: wgx.undefine("told"))
    for _ in range(3):
        wgx.define("told", "x + 1")
        yield forget(), wgx.undefine("told")
    narrow = prepare(lambda: wgx.set_default_dtype("float32"))
    for _ in range(3):
        yield narrow(), wgx.get_default_dtype(), wgx.set_default_dtype("float64")


@story
def what_a_cache_gives(prepare):
    for cache in (functools.cache, functools.lru_cache(4)):
        settings, generator = cache(lambda: {"gain": 1}), cache(lambda: wgx.random.default_rng(0))
        scale = prepare(lambda x, settings=settings: x * settings()["gain"])
        draw = prepare(lambda generator=generator: generator().integers(0, 1000, 2))
        for k in range(4):
            yield scale(wgx.ones(1)), draw()
            settings()["gain"] = k
        settings.cache_clear()
        yield scale(wgx.ones(1))


@story
def a_shared_value_and_a_name_in_a_library(prepare):
    shared = multiprocessing.Value("d")
    steps = [prepare(lambda x: x * shared.value), prepare(lambda x: x * Image.MAX_IMAGE_PIXELS)]
    for k in range(3):
        shared.value = k
        with mock.patch.object(Image, "MAX_IMAGE_PIXELS", k):
            yield [step(wgx.ones(1)) for step in steps]


@story
def an_array_of_another_library(prepare):
    hidden = numpy.zeros(1)

    # As with a tensor of PyTorch's, no attribute leads to its memory.
    class Foreign:
        __module__ = "scipy"

        def __dlpack__(self, **options):
            return hidden.__dlpack__(**options)

    foreign = Foreign()
    step = prepare(lambda: wgx.asarray(foreign) + 1)
    for k in range(3):
        hidden[0] = k
        yield step()


@story
def a_comparison_that_reads_more(prepare):
    limits = [0]

    class Mode:
        def __eq__(self, other):
            return eval("limits[0]", {"limits": limits}) == other

    class Level:
        def __eq__(self, other):
            return limits[0] == other

    # As python -c compiles it, under the file name that a dataclass's own comparison has.
    space = {"limits": limits}
    exec("def __eq__(self, other): return limits[0] == other", space)
    Typed = dataclasses.make_dataclass("Typed", [], namespace={"__eq__": space["__eq__"]})
    Typed.__module__ = Typed.__eq__.__module__ = __name__

    steps = [prepare(lambda x, own=kind(): x + (own == 1)) for kind in (Mode, Level, Typed)]  # noqa: B008
    for limits[0] in range(3):
        yield [step(wgx.ones(1)) for step in steps]


@story
def code_that_no_name_leads_to(prepare):
    settings, gains = {}, {"1": 1, "2": 10, "3": 100}

    @dataclasses.dataclass
    class Grid:
        n: int
        length: int

        def __post_init__(self):
            self.step = self.length / self.n

    class Field:
        def __new__(cls, *arguments):
            made = super().__new__(cls)
            made.shift = settings.get("k")
            return made

        def __init__(self, x):
            self.x = x * self.scale

        def __str__(self):
            return self.unit

        @classmethod
        def of(cls, x):
            return cls(x)

    Field.scale = 1
    grid, field, table = Grid(10, 1), Field(1), collections.defaultdict(lambda: settings["k"])
    steps = [
        lambda x: x / dataclasses.replace(grid, n=20).step,
        lambda x: type(field)(x).x,
        lambda x: field.of(x).x,
        lambda x: x + field.of(x).shift,
        lambda x: x * gains[str(field)],
        lambda x: (x, f"on {grid}"),
        lambda x: x * table.copy()["a"],
    ]
    steps = list(map(prepare, steps))
    for k in (1, 1, 1, 2, 2, 3):
        grid.length = Field.scale = settings["k"] = k
        field.unit = str(k)
        yield [step(wgx.ones(1)) for step in steps]


@story
def names_that_are_not_in_the_code(prepare):
    a, b, key, template = types.SimpleNamespace(), types.SimpleNamespace(k=1), "WGX_STORY", "{0.k:03}"
    steps = [
        lambda x: x * int(os.environ[key]),
        lambda x: x * int(os.getenv(key)),
        lambda x: x * int(sys.argv[-1]),
        lambda x: x * int("{own.k}0".format(own=a)),  # noqa: UP032
        lambda x: x * int(template.format(a)),
        lambda x: x * (a == b),
        lambda x: x * (a in [types.SimpleNamespace(k=2)]),
    ]
    steps = list(map(prepare, steps))
    for a.k in (1, 1, 2, 3):
        with mock.patch.dict(os.environ, {key: str(a.k)}), mock.patch("sys.argv", [str(a.k)]):
            yield [step(wgx.ones(1)) for step in steps]


@story
def a_queue_and_eval(prepare):
    waiting, space = queue.Queue(), {"gain": types.SimpleNamespace()}
    take, run = prepare(lambda: waiting.get() * 1), prepare(lambda x: eval("x * gain.k", None, {"x": x, **space}))
    for k in range(3):
        waiting.put(wgx.full(1, k))
        space["gain"].k = k
        yield take(), run(wgx.ones(1))


@pytest.mark.parametrize("tell", STORIES)
def test_it_goes_as_with_the_plain_function(device, tell):
    plain, compiled = ([values(each) for each in tell(prepare)] for prepare in (lambda f: f, wgx.compile))
    assert compiled == plain
