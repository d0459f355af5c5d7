"""Sums by group, and work on the few components of points, at the sizes where they get kernels of their own."""

import math

import numpy
import pytest

import wgx

COUNT = 70_001


def added(target, groups, values):
    target = wgx.asarray(target)
    wgx.add.at(target, groups, values)
    return target.numpy()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("bins", [9, 5000])
def test_each_group_of_floats_is_accurate_at_its_own_scale(any_device, dtype, bins):
    random = numpy.random.default_rng(1)
    groups = random.integers(0, bins - 1, COUNT)
    scales = 10 ** random.uniform(-0.8, 0.8, bins) * 10.0 ** random.integers(-25, 25, bins)
    values = (random.normal(size=COUNT) * 10 ** random.uniform(-4, 0, COUNT) * scales[groups]).astype(dtype)
    found = added(numpy.zeros(bins, dtype), groups, values)
    for group in [*range(0, bins, 1 + bins // 50), bins - 1]:
        terms = values[groups == group].astype("float64")
        assert abs(found[group] - math.fsum(terms)) <= 4 * numpy.finfo(dtype).eps * abs(terms).sum()
    assert added(numpy.zeros(bins, dtype), groups, values).tobytes() == found.tobytes()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_special_values_stay_in_their_groups(device, dtype):
    big, inf = numpy.finfo(dtype).max, numpy.inf
    each = [
        [inf, 1],
        [-inf, -inf],
        [inf, -inf],
        [numpy.nan, 1],
        [big, big],
        [-big, 0],
        [3, -3],
        [-0.0, -0.0],
        [0.0, -0.0],
    ]
    groups, values = numpy.full(COUNT, 10), numpy.ones(COUNT, dtype)
    groups[:18], values[:18] = numpy.arange(18) // 2, numpy.ravel(each)
    found = added(numpy.full(11, -0.0, dtype), groups, values)
    numpy.testing.assert_array_equal(found, [inf, -inf, numpy.nan, numpy.nan, inf, -big, 0, 0, 0, 0, COUNT - 18])
    assert numpy.signbit(found[6:10]).tolist() == [False, True, False, True]


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_rows_of_integers_wrap(device, dtype):
    random, limits = numpy.random.default_rng(2), numpy.iinfo(dtype)
    groups = random.integers(-700, 700, COUNT // 3)
    values = random.integers(limits.min, limits.max, (len(groups), 5), dtype)
    expected = numpy.arange(3500, dtype=dtype).reshape(700, 5)
    found = added(expected.copy(), groups, values)
    numpy.add.at(expected, groups, values)
    numpy.testing.assert_array_equal(found, expected)


def lit(np, points, light):
    unit = points / np.sqrt(np.sum(points * points, axis=-1, keepdims=True))
    return unit * np.maximum(np.sum(unit * light, axis=-1, keepdims=True), 0)


def pulls(np, points, light):
    gaps = points[:, None] - points
    return np.sum(gaps / (1 + np.sum(gaps * gaps, axis=-1))[..., None], axis=1)


@pytest.mark.parametrize(("program", "launches"), [(lit, 1), (pulls, 2)])
@pytest.mark.parametrize("width", [2, 3])
def test_components_share_a_kernel(device, program, launches, width):
    random = numpy.random.default_rng(3)
    arrays = random.normal(size=(301, width)).astype("float32"), random.normal(size=width).astype("float32")
    tensors = [wgx.asarray(each) for each in arrays]
    for run in (lambda *given: program(wgx, *given), wgx.compile(lambda *given: program(wgx, *given))):
        device.reset_counters()
        found = wgx.compute(run(*tensors))
        assert device.info["backend"] == "cpu" or device.counters()["dispatches"] == launches
        numpy.testing.assert_allclose(found, program(numpy, *arrays), rtol=1e-4, atol=1e-4)


def test_components_past_the_size_of_a_binding():
    points = numpy.random.default_rng(5).normal(size=(9, 1001, 3)).astype("float32")
    x = wgx.asarray(points, device=wgx.Device("gpu", max_binding_bytes=16384))
    found = x / wgx.sum(x * x, axis=-1, keepdims=True)
    numpy.testing.assert_allclose(found, points / numpy.sum(points * points, axis=-1, keepdims=True), rtol=1e-5)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int16", "uint16"])
def test_products_of_narrow_integers(device, dtype):
    random = numpy.random.default_rng(6)
    a, b = (
        (random.integers(-200, 200, shape) * (random.random(shape) < 0.2)).astype(dtype)
        for shape in ((2, 33, 19), (19, 21))
    )
    numpy.testing.assert_array_equal(wgx.asarray(a) @ wgx.asarray(b), a @ b, strict=True)


@pytest.mark.parametrize(("m", "k", "n"), [(1031, 16, 8), (1500, 5, 3), (9, 300_000, 10)])
def test_thin_products(device, m, k, n):
    random = numpy.random.default_rng(4)
    a, b = random.integers(-3, 4, (k, m)).astype("float32").T, random.integers(-3, 4, (k, n)).astype("float32")
    numpy.testing.assert_array_equal(wgx.asarray(a.T).T @ wgx.asarray(b) + wgx.asarray(b[0]), a @ b + b[0])
