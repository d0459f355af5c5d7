"""Each line is run with NumPy and with wgx as `np`, plainly and compiled."""

import math
import pickle

import numpy
import pytest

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

ARRANGING = """
np.hstack([v, w]), np.hstack([m, s]), np.vstack([v, w]), np.dstack([v, w]), np.column_stack([v[:4], m])
np.split(m, 2), np.split(v, [2, 5, 4, 30]), np.array_split(m, 3, 1), np.hsplit(s, 2), np.vsplit(s, [1])
np.atleast_1d(v[0], v), np.atleast_2d(v), np.atleast_3d(v[0], v, m, c)
np.diag(v[:3]), np.diag(i, 2), np.diag(i, -1), np.diag(m, 1), np.diagonal(c, -1, 2, 1), m.diagonal(9), np.diag(o)
np.trace(m), np.trace(k, 1), c.trace(0, 1, 2), np.linalg.trace(c), np.linalg.diagonal(c, offset=1)
np.rot90(m), np.rot90(c, -1, (2, 1)), np.rot90(m, 6), np.fliplr(m), np.moveaxis(c, (0, 1), (2, 0))
np.append(m, v), np.append(m, s, 1), np.append(i, 2.5), np.append(i, [])
np.insert(v, 2, 9), np.insert(m, -1, [1, 2, 3, 4], 1), np.insert(m, [1], [[1], [2], [3], [4]], 1), np.insert(m, 4, 7, 0)
np.insert(v, [4, 1, 4, -1, 11], v[:5]), np.insert(m, slice(1, 4), 0, 1), np.insert(v, [], []), np.insert(m, i[7], s[0], 1)
np.delete(v, -2), np.delete(m, slice(None, None, 2), 1), np.delete(m, 3)
np.tile(v, 2), np.tile(m, (2, 1, 3)), np.tile(c, (2, 0)), np.tile(v[0], ()), np.tile(o, 2)
np.repeat(m, 2), np.repeat(c, 3, 1), v.repeat(0), np.repeat(o, 2, 1), np.repeat(3, 2)
np.tril(m), np.triu(c, 1), np.tril(k > 0, -1), np.triu(v[:3]), np.tri(3, 4, 1), np.identity(2)
np.meshgrid(v, i), np.meshgrid(v, i, z, indexing="ij", sparse=True), np.meshgrid(v), np.ix_(i, [1, 2])
np.indices((2, 3)), np.indices((2, 3), sparse=True), np.fromfunction(lambda a, b: a * 2 + b, (2, 3))
np.mgrid[0:3, 1:2:4j], np.mgrid[:5:2], np.ogrid[:2, 0:1:0.25], np.r_[1:4, 0, i], np.r_[c[0, 0], 1.5], np.c_[v, w]
np.ravel_multi_index((k[0], k[3]), (4, 5)), np.ravel_multi_index((i, i), (2, 3), "wrap"), np.unravel_index(abs(i), (2, 4))
np.lib.stride_tricks.sliding_window_view(v, 3), np.lib.stride_tricks.sliding_window_view(m, (2, 3))
np.block([[s, m], [s[:1], v[:5]]]), np.block([1, v]), np.apply_along_axis(lambda r: r[:2] * 2, 1, c), m.T.flat[::3]
"""
STATISTICS = """
np.median(v), np.median(m, 0), np.median(c, (0, 2), keepdims=True), np.median(i), np.median(h, 1), np.median(o, 0)
np.quantile(v, 0.3), np.quantile(c, [0, 0.45, 1], 1), np.percentile(k, 40, 0), np.quantile(h, 0.5, 1)
[np.quantile(i, q, method=way) for way in ("lower", "higher", "nearest", "midpoint") for q in (0.5, [0.2, 0.5])]
np.percentile(m, [[10], [90]], 1, keepdims=True), np.quantile(c, w[:2] / 2), np.nanquantile(h, 0.3, 1)
np.nanmedian(h, 1), np.nanmedian(h), np.nanpercentile(h, [10, 50], 0), np.nanmedian(i)
np.ptp(k, 0), np.average(m), np.average(v, weights=w), np.average(m, 1, w[:5], True), np.average(c, (2, 0), abs(m[:, :2]))
np.cov(m), np.cov(v), np.cov(v, w), np.cov(c[0], rowvar=False, bias=True), np.cov(z, z * z), np.corrcoef(m), np.corrcoef(v, w)
np.cov(m, fweights=[1, 2, 3, 1, 1], aweights=w[:5]), np.cov(v, w, rowvar=False, ddof=2), np.corrcoef(v)
np.nansum(h, 0), np.nanprod(h, 1), np.nanmean(h, 1), np.nanvar(h, 1), np.nanstd(h, 0, ddof=1), np.nanmean(i), np.nancumsum(h, 1)
np.nanmin(h, 1), np.nanmax(h, 1, keepdims=True), np.nanargmin(h, 0), np.nanargmax(h), np.nanmax(k)
np.nan_to_num(e), np.nan_to_num(h, nan=-1), np.nan_to_num(e, posinf=5, neginf=-5), np.nan_to_num(i)
np.histogram(v, [-1, 0, 0.1, 1]), np.histogram(v, 4, weights=w), np.histogram(m, 3, (-1, 1), density=True), np.histogram(i, [0, 3, 7])
np.histogram2d(v, w, 3), np.histogram2d(v, w, [2, [0, 1, 2]], density=True), np.histogram2d(i, i, (2, 3), [[0, 7], [0, 5]], weights=w[:8])
np.digitize(v, [-1, 0, 1]), np.digitize(i, [7, 3, 0], True), np.digitize(i, [0, 3, 7], right=True)
"""
SEARCHES = """
np.isin(k, i), np.isin(e, e[::2], invert=True), np.isin(i, []), np.isclose(e, e[::-1], equal_nan=True), np.isclose(1, v)
np.partition(v, 3)[3], v[np.argpartition(v, (2, -1))[[2, -1]]], np.lexsort((v[:8], i)), np.lexsort(k)
np.select([v > 1, v > 0], [w, 2]), np.select([k > 1], [k], 7), np.select([i > 2, i < 0], [1, 2.5])
"""
NUMERICS = """
np.einsum("ij,jk->ik", s, m), np.einsum("ii", s), np.einsum("ii->i", s), np.einsum("ji", m), np.einsum("i,i", v, w)
np.einsum("...j,jk", c, m), np.einsum("abc,abd->acd", c, c), np.einsum("i,j->ji", v, i), np.einsum("ij,ij->i", k, k)
np.einsum("ab,bc,cd,d->a", s, s, m, v[:5], optimize=True), np.einsum("ij,kj,->", m, m[:1], 2.0), np.einsum("ij,ij->j", m, m[:1])
np.einsum(s, [0, 1], m, [1, 2], [2, 0]), np.einsum("ij,kj->ik", o, k), np.einsum("ji,jk", o, o), np.einsum("ij,jk", k > 1, k.T > 0)
np.tensordot(c, m, 1), np.tensordot(c, c, ([2, 0], [2, 0])), np.tensordot(v, z, 0), np.dot(m.T, c.swapaxes(1, 2)), np.inner(c, s)
np.vecdot(z, z * z), np.vecdot(k, k, axis=0), np.vdot(z, z), np.outer(k, i), np.kron(k, s), np.kron(i, m), np.cross(k, v[:3])
[np.convolve(a, b, way) for way in ("full", "same", "valid") for a, b in ((v, w[:4]), (i[:3], i))], np.convolve(v, e[3:5])
[np.correlate(a, b, way) for way in ("full", "same", "valid") for a, b in ((v, z), (z, v))]
np.diff(m), np.diff(k, 2, 0), np.diff(v > 0), np.diff(m, prepend=0, append=s), np.diff(v, 20), np.unwrap(v * 4)
np.gradient(m), np.gradient(i, 0.5, edge_order=2), np.gradient(v, np.cumsum(w)), np.gradient(m, np.cumsum(w)[:5], axis=1, edge_order=2)
np.trapezoid(v), np.trapezoid(m, w[:4], axis=0), np.trapezoid(c, dx=0.5), np.trapezoid(m, m * m), np.trapezoid(i)
np.interp(m * 3, np.sort(v), w), np.interp(e, [0, 1], [2, 3], -1, 9), np.interp(i, [0, 1, 3], z[:3], period=4), np.interp(0.5, [1], [2])
np.polyval(v[:4], m), np.polyval([1, 2, 3], 2), np.polyfit(v, w, 2), np.polyfit(w[:4], m, 1, w=w[4:8]), np.vander(i, 3)
np.angle(z), np.angle(v, True), np.deg2rad(c), np.degrees(i), np.sinc(m), np.sinc(0), np.signbit(e), np.signbit(i), np.modf(e)
np.fmod(e[:, None], e), np.fmod(i, -3), np.fmin(e[:, None], e), np.fmax(h, 2), np.logaddexp(e[:, None], e), np.heaviside(e, 0.5)
np.logspace(0, 2, 5), np.logspace(1, 3, 4, False, 2), np.geomspace(-1, -1000, 4), np.hanning(6), np.hamming(1), np.blackman(5)
np.add.reduce(k), np.maximum.reduce(c, (0, 2)), np.bitwise_xor.reduce(i), np.subtract.reduce(m, 1), np.logical_and.reduce(k, None)
np.add.reduce(o, initial=2), np.hypot.reduce(v, keepdims=True), np.multiply.outer(k, i), np.logaddexp.reduce(m, 1)
np.add.accumulate(k), np.minimum.accumulate(m, 1), np.bitwise_or.accumulate(i), np.divide.accumulate(w)
"""
TRANSFORMS = """
np.fft.fft(z), np.fft.ifft(v, 16), np.fft.fft(c, 3, 1, "ortho"), np.fft.ifft(i, norm="forward"), np.fft.fft(o), np.fft.fft(v, 1)
np.fft.rfft(v), np.fft.rfft(c, 6), np.fft.irfft(z), np.fft.irfft(z, 11), np.fft.hfft(z, 8, norm="ortho"), np.fft.ihfft(v)
np.fft.fft2(c), np.fft.ifftn(c), np.fft.rfftn(c, (3, 6), (0, 2)), np.fft.irfft2(np.fft.rfft2(m), m.shape), np.fft.fftn(c, (-1, 2), (2, 1))
np.fft.fftfreq(5, 0.1), np.fft.rfftfreq(6), np.fft.fftshift(m), np.fft.ifftshift(m, 1)
"""
LINEAR = """
np.linalg.solve(s, v[:4]), np.linalg.solve(s, c.mT), np.linalg.solve(c @ c.mT, k[:3]), np.linalg.inv(s), np.linalg.inv(o[:, :0])
np.linalg.det(s), np.linalg.det(k[:3]), np.linalg.slogdet(c[..., :3]), np.linalg.slogdet(k[:3]), np.linalg.det(o[:, :0])
np.linalg.cholesky(m @ m.T), np.linalg.cholesky(c @ c.mT, upper=True), [np.linalg.matrix_power(s, n) for n in (0, 5, -2)]
np.linalg.qr(m), np.linalg.qr(m.T), np.linalg.qr(c.mT, "complete"), np.linalg.qr(m, "r"), np.linalg.qr(o), np.linalg.qr(np.eye(3))
np.linalg.eigvalsh(s), np.linalg.eigvalsh(s, "U"), abs(np.linalg.eigh(s).eigenvectors), np.linalg.svdvals(c), abs(np.linalg.svd(m).U)
np.linalg.pinv(m), np.linalg.pinv(k, 0.2), np.linalg.matrix_rank(k[:3]), np.linalg.matrix_rank(m, 2), np.linalg.cond(s), np.linalg.cond(s, 1)
[np.linalg.norm(m, p) for p in (None, "fro", "nuc", 1, -1, 2, -2, np.inf)], np.linalg.norm(c, 1, (2, 0), True), np.linalg.norm(c)
[np.linalg.norm(z, p) for p in (None, 0, 1, 3, -np.inf)], np.linalg.norm(k, axis=1), np.linalg.multi_dot([v[:4], s, m, m.T])
"""
# Their sizes or dtypes depend on the values.
NOT_COMPILED = """
np.unique(i), np.unique(k, True, True, True), np.unique(k, True, True, True, 0), np.unique(k, axis=1), np.unique(o, return_counts=True)
np.unique(h, return_counts=True), np.unique(h, equal_nan=False), np.unique_inverse(k), np.unique(z), np.unique(i > 0)
np.union1d(i, k), np.intersect1d(i, k), np.setdiff1d(i, k), np.argwhere(k > 1), np.flatnonzero(k), np.argwhere(v[0])
np.delete(v, [1, -1, 1]), np.delete(m, v[:4] > 0, 0), np.repeat(v[:8], abs(i)), np.repeat(m, [2], 0), np.triu_indices(3, 1)
np.array_equal(h, h), np.array_equal(h, h, True), np.array_equal(v, m), np.compress([0, 1, 1], m, 1), np.extract(m > 0, m)
np.linalg.eig(s), np.linalg.eigvals(m @ m.T), np.linalg.eig(z[:4].reshape(2, 2)).eigenvalues
np.linalg.lstsq(m.T, v[:5]), np.linalg.lstsq(m, s), np.linalg.lstsq(k[:3], v[:3])[:3]
"""
COMPILED = "".join([ARRANGING, STATISTICS, SEARCHES, NUMERICS, TRANSFORMS, LINEAR])


def lines(text):
    return [line for line in text.splitlines() if line]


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


@pytest.mark.parametrize("line", lines(COMPILED + NOT_COMPILED), ids=lambda line: line[:40])
def test_it_gives_what_numpy_does(device, line):
    expected = as_function(line, numpy)(*INPUTS.values())
    function, tensors = as_function(line, wgx), list(map(wgx.asarray, INPUTS.values()))
    check(function(*tensors), expected)
    if device.info["backend"] == "cpu" and line in COMPILED:
        check(wgx.compile(function)(*tensors), expected)
    elif device.info["backend"] == "cpu":
        with pytest.raises(wgx.ArgumentError, match="compiled function is traced"):
            wgx.compile(function)(*tensors)


WRITES = """
np.add.at(v, abs(i), 1); np.add.at(m, (k[0], k[3]), v[:3]); np.subtract.at(m[1:], [0, 0], w[:5]); np.add.at(k, [1, 1], 100)
np.maximum.at(v, i, w[:8]); np.multiply.at(i, [0, 0, 1], 2); np.divide.at(w, [1, 1, 2, 1], v[:4]); np.negative.at(m, [0, 1, 1])
np.put_along_axis(m, np.argmax(m, 1, keepdims=True), 9, 1); np.put_along_axis(k, abs(i[:2]), [8, 9], None); np.put(v, [0, 2, 4], [1, 2])
np.fill_diagonal(m, [1, 2]); s.T.flat[::5] = 0; np.einsum("ii->i", s)[1:] += 2; np.nan_to_num(h, copy=False); v.partition(10); v[:10] = 0
np.split(m, 2)[1][...] = 1; np.rot90(s)[0] = 2; np.atleast_2d(v)[0, 1] = 3; np.moveaxis(c, 0, 2)[0] = 4; np.meshgrid(w)[0][0] = 5
"""


@pytest.mark.parametrize("line", lines(WRITES), ids=lambda line: line[:40])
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
        ("np.insert(v, [12], 0)", IndexError, "12"),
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
def test_it_names_the_cause(device, line, kind, words):
    with pytest.raises(kind, match=words):
        numpy.asarray(as_function(line, wgx)(*map(wgx.asarray, INPUTS.values())))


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


@pytest.mark.parametrize("name", "exp sinh cosh tanh sin cos tan asin acos atan asinh acosh atanh".split())
def test_complex_math_of_infinities_and_nan(name):
    parts = [0, 0.5, -2, math.inf, -math.inf, math.nan]
    z = numpy.array([complex(x, y) for x in parts for y in parts])
    actual, expected = getattr(wgx, name)(wgx.asarray(z, device="cpu")).numpy(), getattr(numpy, name)(z)
    # Beside a NaN, the sign of a part is not specified.
    for part in (numpy.real, numpy.imag):
        check(*(numpy.where(numpy.isnan(expected), abs(part(each)), part(each)) for each in (actual, expected)))


def test_einsum_builds_no_large_product(device):
    a, x = wgx.compute(wgx.ones((300, 300), "float32") + wgx.eye(300, dtype="float32"), wgx.arange(300, dtype="float32"))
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
    assert pickle.loads(pickle.dumps((wgx.fft.fft, wgx.median, wgx.atleast_2d))) == (wgx.fft.fft, wgx.median, wgx.atleast_2d)


def test_formulas_have_them(device):
    a, v = INPUTS["s"], INPUTS["v"][:4]
    check(wgx.eval("linalg.solve(a, fft.ifft(fft.fft(fft)).real) + median(a)", a=a, fft=v), numpy.linalg.solve(a, v) + numpy.median(a))
    check(wgx.eval("fft.sum() + einsum('ij,j', [a, fft]) + rot90(a)[0]", a=a, fft=v), v.sum() + a @ v + numpy.rot90(a)[0])
