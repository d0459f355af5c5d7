"""Choosing between wgpu-native and Dawn."""

import shutil

import numpy
import pytest

import wgx
from wgx import _dawn

pytestmark = pytest.mark.posix  # PyPI has no Dawn for Windows.

REPORT = "import wgx; x = wgx.arange(4.0); print(x.device.info['runtime'], float(x.sum()))"


@pytest.fixture
def dawn(root, monkeypatch):
    monkeypatch.delenv("WGX_RUNTIME", raising=False)
    return next((root / "build/deps/dawn").glob("liblitert-lm.*"))


def test_both_work_in_one_process(root, dawn):
    own = next((root / "build/deps/wgpu/lib").iterdir())
    devices = [wgx.Device("gpu", runtime=each) for each in ("wgpu", dawn, own)]
    assert [each.info["runtime"] for each in devices] == ["wgpu", "dawn", "wgpu"]
    x = numpy.arange(5) / 3
    for device in devices:
        x = wgx.asarray(x, device=device) * 2
    assert x.tolist() == (numpy.arange(5) / 3 * 8).tolist()


def test_dawn_is_preferred_where_it_is_installed(python, root, dawn, monkeypatch, tmp_path):
    assert f'"litert-lm-api=={_dawn.VERSION}"' in (root / "pyproject.toml").read_text()
    assert python("-c", REPORT) == "wgpu 6.0\n"
    # As pip leaves it, in the folder where that program runs.
    (tmp_path / "litert_lm").mkdir()
    (tmp_path / "litert_lm/__init__.py").write_text("raise SystemExit('it need not be imported')")
    (tmp_path / "litert_lm" / dawn.name).symlink_to(dawn)
    (tmp_path / "litert_lm_api-9.0.dist-info").mkdir()
    assert python("-c", REPORT) == "wgpu 6.0\n"
    (tmp_path / f"litert_lm_api-{_dawn.VERSION}.dist-info").mkdir()
    assert python("-c", REPORT) == "dawn 6.0\n"
    assert '"runtime": "dawn"' in python("-m", "wgx", "info", "--json").replace('":"', '": "')
    monkeypatch.setenv("WGX_RUNTIME", "wgpu")
    assert python("-c", REPORT) == "wgpu 6.0\n"


def test_a_runtime_that_is_not_there(root):
    other = next((root / "build/deps/libraries/lib").glob("libz.so*"))
    for runtime, cause in (
        ("dawn", "not installed"),
        ("down", "'down' cannot be loaded"),
        (other, "not a WebGPU runtime"),
    ):
        with pytest.raises(wgx.NoDeviceError, match=cause):
            wgx.Device("gpu", runtime=runtime)


def test_another_library_does_not_pass_for_dawn(python, root, monkeypatch):
    monkeypatch.setenv("WGX_DAWN_LIBRARY", str(next((root / "build/deps/wgpu/lib").iterdir())))
    script = "import wgx\ntry: wgx.Device('gpu', runtime='dawn')\nexcept wgx.NoDeviceError as error: print(error)"
    assert "it is wgpu-native" in python("-c", script)


def test_pipelines_are_kept_and_damage_does_no_harm(python, dawn, monkeypatch, tmp_path):
    monkeypatch.setenv("WGX_RUNTIME", str(dawn))
    monkeypatch.setenv("WGX_CACHE_DIR", str(tmp_path))
    assert python("-c", REPORT) == "dawn 6.0\n"
    files = {path: path.stat().st_ino for path in (tmp_path / "pipelines").iterdir()}
    assert files and python("-c", REPORT) == "dawn 6.0\n"
    assert any(path.stat().st_ino == number for path, number in files.items())
    for path in files:
        path.write_bytes(path.read_bytes()[::-1])
    assert python("-c", REPORT) == "dawn 6.0\n"
    shutil.rmtree(tmp_path / "pipelines")
    (tmp_path / "pipelines").touch()
    assert python("-c", REPORT) == "dawn 6.0\n"


def test_a_pointer_to_storage_keeps_its_checks(dawn):
    """Only Dawn's compiler takes such a parameter."""
    source = """@group(0) @binding(0) var<storage, read_write> data: array<f32>;
        fn put(to: ptr<storage, array<f32>, read_write>, i: u32) { (*to)[2 * i] = 5; }
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { put(&data, i); }"""
    x, short = (wgx.zeros(size, "float32", device=wgx.Device("gpu", runtime=dawn)) for size in (3, 2))
    wgx.run_kernel(source, x, threads=2)
    assert x.tolist() == [5, 0, 5]
    with pytest.raises(IndexError):
        wgx.run_kernel(source, short, threads=2)
        short.tolist()
