import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def check_user(root, folder, *options):
    run("cmake", "-S", root / "tests/package", "-B", folder, *options)
    run("cmake", "--build", folder, "--parallel", str(os.cpu_count()))
    assert run(folder / "user", cwd=folder) == "[18. 26.]\n[reshape] cannot arrange 4 elements in shape (3,)\n"
    assert int(run(folder / "shares")) >= 256


def check_licences(prefix):
    licences = prefix / "share/doc/wgx/licences"
    bundled = "wgpu wgpu-native libopenblas libzip bzip2 openssl libzlib libpng libjpeg-turbo"
    built_in = "libhwy fmt nlohmann_json cli11 utfcpp nanobind"
    assert {folder.name for folder in licences.iterdir()} >= {*bundled.split(), *built_in.split()}
    # Rust leaves the paths of sources in a library, for its messages.
    library = (prefix / "lib/wgx/libwgpu_native.so").read_bytes().decode("latin-1")
    crates = set(re.findall(r"/([\w-]+)-\d+\.\d+\.[\d.+]+/src/", library))
    listed = re.findall(r"package_name: (\S+)", (licences / "wgpu-native/THIRDPARTY.yml").read_text("utf-8"))
    listed += re.findall("`(.+?)`", (licences / "wgpu-native/crates.md").read_text("utf-8"))
    assert {"naga", "wayland-sys"} <= crates <= set(listed)


def test_an_installed_copy_works_after_it_is_moved(root, tmp_path):
    run("cmake", "--install", root / "build", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    check_user(root, tmp_path / "user", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert run(prefix / "bin/wgx", "eval", "sum(arange(4))", "--device", "gpu") == "6\n"
    if shutil.which("ldd"):
        assert str(root / "build") not in run("ldd", prefix / "bin/wgx", tmp_path / "user/user")


@pytest.fixture
def repository(root, tmp_path, monkeypatch):
    """The URL of a copy of the working tree."""
    monkeypatch.setenv("CMAKE_CXX_COMPILER_LAUNCHER", f"{sys.executable};-S;{root}/tests/package/reuse_objects.py")
    source = tmp_path / "source"
    shutil.copytree(root, source, ignore=shutil.ignore_patterns("build", "build-*", ".*"))
    for command in [["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]]:
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *command, cwd=source)
    return source.as_uri()


@pytest.mark.rebuilds
def test_fetch_content_with_every_dependency_fetched(root, tmp_path, repository):
    check_user(root, tmp_path / "user", f"-DWGX_GIT_URL={repository}", "-DWGX_FETCH_ALL=ON")


@pytest.mark.rebuilds
def test_a_wheel_works_without_its_build_tree(root, tmp_path, repository):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{repository}")
    (wheel,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", tmp_path / "repaired", wheel)
    (wheel,) = tmp_path.glob("repaired/*manylinux_2_*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert not any(
        ".libs/" in name and not name.endswith("/") for name in names
    )  # It needed nothing of this machine's.
    check_licences(zipfile.Path(wheel, "wgx/"))
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "clean")
    programs = tmp_path / "clean/bin"
    run(sys.executable, "-m", "pip", "--python", programs / "python", "install", wheel)
    example = (root / "README.md").read_text().split("```python")[1].split("```")[0]
    mean, _, median = map(float, run(programs / "python", "-I", "-c", example, cwd=tmp_path).split())
    assert [mean, median] == pytest.approx([0.5, 0.5], abs=0.01)
    assert run(programs / "wgx", "eval", "sum(arange(4))") == "6\n"
