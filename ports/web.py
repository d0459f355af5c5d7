"""The browser, with Emscripten, in headless Chromium."""

import os

from .tools import HOME, ROOT, Target, fetch, need_packages, run

TARGET = Target("web", "")


def build() -> None:
    tools = fetch("programs", HOME / "emscripten", "emscripten")
    os.environ["PATH"] = f"{tools}/bin:{os.environ['PATH']}"
    (toolchain,) = tools.glob("lib/emscripten-*/cmake/Modules/Platform/Emscripten.cmake")  # As emcmake gives it.
    TARGET.settings = {"CMAKE_TOOLCHAIN_FILE": toolchain, "CMAKE_POSITION_INDEPENDENT_CODE": "OFF"}
    # At higher levels the linker needs a newer Binaryen than conda-forge's Emscripten comes with.
    TARGET.settings["CMAKE_EXE_LINKER_FLAGS_RELEASE"] = "-O1"
    TARGET.install("gtest", BUILD_GMOCK="OFF", CMAKE_CXX_FLAGS="-fwasm-exceptions", gtest_disable_pthreads="ON")
    TARGET.build_wgx(WGX_BUILD_TESTS="ON")


def test() -> None:
    need_packages("chromium")
    python = fetch("python", HOME / "python", "browser") / "bin/python"
    run(python, "-m", "pytest", "-q", "--noconftest", ROOT / "tests/web/in_browser.py", WGX_TEST_PAGES=TARGET.bin)
