"""macOS on Arm, with Zig. Nothing here can run the result."""

import sys

from .tools import Target, zig

TARGET = Target("macos", "osx-arm64")
# How a file for 64-bit Arm starts.
MACH_O = bytes.fromhex("cffaedfe 0c000001")


def build() -> None:
    TARGET.settings = {
        "CMAKE_SYSTEM_NAME": "Darwin",
        "CMAKE_SYSTEM_PROCESSOR": "arm64",
        "CMAKE_SYSTEM_VERSION": "23",
        "CMAKE_INSTALL_NAME_TOOL": "true",
        "CMAKE_CXX_FLAGS_RELEASE": "-O0 -fno-sanitize=undefined",  # Nothing runs it.
        **zig("macos", "aarch64-macos.14.0"),
    }
    TARGET.add_libzip()
    TARGET.build_wgx(WGX_BUILD_EXAMPLES="OFF")


def test() -> None:
    for path in (TARGET.bin / "wgx", TARGET.bin / "../lib/libwgx.dylib"):
        if not path.read_bytes().startswith(MACH_O):
            sys.exit(f"{path} is not for macOS on Arm.")
    print("The library and the tool are linked. They have not been run.")
