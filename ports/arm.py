"""Linux on Arm, with Debian's cross compiler, under qemu."""

from .tools import JOBS, Target, need_packages, private_apt, run

TARGET = Target("arm", "linux-aarch64")
SYSROOT = TARGET.folder / "sysroot"


def build() -> None:
    need_packages("g++-aarch64-linux-gnu", "qemu-user")
    TARGET.settings = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_C_COMPILER": "aarch64-linux-gnu-gcc",
        "CMAKE_CXX_COMPILER": "aarch64-linux-gnu-g++",
        "CMAKE_CXX_FLAGS_RELEASE": "-O1",  # For a shorter build.
        "CMAKE_CROSSCOMPILING_EMULATOR": f"qemu-aarch64;-cpu;cortex-a72;-L;{SYSROOT}",
    }
    TARGET.add_libzip()
    TARGET.add_gtest()
    TARGET.build_wgx(WGX_BUILD_TESTS="ON", WGX_BUILD_EXAMPLES="OFF")


def make_sysroot() -> None:
    apt = private_apt(TARGET.folder / "apt", "APT::Architecture=arm64", "APT::Architectures=arm64")
    run(
        *apt, "install", "--download-only", "--no-install-recommends", "mesa-vulkan-drivers", "libvulkan1", "libstdc++6"
    )
    for package in (TARGET.folder / "apt/archives").glob("*.deb"):
        run("dpkg", "-x", package, SYSROOT)
    (SYSROOT / "complete").touch()


def test() -> None:
    if not (SYSROOT / "complete").exists():
        make_sysroot()
    (driver,) = SYSROOT.glob("usr/share/vulkan/icd.d/lvp_icd*.json")
    # The other runs vary what does not depend on the processor, and would take an hour each.
    tests = ["--tests-regex", "^(cpu|webgpu|webgpu_optimised|inner)$", "--parallel", JOBS, "--timeout", "20000"]
    run(
        "ctest",
        "--test-dir",
        TARGET.bin.parent,
        "--output-on-failure",
        *tests,
        VK_ICD_FILENAMES=driver,
        VK_DRIVER_FILES=driver,
        GALLIVM_PERF="nopt",
    )
