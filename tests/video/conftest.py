import subprocess

import pytest


@pytest.fixture
def ffmpeg(root):
    """Runs the ffmpeg that ./dev test fetches, and gives its output."""

    def run(arguments, data=b""):
        command = [root / "build/deps/ffmpeg/bin/ffmpeg", "-v", "error", "-y", *arguments.split()]
        return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout

    return run


@pytest.fixture
def run_filter(wgx, quieted):
    """Pipes bytes through wgx filter, which must end with `status`. It gives the finished process."""

    def run(arguments, data=b"", status=0):
        command = [wgx.path, "filter", *arguments.split()]
        environment = wgx.environment({"WGX_DEVICE": "auto"})
        result = subprocess.run(command, input=data, capture_output=True, env=environment, timeout=300)
        result.stderr = quieted(result.stderr)
        assert result.returncode == status, result.stderr
        return result

    return run
