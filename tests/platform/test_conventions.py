"""What each system's users expect of names, pipes, Ctrl-C and the cache."""

import os
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

import wgx as library

NAME = "données 数据 🙂"
AUTO = {"WGX_DEVICE": "auto"}
ONE_PIXEL = ["filter", "copy", "--size", "1x1", "--format", "rgba"]
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="POSIX has other tests of it")


def test_names_outside_ascii(wgx):
    os.mkdir(NAME)
    wgx.ok("eval", "arange(3)", "-o", f"{NAME}/{NAME}.npz:{NAME}")
    assert numpy.load(f"{NAME}/{NAME}.npz")[NAME].tolist() == [0, 1, 2]
    assert wgx.eval("x + 1", f"x={NAME}/{NAME}.npz:{NAME}").tolist() == [1, 2, 3]
    assert f"{NAME}.npy" in wgx.fails("eval", "x", f"x={NAME}.npy")

    # Python's process has the system's code page, and the tool's has UTF-8.
    library.save(f"{NAME}/{NAME}.npy", library.ones(2, device="cpu"))
    assert sorted(os.listdir(NAME)) == [f"{NAME}.npy", f"{NAME}.npz"]
    with pytest.raises(library.FileError, match=f"{NAME}.npy"):
        library.load(f"{NAME}.npy")


@on_windows
def test_names_that_differ_in_capitals_are_one_file(wgx):
    assert "two results" in wgx.fails("eval", "1, 2", "-o", "z.npy", "-o", "Z.npy")
    # Now that the file exists, the names alone show it.
    assert "two results" in wgx.fails("eval", "3, 4", "-o", "z.npy", "-o", "Z.npy", status=2)
    assert numpy.load("z.npy") == 1


def test_pipes_and_files_carry_every_byte(wgx):
    data = b"\r\n\x1a\n" + bytes(range(256))
    command = [wgx.path, *ONE_PIXEL]
    assert subprocess.run(command, input=data, stdout=subprocess.PIPE, env=wgx.environment(AUTO)).stdout == data
    Path(f"{NAME}.raw").write_bytes(data)
    wgx.ok(*ONE_PIXEL, "-i", f"{NAME}.raw", "-o", f"{NAME}.raw", env=AUTO)
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [(f"{NAME}.raw", data)]


def test_the_cache_is_in_the_usual_place(wgx):
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    wgx.ok("tune", "--only", "map", env={"WGX_DEVICE": "gpu", "WGX_CACHE_DIR": "", variable: str(wgx.folder / NAME)})
    assert Path(NAME, "wgx/tuning-1.json").exists()


# It has a console of its own, since Ctrl-C goes to all who share one.
PRESS_CTRL_C = """
import ctypes, os, signal, subprocess, sys, time
ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
signal.signal(signal.SIGINT, lambda *_: None)
with subprocess.Popen(sys.argv[1:], bufsize=0, **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)) as tool:
    tool.stdin.write(b"abcd" * 4)
    assert tool.stdout.read(4) == b"abcd"
    time.sleep(1)
    os.kill(0, signal.CTRL_C_EVENT)
    print(hex(tool.wait(60)), tool.stderr.read().decode().strip())
"""


@on_windows
def test_ctrl_c_stops_a_filter_that_waits_for_input(wgx):
    command = [sys.executable, "-c", PRESS_CTRL_C, wgx.path, *ONE_PIXEL]
    said = subprocess.check_output(
        command, env=wgx.environment(AUTO), creationflags=subprocess.CREATE_NO_WINDOW, text=True, timeout=120
    )
    assert said == "0xc000013a wgx: stopped\n"


@on_windows
def test_nul_takes_frames(wgx):
    Path("in.raw").write_bytes(bytes(8))
    wgx.ok(*ONE_PIXEL, "-i", "in.raw", "-o", "NUL", env=AUTO)
    assert os.listdir() == ["in.raw"]
