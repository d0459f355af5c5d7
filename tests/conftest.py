"""The tests in Python drive the built tool, with NumPy and Pillow as independent references."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

import numpy
import pytest

ROOT = Path(__file__).parent.parent


def pytest_runtest_setup(item):
    if os.name != "posix" and (item.get_closest_marker("posix") or "ffmpeg" in item.fixturenames):
        pytest.skip("it needs POSIX, or the ffmpeg for it")


def without_dawns_notes(errors):
    """Dawn prints these by itself when it finds Mesa's software adapter, and has no switch for them."""
    note = r"Warning: .* artificially reduced .*\n"
    return re.sub(note.encode() if isinstance(errors, bytes) else note, errors[:0], errors)


@pytest.fixture
def quieted():
    return without_dawns_notes


class Tool:
    def __init__(self, folder):
        self.folder = folder
        self.cache = folder.with_name(f"{folder.name}-cache")
        self.path = ROOT / "build/bin/wgx"

    def environment(self, changes=None):
        clean = {
            name: value for name, value in os.environ.items() if not name.startswith("WGX_") or name == "WGX_RUNTIME"
        }
        return {**clean, "WGX_DEVICE": "cpu", "WGX_CACHE_DIR": str(self.cache), **(changes or {})}

    def run(self, *arguments, env=None, **options):
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment(env),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
            **options,
        )
        result.stderr = without_dawns_notes(result.stderr)
        return result

    @contextlib.contextmanager
    def start(self, *arguments, env=None, **options):
        def heed_ctrl_c():
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        command = [self.path, *map(str, arguments)]
        options |= {"preexec_fn": heed_ctrl_c} if os.name == "posix" else {}
        with subprocess.Popen(command, env=self.environment(env), **options) as process:
            try:
                yield process
            finally:
                process.kill()

    def ok(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result

    def fails(self, *arguments, status=1, **options):
        result = self.run(*arguments, **options)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        return result.stderr

    def eval(self, *arguments):
        self.ok("eval", *arguments, "-o", "result.npy")
        return numpy.load(self.folder / "result.npy")


@pytest.fixture
def wgx(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Tool(tmp_path)


@pytest.fixture
def root():
    return ROOT
