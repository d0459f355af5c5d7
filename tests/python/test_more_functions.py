"""Each line of beside_numpy.txt is run with NumPy and with wgx as `np`, plainly and compiled."""

import math
import pickle
import zlib
from pathlib import Path

import numpy
import pytest
from hypothesis import settings
from numpy.lib.stride_tricks import as_strided
from scipy import ndimage
from scipy.linalg import circulant

import wgx

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

_random = numpy.random.default_rng(3)
INPUTS = {
    "v": _random.normal(size=11),
    "w": _random.uniform(0.5, 2, 11),
    "m": _random.normal(size=(4, 5)),
    "s": _random.normal(size=(4, 4)),
    "c": _random.normal(size=(2, 3, 4)).astype("float32"),
    "z": _random.normal(size=6) + 1j * _random.normal(size=6),
    "i": numpy.array([3, -1, 3, 0, 7, 7, 3, 2]),
    "k": numpy.array([[1, 2, 1], [0, 5, 0], [1, 2, 1], [1, 1, 4]], "int8"),
    "h": numpy.array([[1, math.nan, 3, 8], [math.nan] * 4, [4, 2, math.nan, math.nan], [2, 9, 1, 5]], "float32"),
    "e": numpy.array([0.0, -0.0, 1.0, -2.5, math.inf, -math.inf, math.nan, 3e38, 1e-30]),
    "o": numpy.zeros((0, 3)),
}

_groups = [group.splitlines() for group in Path(__file__).with_name("beside_numpy.txt").read_text().split("\n\n")]
*_compiled, NOT_COMPILED, WRITES = (group[1:] for group in _groups)
COMPILED = [line for group in _compiled for line in group]


def check(actual, expected):
    if isinstance(expected, (tuple, list)):
        assert isinstance(actual, list if isinstance(expected, list) else tuple)
        for pair in zip(actual, expected, strict=True):
            check(*pair)
        return
    actual, expected = numpy.asarray(actual), numpy.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    tolerance = 3e-5 if expected.dtype in ("float32", "complex64") else 1e-6 if expected.dtype.kind in "fc" else 0
    numpy.testing.assert_allclose(actual, expected, tolerance, tolerance)


def as_function(line, module):
    return eval(f"lambda {', '.join(INPUTS)}: ({line})", {"np": module})


def cases(lines, every):
    """A line compiles kernels for seconds on a software GPU, so that gets only some, unless the run is thorough."""
    step = 1 if settings.get_current_profile_name() == "thorough" else every
    on_gpu = [line for line in lines if zlib.crc32(line.encode()) % step == 0]
    pairs = [("cpu", line) for line in lines] + [("gpu", line) for line in on_gpu]
    return pytest.mark.parametrize(("device", "line"), pairs, indirect=["device"], ids=lambda text: text[:40])


@cases(COMPILED + NOT_COMPILED, 10)
def test_it_gives_what_numpy_does(device, line):
    expected = as_function(line, numpy)(*INPUTS.values())
    function, tensors = as_function(line, wgx), list(map(wgx.asarray, INPUTS.values()))
    check(function(*tensors), expected)
    if device.info["backend"] == "cpu" and line in COMPILED:
        check(wgx.compile(function)(*tensors), expected)
    elif device.info["backend"] == "cpu":
        with pytest.raises(wgx.ArgumentError, match="compiled function is traced"):
            wgx.compile(function)(*tensors)


@cases(WRITES, 4)
def test_it_writes_what_numpy_does(device, line):
    def after(module):
        names = {name: module.array(array) for name, array in INPUTS.items()}
        exec(line, {"np": module}, names)
        return list(names.values())

    check(after(wgx), after(numpy))


@pytest.mark.parametrize(
    ("line", "kind", "words"),
    [
        ("np.split(v, 2)", ValueError, "equal parts"),
        ("np.diagonal(m).fill(0)", ValueError, "read-only"),
        ("np.delete(v, [11])", IndexError, "11"),
        ("np.gradient(z, z)", TypeError, "real numbers"),
        ("np.repeat(v, 2 + 1j)", TypeError, "real numbers"),
        ("np.percentile(v, 50 + 1j)", TypeError, "real numbers"),
        ("np.quantile(v, z * 0)", TypeError, "real numbers"),
        ("np.insert(v, [12], 0)", IndexError, "12"),
        ("np.insert(k, 1, 300)", OverflowError, "300"),
        ("np.put(i, [0], np.nan)", TypeError, "NaN"),
        ("np.pad(i, 1, constant_values=np.nan)", TypeError, "nan does not fit"),
        ("np.put_along_axis(i, i[:1], np.inf, 0)", TypeError, "inf does not fit"),
        ("np.put_along_axis(k, k[:1], [1, 300, 2], 0)", OverflowError, "300"),
        ("i.fill([np.nan])", TypeError, "NaN"),
        ("np.putmask(v, v > 0, z)", TypeError, "complex128 to float64"),
        ("np.putmask(k, k > 0, i * 100)", TypeError, "int64 to int8"),
        ("i.__setitem__(0, h[1].sum())", ValueError, "NaN, or does not fit in int64"),
        ("np.compile(lambda k, e: k.fill(e[7]))(k, e)", ValueError, "does not fit in int8"),
        ("i.fill(np.asarray([2.0**63])[0])", ValueError, "does not fit in int64"),
        ("np.take(v, i, mode='edge')", ValueError, "'wrap'"),
        ("np.add.reduceat(v, [0, 11])", IndexError, "11"),
        ("np.pad(v, 1, 'mean')", ValueError, "symmetric"),
        ("np.sum(i, initial=np.inf)", OverflowError, "infinity"),
        ("np.array(range(300), 'int8')", OverflowError, "128"),
        ("np.array([i[0], 300], 'uint8')", OverflowError, "300"),
        ("np.trapezoid(v, dx=w)", ValueError, "one number"),
        ("np.nanvar(v, ddof=1, correction=1)", ValueError, "not both"),
        ("np.add.at(v, [0])", TypeError, "second operand"),
        ("np.cov(m, fweights=w[:5])", ValueError, "whole"),
        ("np.repeat(v[:8], i)", ValueError, "negative"),
        ("np.tile(v, 2**40)", ValueError, "limit"),
        ("np.unravel_index(i, (2, 4))[0]", IndexError, "-1"),
        ("np.quantile(v, [0.5, 2])", ValueError, "from 0 to 1"),
        ("np.quantile(v, w)", IndexError, "q is out of range"),
        ("np.quantile(v, 0.5, method='hazen')", ValueError, "'linear'"),
        ("np.average(v[:2], weights=[1, -1])", ValueError, "add up to 0"),
        ("np.nanargmax(h, 1)", ValueError, "all of a slice"),
        ("np.histogram(v, [1, 0])", ValueError, "must rise"),
        ("np.digitize(v, [0, 2, 1])", ValueError, "rise or fall"),
        ("np.einsum('ij,jk', m, m)", ValueError, "does not suit"),
        ("np.einsum('i$', m)", ValueError, "not letters"),
        ("np.einsum('ij->iz', m)", ValueError, "among the operands'"),
        ("np.fft.fft(v, 0)", ValueError, "length 0"),
        ("np.fft.rfft(z)", TypeError, "real numbers"),
        ("np.linalg.inv(k[:3])", numpy.linalg.LinAlgError, "Singular"),
        ("np.linalg.solve(m, v[:4])", numpy.linalg.LinAlgError, "square"),
        ("np.linalg.cholesky(s - 9)", numpy.linalg.LinAlgError, "not positive definite"),
        ("np.linalg.svd(h)", numpy.linalg.LinAlgError, "NaN"),
        ("np.linalg.eig(h)", numpy.linalg.LinAlgError, "NaN"),
        ("np.busday_count", AttributeError, r"numpy\.busday_count, which runs on the host"),
        ("np.linalg.tensorinv", AttributeError, r"numpy\.linalg\.tensorinv"),
        ("np.nonsense", AttributeError, "no attribute"),
    ],
)
def test_it_names_the_cause(line, kind, words):
    wgx.set_default_device("cpu")
    with pytest.raises(kind, match=words):
        numpy.asarray(as_function(line, wgx)(*map(wgx.asarray, INPUTS.values())))


@pytest.mark.filterwarnings("ignore:you are shuffling")
@pytest.mark.parametrize("source", [numpy.random.RandomState(0), numpy.random.default_rng(0)])
def test_numpys_shuffle_loses_nothing(device, source):
    rows, numbers = wgx.asarray(INPUTS["m"]), wgx.arange(9)
    with pytest.raises(wgx.ArgumentError, match=r"wgx\.random\.shuffle"):
        (lambda mix: mix(rows))(source.shuffle)
    source.shuffle(numbers)
    rows[0] = rows[1]
    rows.__setitem__(2, rows[3])
    check((rows, wgx.sort(numbers)), (INPUTS["m"][[1, 1, 3, 3]], numpy.arange(9)))


def test_numpys_windows_and_iterators_lose_no_write(device):
    x = wgx.arange(4)
    windows = as_strided(x, (3, 2), (8, 8))
    assert windows.tolist() == [[0, 1], [1, 2], [2, 3]]
    assert sum(numpy.nditer(x)) == 6
    with pytest.raises(ValueError, match="read-only"):
        windows[0] = 9
    with pytest.raises(ValueError, match="read-only"):
        numpy.nditer(x, op_flags=["readwrite"])
    assert numpy.asarray(x).flags.writeable


@pytest.mark.parametrize(
    "line",
    [
        "as_strided(m[:, 1], (3, 2), m[:, 1].strides * 2)",
        "as_strided(m[:, :1], (2, 2), m[:, :1].strides)",
        "as_strided(m.T, (2, 2), m.T.strides), as_strided(m.T + 1, (2, 2), (m.T + 1).strides)",
        "as_strided(m[2], (5,), (-m.itemsize,)), as_strided(m[::-1]), as_strided(m[:0]), as_strided(m[1, 1])",
        "as_strided((m * 1j).imag, (3,), (m * 1j).imag.strides[:1])",
        "circulant(m[1])",
    ],
)
def test_as_strided_reaches_the_base(device, line):
    m, names = numpy.arange(12.0).reshape(4, 3), {"as_strided": as_strided, "circulant": circulant}
    numpy.testing.assert_equal(eval(line, names, {"m": wgx.asarray(m)}), eval(line, names, {"m": m}))


@pytest.mark.skipif(numpy.lib.NumpyVersion(numpy.__version__) < "2.4.0", reason="NumPy asks from 2.4 on")
def test_an_array_is_not_taken_for_a_dtype(device):
    x = wgx.zeros(3, "int32")
    with pytest.raises(ValueError, match="dtype"):
        ndimage.label([1, 0, 1], output=x)
    assert numpy.dtype(x[0]) == "int32"


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_nextafter_is_exact(device, dtype):
    limits = numpy.finfo(dtype)
    tiny = [limits.smallest_subnormal, limits.tiny, limits.tiny * 2, limits.tiny * 3 / limits.eps]
    sizes = numpy.array([0, 1, 1.5, 2 - limits.eps, limits.max, math.inf, math.nan, *tiny], dtype)
    values = numpy.concatenate([sizes, -sizes])
    # From 0 to -0 is -0 in C, and in NumPy but for float16.
    expected = numpy.where(values[:, None] == values, values, numpy.nextafter(values[:, None], values))
    actual = wgx.nextafter(wgx.asarray(values)[:, None], values).numpy()
    assert actual[~numpy.isnan(expected)].tobytes() == expected[~numpy.isnan(expected)].tobytes()
    assert numpy.isnan(actual[numpy.isnan(expected)]).all()


@pytest.mark.posix  # On Windows, NumPy does not give the values of the C standard.
@pytest.mark.parametrize("name", "exp sinh cosh tanh sin cos tan asin acos atan asinh acosh atanh".split())
def test_complex_math_of_infinities_and_nan(name):
    parts = [0, 0.5, -2, math.inf, -math.inf, math.nan]
    z = numpy.array([complex(x, y) for x in parts for y in parts])
    actual, expected = getattr(wgx, name)(wgx.asarray(z, device="cpu")).numpy(), getattr(numpy, name)(z)
    # Beside a NaN, the sign of a part is not specified.
    for part in (numpy.real, numpy.imag):
        check(*(numpy.where(numpy.isnan(expected), abs(part(each)), part(each)) for each in (actual, expected)))


@pytest.mark.parametrize(
    "line",
    [
        "np.digitize(d, [0.1, 0.2, 0.3]), np.histogram(d, [0.1, 0.2, 0.3, 0.4])[0], np.isin(d, [0.1])",
        "np.append(d, 0.1), np.insert(d, 0, 0.1), np.r_[d, 0.1]",
        "np.add.outer(d, 0.1), np.maximum.reduce(d, initial=0.7), d == [0.1, 0.2, 0]",
        "np.quantile(np.arange(11, dtype='float32'), [0.1, 0.3, 0.7], method='higher')",
    ],
)
def test_plain_floats_keep_their_digits_under_the_narrow_defaults(narrow_defaults, line):
    wgx.set_default_device("cpu")
    ours, theirs = (
        eval(line, {"np": module, "d": module.asarray(numpy.array([0.1, 0.2, 0.3]))}) for module in (wgx, numpy)
    )
    assert [each.tolist() for each in ours] == [each.tolist() for each in theirs]


def test_a_fit_far_from_zero_is_right_in_32_bits(narrow_defaults):
    fit = wgx.polyfit(wgx.arange(2000, 2020, device="cpu"), wgx.arange(20.0, device="cpu") ** 2, 2)
    check(fit, numpy.float32([1, -4000, 4e6]))


def test_printing_and_archives_as_in_numpy(tmp_path):
    x = wgx.asarray(INPUTS["s"], device="cpu")
    with wgx.printoptions(precision=2):
        assert str(x) == str(INPUTS["s"])
    wgx.savez(tmp_path / "a", x, b=[1])
    with numpy.load(tmp_path / "a.npz") as stored:
        wgx.testing.assert_array_equal(x, stored["arr_0"])
        assert stored["b"].tolist() == [1]


def test_the_moments_of_more_distributions():
    wgx.set_default_device("cpu")
    generator, cov = wgx.random.RandomState(1), [[2, -1], [-1, 1]]
    points = generator.multivariate_normal([1, 5], cov, 40000)
    assert points.mean(0).tolist() == pytest.approx([1, 5], abs=0.03)
    assert wgx.cov(points.T).numpy() == pytest.approx(numpy.array(cov), abs=0.06)
    assert generator.dirichlet([1, 3], 40000).mean(0).tolist() == pytest.approx([0.25, 0.75], abs=0.005)
    assert generator.chisquare(3, 40000).var().item() == pytest.approx(6, abs=0.3)


def test_einsum_builds_no_large_product(device):
    a, x = wgx.compute(
        wgx.ones((300, 300), "float32") + wgx.eye(300, dtype="float32"), wgx.arange(300, dtype="float32")
    )
    device.reset_counters()
    live = device.counters()["live_bytes"]
    wgx.compute(wgx.einsum("ij,jk,kl,l->i", a, a, a, x))
    assert device.counters()["peak_bytes"] - live < a.nbytes / 4


def test_order_statistics_do_not_wait(gpu):
    x = wgx.asarray(INPUTS["c"])
    gpu.reset_counters()
    wgx.compute(wgx.median(x, 1), wgx.quantile(x, [0.1, 0.9]), wgx.partition(x, 1))
    assert gpu.counters()["bytes_downloaded"] == 0


def test_numpys_own_functions_reach_them(device):
    x = wgx.asarray(INPUTS["s"])
    results = numpy.linalg.inv(x), numpy.fft.rfft(x), numpy.median(x), numpy.add.reduce(x), numpy.einsum("ii", x)
    assert {type(result) for result in results} == {wgx.Tensor}
    assert numpy.shape(x) == (4, 4)
    assert pickle.loads(pickle.dumps((wgx.fft.fft, wgx.median, wgx.atleast_2d))) == (
        wgx.fft.fft,
        wgx.median,
        wgx.atleast_2d,
    )


def test_formulas_have_them(device):
    a, v = INPUTS["s"], INPUTS["v"][:4]
    check(
        wgx.eval("linalg.solve(a, fft.ifft(fft.fft(fft)).real) + median(a)", a=a, fft=v),
        numpy.linalg.solve(a, v) + numpy.median(a),
    )
    check(
        wgx.eval("fft.sum() + einsum('ij,j', [a, fft]) + rot90(a)[0]", a=a, fft=v), v.sum() + a @ v + numpy.rot90(a)[0]
    )
