"""Products of float16, attention and rms_norm, beside NumPy in 64 bits. On Dawn they run on matrix units."""

import os

import ml_dtypes
import numpy
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import wgx

attend = wgx.scaled_dot_product_attention


def test_mesa_has_matrix_units_where_they_are_to_be_tested(device):
    is_mesa = "Mesa 26" in device.info["driver"] and device.info["kind"] == "software"
    if not (is_mesa and device.info["runtime"] == "dawn" and os.environ.get("LP_NATIVE_VECTOR_WIDTH") == "256"):
        pytest.skip("it is about the run pytest_units")
    assert device.info["has_matrix_units"]


def noise(*shape, dtype="float16", seed=0):
    return numpy.random.default_rng([seed, *shape]).normal(size=shape).astype(dtype)


def whole(*shape):
    """Their sums are exact in float32, and not in float16."""
    return numpy.random.default_rng(shape).integers(-40, 41, shape).astype("float16")


def launched(work):
    with wgx.profile() as profile:
        result = wgx.compute(work())
    return result.numpy(), " ".join(kernel["name"] for kernel in profile.kernels)


VIEWS = {
    "aligned": ((72, 200), (200, 40), lambda a, b: (a, b)),
    "odd": ((37, 75), (75, 43), lambda a, b: (a, b)),
    "transposed": ((88, 40), (24, 88), lambda a, b: (a.T, b.T)),
    "sliced": ((50, 72), (140, 64), lambda a, b: (a[::-1, 3:], b[1:139:2, 8:45])),
    "batches": ((2, 1, 24, 48), (3, 48, 20), lambda a, b: (a, b)),
    "deep": ((20, 3000), (3000, 12), lambda a, b: (a, b)),
}


@pytest.mark.parametrize("view", VIEWS)
def test_matmul(device, view):
    left, right, pick = VIEWS[view]
    a, b = pick(whole(*left), whole(*right) / 64)
    x, y = pick(wgx.asarray(whole(*left)), wgx.asarray(whole(*right) / 64))
    bias = whole(b.shape[-1])
    found, kernels = launched(lambda: wgx.maximum(x @ y + wgx.asarray(bias), -9))
    numpy.testing.assert_array_equal(
        found, numpy.maximum((a.astype(float) @ b).astype("float16") + bias, -9), strict=True
    )
    assert ("on units" in kernels) == device.info["has_matrix_units"]


def test_float32_is_not_rounded_for_matrix_units(device):
    a = (1 + numpy.eye(64) * 2**-20).astype("float32")
    numpy.testing.assert_array_equal(wgx.asarray(a) @ wgx.eye(64, dtype="float32"), a)


def test_a_matrix_times_a_vector_is_one_kernel(device):
    a, b = wgx.asarray(whole(67, 90)), wgx.asarray(whole(90) / 64)
    device.reset_counters()
    found = wgx.compute(a @ b + 1)
    assert device.info["backend"] == "cpu" or device.counters()["dispatches"] == 1
    numpy.testing.assert_array_equal(found, (whole(67, 90).astype(float) @ (whole(90) / 64)).astype("float16") + 1)


@pytest.mark.parametrize(
    ("size", "taps", "stride", "dilation", "groups"),
    [((8, 12), (3, 3), 1, 1, 1), ((9, 7), (2, 3), 2, 2, 2), ((4, 8), (1, 1), 1, 1, 1), ((20, 28), (1, 1), 1, 1, 2)],
)
def test_conv(device, size, taps, stride, dilation, groups):
    x, w, bias = whole(3, 22, *size), whole(36, 22 // groups, *taps) / 64, whole(36)
    padded = numpy.pad(x.astype(float), [(0, 0), (0, 0), *[(taps[1] // 2,) * 2] * 2])
    reach = [dilation * (each - 1) + 1 for each in taps]
    patches = sliding_window_view(padded, reach, (2, 3))[:, :, ::stride, ::stride, ::dilation, ::dilation]
    patches = patches.reshape(3, groups, -1, *patches.shape[2:])
    sums = numpy.einsum("ngcyxij,gfcij->ngfyx", patches, w.reshape(groups, -1, *w.shape[1:]).astype(float))
    found, kernels = launched(lambda: wgx.conv2d(wgx.asarray(x), w, bias, stride, taps[1] // 2, dilation, groups))
    numpy.testing.assert_allclose(found, sums.reshape(found.shape) + bias[:, None, None], rtol=1e-3, atol=0.26)
    assert ("on units" in kernels) == device.info["has_matrix_units"]


def attention(q, k, v, mask=None, is_causal=False, scale=None):
    q, k, v = (each.astype(float) for each in (q, k, v))
    if q.ndim > 2:
        k, v = (numpy.repeat(each, q.shape[-3] // each.shape[-3], -3) for each in (k, v))
    scores = q @ k.mT * (scale or q.shape[-1] ** -0.5)
    if mask is not None:
        scores = scores + (numpy.where(mask, 0, -numpy.inf) if mask.dtype == bool else mask)
    if is_causal:
        scores = numpy.where(numpy.tri(*scores.shape[-2:], dtype=bool), scores, -numpy.inf)
    shares = numpy.exp(scores - numpy.maximum(scores.max(-1, keepdims=True), -1e300))
    return shares / numpy.maximum(shares.sum(-1, keepdims=True), 1e-300) @ v


def check_attention(q, k, v, **options):
    found = attend(wgx.asarray(q), wgx.asarray(k), wgx.asarray(v), **options)
    assert found.dtype == q.dtype
    tolerance = {8: 1e-13, 4: 2e-5}.get(q.itemsize, 4 * float(ml_dtypes.finfo(q.dtype).eps))
    numpy.testing.assert_allclose(found.numpy().astype(float), attention(q, k, v, **options), tolerance, tolerance)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("queries", [1, 45])
def test_attention(device, dtype, queries):
    q, k, v = noise(2, 4, queries, 12, dtype=dtype), noise(2, 2, 70, 12, dtype=dtype), noise(1, 2, 70, 20, dtype=dtype)
    check_attention(q, k, v)
    mask = noise(2, 1, queries, 70) > 0
    mask[0, 0, 0] = False
    check_attention(q, k, v, mask=mask, is_causal=True)
    # Scores that keep growing, far past what an exponential can hold.
    check_attention(q, k, v, mask=(noise(70) + 9 * numpy.arange(70)).astype(dtype), is_causal=True, scale=0.5)


@pytest.mark.parametrize(
    ("dtype", "queries", "keys", "features"),
    [
        ("float16", 2, 1500, 64),
        ("float32", 150, 33, 8),
        (ml_dtypes.bfloat16, 20, 9, 16),
        ("float64", 17, 5, 3),
        ("float32", 16, 7, 136),
    ],
)
def test_attention_of_other_kinds(device, dtype, queries, keys, features):
    q, k, v = (noise(count, features, dtype=dtype, seed=i) for i, count in enumerate((queries, keys, keys)))
    check_attention(q, k, v, is_causal=queries > 2)


@pytest.mark.parametrize("features", [32, 64, 80, 128])
def test_attention_of_each_width(device, features):
    if device.info["kind"] == "software" and features > 32:
        features //= 8
    check_attention(*(noise(3, 150, features, seed=i) for i in range(3)))


def test_attention_with_values_in_several_bands(device):
    check_attention(noise(2, 20, 8), noise(2, 30, 8, seed=1), noise(2, 30, 136, seed=2))


def test_attention_takes_views_and_spreads_nan_along_one_row(device):
    both = noise(40, 3, 2, 8, dtype="float32")
    both[5, 0, 1, 3] = numpy.nan
    q, k, v = wgx.asarray(both).transpose(1, 2, 0, 3)
    arrays = both.transpose(1, 2, 0, 3)
    for run in (attend, wgx.compile(attend)):
        numpy.testing.assert_allclose(run(q, k, v[..., ::-1]), attention(*arrays[:2], arrays[2][..., ::-1]), 1e-4, 1e-5)


def test_attention_keeps_no_scores(device):
    q = wgx.asarray(noise(1024, 8))
    device.reset_counters()
    before = device.counters()["live_bytes"]
    wgx.compute(attend(q, q, q))
    assert device.counters()["peak_bytes"] - before <= 8 * q.nbytes


def test_attention_of_nothing_and_of_nonsense():
    ones = wgx.ones
    assert attend(ones((3, 4)), ones((0, 4)), ones((0, 2))).tolist() == [[0, 0]] * 3
    for shapes, cause in [
        (((3, 4), (5, 2), (5, 4)), "differ in their features"),
        (((3, 4), (5, 4), (6, 4)), "differ in their tokens"),
        (((3, 3, 4), (2, 5, 4), (2, 5, 4)), "no multiple"),
        (((4,), (5, 4), (5, 4)), "an axis of tokens"),
        (((3, 4), (5, 4), (5, 4), (2, 3, 5)), "does not suit scores"),
    ]:
        with pytest.raises(wgx.ShapeError, match=cause):
            attend(*map(ones, shapes))
    with pytest.raises(wgx.DTypeError, match="bool or of floats"):
        attend(ones((3, 4)), ones((5, 4)), ones((5, 4)), ones((3, 5), "int64"))


@pytest.mark.parametrize(
    ("dtype", "length", "size"),
    [("float16", 576, 300), ("float32", 7, 1e30), ("float32", 70_000, 1), ("float64", 5, 1)],
)
def test_rms_norm(device, dtype, length, size):
    x, weight = ((noise(3, length, dtype=float) + 2) * size).astype(dtype), noise(length, dtype=dtype)
    wide = x.astype(float)
    expected = wide / numpy.sqrt(numpy.mean(wide * wide, -1, keepdims=True) + 0.5) * weight
    found = wgx.rms_norm(x, weight, 0.5)
    assert found.dtype == dtype
    numpy.testing.assert_allclose(found, expected, 8 * numpy.finfo(dtype).eps, 1e-7)


@pytest.mark.parametrize("rest", [(0.1,), (0.0, False), (0, True)])
def test_pytorchs_dropout_is_not_taken_for_another_argument(rest):
    x = wgx.ones((2, 4), device="cpu")
    with pytest.raises(wgx.ArgumentError, match="is_causal|scale"):
        wgx.scaled_dot_product_attention(x, x, x, None, *rest)
