"""Transforms and factorisations at the sizes where their method changes, beside NumPy in 64 bits."""

import logging

import numpy
import pytest
from hypothesis import settings

import wgx


def noise(shape, dtype):
    random = numpy.random.default_rng(5)
    return (random.normal(size=shape) + (1j * random.normal(size=shape) if "complex" in dtype else 0)).astype(dtype)


def assert_near(actual, expected, dtype, roundings):
    error = numpy.linalg.norm((numpy.asarray(actual) - expected).ravel())
    assert error <= roundings * numpy.finfo(dtype).eps * numpy.linalg.norm(expected.ravel())


def wide(array):
    return array.astype(numpy.promote_types(array.dtype, "float64"))


def check_transforms(shape, dtype, device=None):
    array = noise(shape, dtype)
    x = wgx.asarray(array, device=device)
    assert_near(wgx.fft.fft(x, axis=1), numpy.fft.fft(wide(array), axis=1), dtype, 5)
    assert_near(wgx.fft.ifft(x, axis=1), numpy.fft.ifft(wide(array), axis=1), dtype, 5)


def check_factors(count, n, dtype, device=None):
    """By their residuals, which do not depend on the condition."""
    a, b = noise((count, n, n), dtype), noise((count, n, 3), dtype)
    x = wgx.asarray(a, device=device)
    solution, inverse = wgx.linalg.solve(x, b).numpy(), wgx.linalg.inv(x).numpy()
    for found, wanted in ((solution, b), (inverse, numpy.eye(n))):
        assert abs(wide(a) @ found - wanted).max() <= 20 * n * numpy.finfo(dtype).eps * abs(found).max()
    sign, logarithm = wgx.linalg.slogdet(x)
    expected = numpy.linalg.slogdet(wide(a))
    assert_near(sign, expected.sign, dtype, 2000 * n)
    assert abs(logarithm.numpy() - expected.logabsdet).max() < 2000 * n * numpy.finfo(dtype).eps

    positive = (a @ a.conj().mT + n * numpy.eye(n)).astype(dtype)
    assert_near(
        wgx.linalg.cholesky(wgx.asarray(positive, device=device)), numpy.linalg.cholesky(wide(positive)), dtype, 10
    )
    for part in (x, x[:, :, : n // 2 + 1], x[:, : n // 2 + 1]):
        check_qr(part, dtype)


def check_qr(x, dtype):
    q, r = (wide(each.numpy()) for each in wgx.linalg.qr(x))
    assert_near(q @ r, wide(x.numpy()), dtype, 30)
    assert_near(q.conj().mT @ q, numpy.broadcast_to(numpy.eye(q.shape[-1]), (len(q), *[q.shape[-1]] * 2)), dtype, 30)
    assert not numpy.tril(r, -1).any()


@pytest.mark.parametrize("shape", [(37, 2), (5, 1000), (3, 4096), (2, 9009), (3, 1009), (2, 93, 13), (1, 1 << 15, 3)])
def test_transforms(device, shape):
    check_transforms(shape, "complex64")


@pytest.mark.parametrize(
    ("shape", "dtype"), [((3, 360), "complex128"), ((1, 5000), "float64"), ((2, 37, 2), "float32")]
)
def test_transforms_of_other_dtypes(device, shape, dtype):
    check_transforms(shape, dtype)


@pytest.mark.parametrize(("count", "n"), [(19, 1), (70, 8), (3, 32), (2, 45), (1, 140)])
def test_factors(device, count, n):
    check_factors(count, n, "float32")


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_factors_of_each_dtype(device, dtype):
    """Each size compiles its own kernels, which takes seconds on a software GPU."""
    is_slow = device.info["kind"] == "software" and settings.get_current_profile_name() != "thorough"
    check_factors(2, 5 if is_slow else 150, dtype)


def test_a_large_system(device):
    """Its panels have several rows for each thread, and several strips."""
    n = 300 if device.info["kind"] == "software" else 2500
    a, b = noise((n, n), "float32"), noise((n, 2), "float32")
    found = wgx.linalg.solve(a, b).numpy()
    assert abs(wide(a) @ found - b).max() <= 20 * n * numpy.finfo("float32").eps * abs(found).max()


def test_without_64_bit_types(any_device):
    a = noise((5, 4, 4), "float64")
    assert_near(wgx.fft.fft(a), numpy.fft.fft(a), "float64", 5)
    assert_near(wgx.linalg.inv(a), numpy.linalg.inv(a), "float64", 1000)


def test_a_panel_that_is_too_long_for_a_workgroup(device):
    check_qr(wgx.asarray(noise((1, 9000, 3), "float32")), "float32")


def test_past_the_size_of_a_binding():
    small = wgx.Device("gpu", max_binding_bytes=16384)
    for shape in ((40, 128), (1, 6000), (1, 12, 300)):
        check_transforms(shape, "complex64", small)
    check_factors(300, 8, "float32", small)
    a, b = noise((20, 20), "float32"), noise((20, 500), "float32")
    assert_near(wgx.linalg.solve(wgx.asarray(a, device=small), b), numpy.linalg.solve(wide(a), b), "float32", 1000)
    assert small.counters()["fallbacks"] == 0


def test_a_batch_of_small_systems_is_one_kernel(gpu):
    a, b = wgx.asarray(noise((500, 6, 6), "float32")), wgx.asarray(noise((500, 6, 1), "float32"))
    with wgx.profile() as profile:
        wgx.linalg.solve(a, b)
    launches = {kernel["name"]: kernel["launches"] for kernel in profile.kernels}
    assert launches.pop("solve") == 1
    # The others look for a singular matrix.
    assert sum(launches.values()) <= 2


def test_what_goes_through_the_host_is_counted_and_logged(gpu, caplog):
    values, a = wgx.compile(wgx.linalg.eigvalsh), wgx.eye(3, dtype="float32")
    before = gpu.counters()["fallbacks"]
    with caplog.at_level(logging.INFO, "wgx"):
        assert [values(a * k).tolist() for k in (1, 2)] == [[1] * 3, [2] * 3]
    assert gpu.counters()["fallbacks"] == before + 2
    assert caplog.text.count("linalg.eigh runs on the CPU") == 2
    with pytest.raises(wgx.ArgumentError, match="never falls back"):
        wgx.linalg.svd(wgx.eye(3, device=wgx.Device("gpu", fallback="never")))


def test_a_compiled_function_raises_for_a_later_singular_matrix(device):
    invert = wgx.compile(wgx.linalg.inv)
    assert invert(wgx.eye(2) * 2).tolist() == [[0.5, 0], [0, 0.5]]
    with pytest.raises(numpy.linalg.LinAlgError, match="Singular"):
        invert(wgx.ones((2, 2)))


def test_nan_ends_at_once(device):
    a = wgx.full((40, 40), numpy.nan, "float32")
    for result in (wgx.linalg.inv(a), wgx.linalg.det(a), wgx.linalg.qr(a).R[0], wgx.fft.fft(a)):
        assert wgx.isnan(result).all()
