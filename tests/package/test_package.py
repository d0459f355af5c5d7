import os
import shutil
import subprocess

import pytest


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def check_user(root, folder, *options):
    run("cmake", "-S", root / "tests/package", "-B", folder, *options)
    run("cmake", "--build", folder, "--parallel", str(os.cpu_count()))
    assert run(folder / "user", cwd=folder) == "[18. 26.]\n[reshape] cannot arrange 4 elements in shape (3,)\n"
    assert int(run(folder / "shares")) >= 256


def test_an_installed_copy_works_after_it_is_moved(root, tmp_path):
    run("cmake", "--install", root / "build", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    check_user(root, tmp_path / "user", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert run(prefix / "bin/wgx", "eval", "sum(arange(4))", "--device", "gpu") == "6\n"
    if shutil.which("ldd"):
        assert str(root / "build") not in run("ldd", prefix / "bin/wgx", tmp_path / "user/user")


@pytest.mark.rebuilds
def test_fetch_content_with_every_dependency_fetched(root, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(root, source, ignore=shutil.ignore_patterns("build", "build-*", ".*"))
    for command in [["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]]:
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *command, cwd=source)
    check_user(root, tmp_path / "user", f"-DWGX_GIT_URL={source.as_uri()}", "-DWGX_FETCH_ALL=ON")
