"""Data keeps its dtype, and results have NumPy's."""

import itertools
import operator
import pickle

import numpy
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import wgx

pytestmark = [pytest.mark.usefixtures("any_device"), pytest.mark.filterwarnings("ignore")]

NAMES = "bool uint8 uint16 uint32 uint64 int8 int16 int32 int64 float16 float32 float64 complex64 complex128".split()
NUMBERS = [True, 0, 3, -1, 255, 256, -129, 2**31, 2**53 + 1, 2**63, -(2**63), 2**64, 10**30, 0.5, -2.5, 3.0, 2 - 1j]
COMPARISONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]


def values_of(name, seed=0):
    """The ends of an integer dtype, and random values of every size."""
    random, dtype = numpy.random.default_rng([seed, len(name)]), numpy.dtype(name)
    if dtype.kind in "iu":
        ends = numpy.iinfo(dtype)
        spread = random.integers(ends.min, ends.max, 13, dtype) >> random.integers(0, ends.bits, 13, dtype)
        return random.permutation(numpy.concatenate([numpy.array([ends.min, ends.max, 0, 1], dtype), spread]))
    real, imag = random.normal(0, 3, (2, 17)) * (random.random(17) < 0.8)
    return (real + 1j * imag if dtype.kind == "c" else real).astype(dtype)


def assert_like(actual, expected, ulps=0, what=None):
    actual, expected = numpy.asarray(actual), numpy.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), what
    if ulps and expected.dtype.kind in "fc":
        limits = numpy.finfo(expected.dtype)
        assert_allclose(actual, expected, ulps * float(limits.eps), float(limits.tiny), err_msg=str(what))
    else:
        assert_array_equal(actual, expected, err_msg=str(what))


def assert_same_outcome(function, ours, theirs, what):
    try:
        expected = function(*theirs)
    except (TypeError, OverflowError, ValueError):
        with pytest.raises(wgx.Error):
            function(*ours)
        return
    is_exact = function is not operator.truediv and expected.dtype.kind != "c"
    assert_like(function(*ours), expected, 0 if is_exact else 4, what)


def test_every_pair_of_dtypes(sample):
    functions = [operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod]
    functions += [operator.and_, operator.rshift, operator.lt, operator.eq, numpy.maximum]
    for first, second, number in sample(itertools.product(NAMES, NAMES, range(len(functions))), 24):
        a, b, function = values_of(first), values_of(second, 1), functions[number]
        assert_same_outcome(function, (wgx.asarray(a), wgx.asarray(b)), (a, b), (first, second, function))


def test_every_cast(sample):
    for source, target in sample(itertools.product([*NAMES, "bfloat16"], repeat=2), 3):
        a = values_of(source)
        a = abs(a).astype(source) if target.startswith("u") and a.dtype.kind not in "iub" else a
        a = a.real if a.dtype.kind == "c" and target == "bfloat16" else a
        assert_like(wgx.asarray(a).astype(target), a.astype(target), what=(source, target))


def test_every_dtype_with_plain_numbers(sample):
    functions = [operator.add, operator.mul, lambda x, number: number - x]
    for name, number, which in sample(itertools.product(NAMES, NUMBERS, range(3)), 12):
        a = values_of(name)
        # NumPy would first make it infinite.
        if name != "float16" or abs(number) < 65504:
            assert_same_outcome(functions[which], (wgx.asarray(a), number), (a, number), (name, number, which))


def test_comparisons_of_integers_are_exact(sample):
    numbers = [*NUMBERS[:-1], 2.0**53, 2.0**63, 2.0**64, 1e300, -numpy.inf, numpy.nan]
    for name, number, which in sample(itertools.product(NAMES[:9], numbers, range(6)), 6):
        a, compare = values_of(name), COMPARISONS[which]
        assert compare(wgx.asarray(a), number).tolist() == [compare(x, number) for x in a.tolist()], (name, number)
        assert compare(number, wgx.asarray(a)).tolist() == [compare(number, x) for x in a.tolist()], (name, number)
    signed, unsigned = [-1, 2**63 - 1, 2**53 + 1], [2**64 - 1, 2**63, 2**53]
    for compare in COMPARISONS:
        assert compare(wgx.asarray(signed), wgx.asarray(unsigned, "uint64")).tolist() == [
            *map(compare, signed, unsigned)
        ]
    assert wgx.clip(wgx.asarray([0, 200], "uint8"), -5, 1000).tolist() == [0, 200]


COMPLEX = """sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh
abs sign square reciprocal negative conj round isnan isinf isfinite""".split()


def test_complex_math(sample):
    cuts = [complex(x, y) for x in (-2, 2, 0.5) for y in (0.0, -0.0)] + [complex(x, 2) for x in (0.0, -0.0)]
    for name, dtype in sample(itertools.product(COMPLEX, ["complex64", "complex128"]), 5):
        z = numpy.concatenate([[z for z in values_of(dtype) if z != 0], cuts]).astype(dtype)
        expected = getattr(numpy, name)(z.astype("complex128")).astype(getattr(numpy, name)(z).dtype)
        assert_like(getattr(wgx, name)(z), expected, 24, (name, dtype))
    z = numpy.array([1 + 2j, 0, -3j], "complex64")
    assert (wgx.asarray(z) ** 3).tolist() == (z**3).tolist()
    assert_like(wgx.asarray(z) ** z[::-1].real.clip(0.5, None), z ** z[::-1].real.clip(0.5, None), 24)


def test_data_keeps_its_bits(tmp_path):
    for name in [*NAMES, "bfloat16"]:
        a = values_of(name)
        x = wgx.asarray(a)
        assert (x.dtype, x.nbytes, x.tobytes()) == (a.dtype, a.nbytes, a.tobytes())
        assert_like(pickle.loads(pickle.dumps(x[::-1])), a[::-1])
        assert_like(wgx.from_dlpack(Foreign(x)), a)
        for file, lacks in {"a.npy": "bfloat16", "a.npz": "bfloat16", "a.safetensors": "complex128"}.items():
            given = x if file == "a.npy" else {"x": x}
            if name == lacks:
                with pytest.raises(wgx.DTypeError, match=name):
                    wgx.save(tmp_path / file, given)
            else:
                wgx.save(tmp_path / file, given)
                assert_like(wgx.load(tmp_path / file, "x" if file.endswith(".npz") else None), a)
        if name != "bfloat16":
            assert_like(numpy.load(tmp_path / "a.npy"), a)
            assert (str(x), str(x[1])) == (str(a), str(a[1]))


class Foreign:
    def __init__(self, x):
        self.x = x

    def __dlpack__(self, **options):
        return self.x.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.x.__dlpack_device__()


def test_numbers_that_need_64_bits():
    t = wgx.asarray([1700000000.0, 1700000030.0])
    assert (t[1] - t[0]).item() == 30
    assert wgx.asarray([1700000000, 1700000030, 1700000060]).std().item() == pytest.approx(600**0.5, 1e-15)
    assert (wgx.asarray([1700000060], "int32") > 1700000030.0).item()
    assert wgx.asarray(numpy.array([1e300])).item() == 1e300
    whole = wgx.zeros(1, "int32")
    whole[:] = numpy.array([1700000001.0])
    assert whole.item() == 1700000001
    assert wgx.arange(100000).sum().item() == 4999950000
    assert wgx.full((2000, 3000, 3), 255, "uint8").sum().item() == 4590000000
    assert (wgx.asarray([70000], "int32") * wgx.asarray([0.5], "float16")).item() == 35000
    assert wgx.round(wgx.asarray([1e38], "float32"), 2).item() == numpy.float32(1e38)
    assert (wgx.asarray([0.001], "float16") * 1e5).item() == numpy.float16(numpy.float16(0.001).item() * 1e5)
    assert wgx.asarray([2**63 - 1, 2**63 - 1, -(2**63) + 1, 4 - 2**63]).mean().item() == 0.75
    assert wgx.asarray([2**62, 2**62 + 2]).var().item() == 1
    assert wgx.round(wgx.asarray([15, 25, -15, 2**60 + 1]), -1).tolist() == [20, 20, -20, round(2**60 + 1, -1)]
    with pytest.raises(ValueError, match="negative powers"):
        2 ** wgx.arange(-1, 2)


def test_makers():
    calls = [
        lambda xp: xp.arange(0.1, 1, 0.07),
        lambda xp: xp.arange(2**62, 2**62 + 7, 3),
        lambda xp: xp.arange(5, -5, -3, dtype="int8"),
        lambda xp: xp.linspace(0.1, 7, 23),
        lambda xp: xp.linspace(-9, 9, 8, dtype=int),
        lambda xp: xp.linspace([0, 1j], 2, 3, False),
        lambda xp: xp.full((2, 2), [1, 2**40]),
        lambda xp: xp.full(2, 1 - 1j),
        lambda xp: xp.eye(2, M=3, k=1),
        lambda xp: xp.array([[1, 2.5]], ndmin=3),
        lambda xp: xp.histogram(xp.asarray([0.1, 0.25, 1e-9, 0.7]))[1],
        lambda xp: xp.histogram(xp.asarray([3, 2**40, 5, 2**39]))[0],
        lambda xp: xp.histogram(xp.asarray([-3, 90, 5], "int16"), 7)[1],
        lambda xp: xp.bincount(xp.asarray([1, 1, 3]), xp.asarray([0.1, 0.2, 0.3])),
    ]
    for number, call in enumerate(calls):
        assert_like(call(wgx), call(numpy), what=number)
    assert isinstance(wgx.ndarray((2, 3)), wgx.ndarray) and wgx.ndarray((2, 3), "int8").nbytes == 6


@pytest.mark.usefixtures("narrow_defaults")
def test_narrow_defaults():
    whole = wgx.arange(3)
    narrow = [wgx.zeros(1), wgx.asarray([0.1, 3]), whole / 2, whole * 0.5, wgx.sqrt(whole), whole.mean(), whole.std()]
    assert {x.dtype.name for x in [*narrow, whole + wgx.ones(1, "float16"), wgx.random.rand(2)]} == {"float32"}
    assert {x.dtype.name for x in [whole, whole.argmax(), whole.argsort(), (whole > 0).sum()]} == {"int32"}
    wide = [wgx.asarray([1700000030.0]), wgx.asarray([2**40]), whole.sum(), wgx.asarray(numpy.ones(1)) + whole]
    assert [x.dtype.name for x in wide] == ["float64", "int64", "int64", "float64"]
    assert (wgx.asarray([16777217], "int32") > wgx.asarray([16777216], "float32")).item()


def test_formulas_keep_their_narrow_defaults_and_all_digits():
    assert [x.dtype.name for x in wgx.eval("zeros(1), arange(2), [0.1], [1700000030.0], 1j * ones(1)")] == [
        "float32", "int32", "float32", "float64", "complex64"
    ]  # fmt: skip
    assert wgx.eval("x * sqrt(2)", x=[1.0]).item() == 2**0.5


@pytest.mark.parametrize("dtype", ["bfloat16", "float64"])
def test_layers_take_every_float(dtype):
    random = numpy.random.default_rng(0)
    x, w = (random.normal(size=shape).astype(dtype) for shape in [(2, 4, 7, 6), (6, 2, 3, 2)])
    wide, close = x.astype("f8"), {"rtol": 1e-2 if dtype == "bfloat16" else 1e-13}
    close["atol"] = close["rtol"]
    windows = numpy.lib.stride_tricks.sliding_window_view(numpy.pad(wide, [(0, 0)] * 2 + [(1, 1)] * 2), (3, 2), (2, 3))
    patches = windows[:, :, ::2, ::2].reshape(2, 2, 2, 4, 4, 3, 2)
    blocks = wide[:, :, :6].reshape(2, 4, 3, 2, 3, 2)
    powers = numpy.exp(wide)
    for actual, expected in [
        (
            wgx.conv2d(x, w, stride=2, padding=1, groups=2),
            numpy.einsum("ngcyxij,gfcij->ngfyx", patches, w.astype("f8").reshape(2, 3, 2, 3, 2)).reshape(2, 6, 4, 4),
        ),
        (wgx.max_pool2d(x, 2), blocks.max((3, 5))),
        (wgx.avg_pool2d(x, 2), blocks.mean((3, 5))),
        (wgx.softmax(x), powers / powers.sum(-1, keepdims=True)),
        (wgx.layer_norm(x, eps=0), (wide - wide.mean(-1, keepdims=True)) / wide.std(-1, keepdims=True)),
        (wgx.asarray(x) @ x[0, 0].T, wide @ wide[0, 0].T),
    ]:
        assert actual.dtype == dtype
        assert_allclose(actual.numpy().astype("f8"), expected, **close)


def test_long_sorts_of_uneven_values_are_stable():
    random = numpy.random.default_rng(0)
    count = 3000 if wgx.default_device().info["kind"] == "software" else 600000
    ties = random.choice([0.0, -0.0, numpy.nan, 1, 1 + 2**-52, -numpy.inf], count)
    spread = random.integers(-(2**63), 2**63, count) >> random.integers(0, 64, count)
    for a in numpy.where(random.random(count) < 0.6, ties, random.normal(size=count)), spread:
        order = numpy.argsort(a, kind="stable")
        assert_like(wgx.argsort(a), order)
        assert wgx.sort(a).tobytes() == a[order].tobytes()
