"""What the ports share. All that one fetches and builds goes to build/ports/."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from cmake.fetch import pins

ROOT = Path(__file__).parent.parent
HOME = ROOT / "build/ports"
JOBS = str(len(os.sched_getaffinity(0)))

Word = str | Path


def run(*command: Word, cwd: Path = ROOT, **variables: Word) -> None:
    subprocess.run(command, check=True, cwd=cwd, env={**os.environ, **{name: str(x) for name, x in variables.items()}})


def output(*command: Word) -> str:
    return subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True).stdout


def fetch(section: str, folder: Path, *names: str) -> Path:
    run(sys.executable, ROOT / "cmake/fetch.py", section, folder, *names)
    return folder


def need_packages(*names: str) -> None:
    """Debian's, which only root can install."""
    installed = output("dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n").splitlines()
    if not (missing := [name for name in names if f"installed {name}" not in installed]):
        return
    if os.geteuid() != 0:
        sys.exit(f"This port needs: sudo apt-get install --no-install-recommends {' '.join(missing)}")
    run("apt-get", "update")
    run("apt-get", "install", "--yes", "--no-install-recommends", *missing, DEBIAN_FRONTEND="noninteractive")


def private_apt(folder: Path, *options: str) -> list[str]:
    """The command of an apt that has lists of its own, and knows of nothing installed."""
    for part in ("lists/partial", "archives/partial"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    (folder / "status").touch()
    own = [f"Dir::State={folder}", f"Dir::State::status={folder}/status", f"Dir::Cache={folder}", "Debug::NoLocking=1"]
    command = ["apt-get", "-qq", *(f"-o{option}" for option in [*own, "APT::Sandbox::User=root", *options])]
    run(*command, "update")
    return command


def source_of(name: str) -> Path:
    """From the mirror that this machine uses."""
    package, checksum = pins("sources", [name])
    folder = HOME / "sources" / package
    if not (folder / "CMakeLists.txt").exists():
        folder.mkdir(parents=True, exist_ok=True)
        mirrors = output("apt-get", "indextargets", "--format", "$(REPO_URI)").split()
        mirror = next(each for each in mirrors if each.rstrip("/").endswith("/debian"))
        (listed := folder.with_name("sources.list")).write_text(
            f"deb-src {mirror} {pins('sources', ['suite'])[0]} main\n"
        )
        apt = private_apt(folder.with_name("apt"), f"Dir::Etc::SourceList={listed}", "Dir::Etc::SourceParts=-")
        run(*apt, "source", "--download-only", package, cwd=folder)
        (archive,) = folder.glob("*.orig.tar.?z")
        if hashlib.sha256(archive.read_bytes()).hexdigest() != checksum:
            sys.exit(f"{archive.name} is not the archive that cmake/pins.ini names.")
        run("tar", "-xf", archive, "--strip-components=1", cwd=folder)
    return folder


def script(path: Path, *command: Word) -> Path:
    """A program that runs that command with its own arguments added."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n'
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
        path.chmod(0o755)
    return path


def zig(name: str, target: str) -> dict[str, Word]:
    """CMake's settings for it. It would add debug information unless it is told not to."""
    python = fetch("python", HOME / "python", "zig") / "bin/python"
    (program,) = python.parent.parent.glob("lib/*/site-packages/ziglang/zig")
    start: list[Word] = ["env", f"ZIG_GLOBAL_CACHE_DIR={HOME}/zig", f"ZIG_LOCAL_CACHE_DIR={HOME}/zig", program]
    folder = HOME / name / "tools"
    return {
        "CMAKE_C_COMPILER": script(folder / "cc", *start, "cc", "-target", target, "-g0"),
        "CMAKE_CXX_COMPILER": script(folder / "c++", *start, "c++", "-target", target, "-g0"),
        "CMAKE_AR": script(folder / "ar", *start, "ar"),
        "CMAKE_RANLIB": script(folder / "ranlib", *start, "ranlib"),
        "CMAKE_RC_COMPILER": script(folder / "rc", *start, "rc"),
        "WGX_LIBRARIAN": script(folder / "lib", *start, "lib"),
    }


@dataclass
class Target:
    name: str
    # conda's name for it.
    platform: str
    # For CMake.
    settings: dict[str, Word] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return HOME / self.name

    @property
    def bin(self) -> Path:
        return self.folder / "wgx/bin"

    def cmake(self, source: Path, name: str, /, **settings: Word) -> Path:
        """Configures and builds. Libraries come from this port's prefix, and never from this machine."""
        folder = self.folder / name
        everything = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_INSTALL_PREFIX": self.folder / "prefix",
            "CMAKE_FIND_ROOT_PATH": self.folder / "prefix",
            "CMAKE_FIND_ROOT_PATH_MODE_LIBRARY": "ONLY",
            "CMAKE_FIND_ROOT_PATH_MODE_INCLUDE": "ONLY",
            "CMAKE_FIND_ROOT_PATH_MODE_PROGRAM": "NEVER",
            "CMAKE_POSITION_INDEPENDENT_CODE": "ON",
            **self.settings,
            **settings,
        }
        generator = ["-GNinja"] if shutil.which("ninja") and not (folder / "CMakeCache.txt").exists() else []
        options = [f"-D{key}={value}" for key, value in everything.items()]
        run("cmake", "-S", source, "-B", folder, "--log-level=NOTICE", "--no-warn-unused-cli", *generator, *options)
        run("cmake", "--build", folder, "--parallel", JOBS)
        return folder

    def install(self, name: str, **settings: Word) -> None:
        if not (done := self.folder / name / "install_manifest.txt").exists():
            run("cmake", "--install", self.cmake(source_of(name), done.parent.name, **settings))

    def add_gtest(self) -> None:
        self.install("gtest", BUILD_GMOCK="OFF")

    def add_libzip(self) -> None:
        prefix = fetch(f"libraries@{self.platform}", self.folder / "deps/libraries", "openblas", "zlib", "png", "jpeg")
        prefix = prefix / "Library" if self.platform.startswith("win") else prefix
        zlib = next(path for name in ("z.lib", "libz.dylib", "libz.so") if (path := prefix / "lib" / name).exists())
        unused = """ENABLE_BZIP2 ENABLE_LZMA ENABLE_ZSTD ENABLE_OPENSSL ENABLE_GNUTLS ENABLE_MBEDTLS ENABLE_COMMONCRYPTO
        ENABLE_WINDOWS_CRYPTO BUILD_TOOLS BUILD_REGRESS BUILD_OSSFUZZ BUILD_EXAMPLES BUILD_DOC
        BUILD_SHARED_LIBS""".split()
        self.install("zip", ZLIB_INCLUDE_DIR=prefix / "include", ZLIB_LIBRARY=zlib, **dict.fromkeys(unused, "OFF"))

    def build_wgx(self, **settings: Word) -> Path:
        return self.cmake(ROOT, "wgx", WGX_DEPS_DIR=self.folder / "deps", **settings)
