import functools
import os
import subprocess
import sys
import zlib

import pytest
from hypothesis import HealthCheck, settings

import wgx

# pytest --hypothesis-profile thorough looks further.
settings.register_profile(
    "quick", max_examples=15, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=300)
settings.register_profile("brief", settings.get_profile("quick"), max_examples=8)
if settings.get_current_profile_name() not in ("thorough", "brief"):
    settings.load_profile("quick")


@functools.cache
def device_named(name):
    """The name "lowered" stands for the GPU without its 64-bit types."""
    return wgx.Device("gpu", baseline_limits=True) if name == "lowered" else wgx.Device(name)


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    """Makes it the default."""
    wgx.set_default_device(device_named(request.param))
    return wgx.default_device()


@pytest.fixture(params=["cpu", "gpu", "lowered"])
def any_device(request):
    """The same, for tests of 64-bit types."""
    wgx.set_default_device(device_named(request.param))
    return wgx.default_device()


@pytest.fixture
def sample(any_device):
    """sample(cases, n) gives about every nth where each case compiles kernels for seconds, and else all."""
    is_slow = any_device.info["kind"] == "software" and settings.get_current_profile_name() != "thorough"
    return lambda cases, n: [case for case in cases if not is_slow or zlib.crc32(repr(case).encode()) % n == 0]


@pytest.fixture
def narrow_defaults():
    wgx.set_default_dtype("float32")
    yield
    wgx.set_default_dtype("float64")


@pytest.fixture
def gpu(tmp_path):
    wgx.set_default_device(wgx.Device("gpu", cache_dir=tmp_path))
    return wgx.default_device()


@pytest.fixture
def python(root, tmp_path, quieted):
    """Runs another interpreter, which must succeed in silence but for its output."""

    def run(*arguments, device="gpu"):
        environment = {**os.environ, "PYTHONPATH": str(root / "build/python"), "WGX_DEVICE": device}
        result = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
        )
        assert (result.returncode, quieted(result.stderr)) == (0, "")
        return result.stdout

    return run
