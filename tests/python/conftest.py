import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

import wgx

# pytest --hypothesis-profile thorough looks further.
settings.register_profile(
    "quick", max_examples=15, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=300)
if settings.get_current_profile_name() != "thorough":
    settings.load_profile("quick")


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    """Makes it the default."""
    wgx.set_default_device(request.param)
    return wgx.default_device()


@pytest.fixture
def gpu(tmp_path):
    wgx.set_default_device(wgx.Device("gpu", cache_dir=tmp_path))
    return wgx.default_device()


@pytest.fixture
def python(root, tmp_path):
    """Runs another interpreter, which must succeed in silence but for its output."""

    def run(*arguments, device="gpu"):
        environment = {**os.environ, "PYTHONPATH": str(root / "build/python"), "WGX_DEVICE": device}
        result = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
        )
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    return run
