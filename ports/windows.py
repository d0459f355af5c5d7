"""Windows, with Zig, under Wine."""

import os
import sys

from cmake.fetch import pins

from .tools import JOBS, ROOT, Target, fetch, need_packages, run, script, zig

TARGET = Target("windows", "win-64")
PYTHON = TARGET.folder / "python"
# Wine's Direct3D lists a card that does not compute, and NumPy needs Microsoft's own C library.
WINE = {
    "WINEPREFIX": str(TARGET.folder / "wine"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,d3d12,winedbg.exe=;ucrtbase=n,b",
    "LC_ALL": "C.UTF-8",
}


def fetch_python() -> None:
    fetch("programs@win-64", PYTHON, "python")
    (PYTHON / "DLLs/_wmi.pyd").unlink(missing_ok=True)  # It crashes Wine 8, and Python does without.
    if not (site := PYTHON / "Lib/site-packages").joinpath("nanobind").exists():
        pip = [sys.executable, "-m", "pip"]
        wheels = ["--platform", "win_amd64", "--python-version", "3.12", "--only-binary", ":all:", "--no-compile"]
        run(*pip, "install", "--quiet", *wheels, "--target", site, *pins("python", ["test"]), "colorama")
    # Dask waits until it has seen the clock stand still, as that of Windows does between ticks and Wine's never does.
    (site / "sitecustomize.py").write_text("import time\ntime.time = lambda now=time.time: now() * 64 // 1 / 64\n")


def prepare_wine() -> None:
    need_packages("wine", "wine64", "xvfb", "xauth", "libvulkan1")
    os.environ.update(WINE)
    if not (missing := TARGET.folder / "wine/drive_c/windows/system32/bcryptprimitives.dll").exists():
        run("xvfb-run", "--auto-servernum", "wineboot", "--init")
        run("wine", "winecfg", "-v", "win10")
        run(
            TARGET.settings["CMAKE_C_COMPILER"],
            "-shared",
            "-O2",
            "-o",
            missing,
            ROOT / "ports/bcryptprimitives.c",
            "-ladvapi32",
        )


def build() -> None:
    TARGET.settings = {
        "CMAKE_SYSTEM_NAME": "Windows",
        "CMAKE_SYSTEM_PROCESSOR": "AMD64",
        "CMAKE_CXX_FLAGS": "-DZIP_STATIC",
        "CMAKE_CROSSCOMPILING_EMULATOR": "wine",
        **zig("windows", "x86_64-windows-gnu"),
    }
    TARGET.add_libzip()
    TARGET.add_gtest()
    prepare_wine()
    fetch_python()
    TARGET.build_wgx(
        WGX_BUILD_TESTS="ON",
        WGX_BUILD_PYTHON="ON",
        Python_EXECUTABLE=script(TARGET.folder / "tools/python", "wine", PYTHON / "python.exe"),
        Python_INCLUDE_DIR=PYTHON / "include",
        Python_LIBRARY=PYTHON / "libs/python312.lib",
        nanobind_DIR=PYTHON / "Lib/site-packages/nanobind/cmake",
    )


def test() -> None:
    # The tests look for build/ beside tests/.
    (tree := TARGET.folder / "tree").mkdir(exist_ok=True)
    for name in ("build", "tests", "examples", "docs", "bench", "python", "pyproject.toml"):
        if not (tree / name).is_symlink():
            (tree / name).symlink_to(TARGET.bin.parent if name == "build" else ROOT / name)
    (driver,) = fetch("programs", ROOT / "build/deps/lavapipe", "lavapipe").glob("share/vulkan/icd.d/lvp_icd.*.json")
    os.environ["VK_ICD_FILENAMES"] = str(driver)
    # Without X, Wine has no Vulkan.
    with_x = ["xvfb-run", "--auto-servernum"]
    run(
        *with_x,
        "ctest",
        "--test-dir",
        tree / "build",
        "--output-on-failure",
        "-R",
        "^(cpu|webgpu|webgpu_optimised|inner|threads.*)$",
        "-j",
        JOBS,
    )
    folders = [f"tests/{name}" for name in ("platform", "cli", "io", "video", "python", "test_limits.py")]
    # If a child started Wine's desktop, that would keep the child's pipes open for good.
    program = "import ctypes, pytest; ctypes.windll.user32.GetDesktopWindow(); raise SystemExit(pytest.main())"
    run(*with_x, "wine", PYTHON / "python.exe", "-c", program, "-q", *folders, cwd=tree)
