"""Input past a stated limit is refused by name, with too little memory for what it asks. Files have their own tests."""

import os
import struct
from pathlib import Path

import pytest

if os.name == "posix":
    import resource

FRAME = "YUV4MPEG2 W{} H{} C444\nFRAME\n"


def cap_memory():
    # Not the address space, of which drivers reserve far more than they use.
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))


def refusal(wgx, *arguments, **options):
    few_threads = {"WGX_DEVICE": "auto", "OMP_NUM_THREADS": "1", "LP_NUM_THREADS": "1"}
    return wgx.fails(*arguments, env=few_threads, preexec_fn=cap_memory if os.name == "posix" else None, **options)


@pytest.mark.parametrize(
    ("formula", "limit"),
    [
        ("ones((9, 9, 9, 9, 9, 9, 9, 9, 9))", "8"),
        ("ones((65536, 32768))", "2147483647"),
        ("arange(65536)[:, None] + arange(65536)", "2147483647"),
        ("histogram(arange(4), 1000000000)", "16777216"),
        ("split(ones(2**21), 2**21)", "1048576"),
        (f"einsum('{','.join('i' * 65)}', [{'ones(9),' * 65}])", "64"),
        ("fft.fft(ones(4), 2**31)", "2147483647"),
        ("tile(ones(2**16), 2**16)", "2147483647"),
        ("kron(ones(2**16), ones(2**16))", "2147483647"),
        ("a = (1,);" + "a = a + a;" * 40 + "a", "65536"),
        ("(" * 15000 + "1" + ")" * 15000, "100"),
        ("-" * 30000 + "1", "100"),
        pytest.param("1+" * 40000 + "1", "65536", marks=pytest.mark.posix),  # Windows has no command so long.
    ],
    ids="rank elements broadcast bins parts operands fft tile kron tuple brackets signs length".split(),
)
def test_formulas(wgx, formula, limit):
    assert limit in refusal(wgx, "eval", " " + formula).splitlines()[0]


@pytest.mark.parametrize(("width", "height"), [(40000, 10000), (10000, 40000), (30000, 30000), (2**31 - 1, 2**31 - 1)])
def test_frames(wgx, width, height):
    size = f"{width}x{height}"
    for arguments, stream in [
        ([], FRAME.format(width, height)),
        (["--size", size], "some bytes"),
        (["--size", "1x1", "--out-size", size], "some bytes"),
    ]:
        Path("frames").write_text(stream, newline="")
        with Path("frames").open() as frames:
            message = refusal(wgx, "filter", "copy", *arguments, stdin=frames)
        assert size in message and "limit" in message


@pytest.mark.parametrize(
    ("start", "arguments"),
    [
        (b"\x93NUMPY\x02\x00" + struct.pack("<I", 2**31), ["eval", "x", "x=huge"]),
        (struct.pack("<Q", 2**31) + b"{", ["eval", "x", "x=huge"]),
        (b"fn pixel", ["filter", "./huge"]),
    ],
    ids=["npy", "safetensors", "shader"],
)
def test_headers_that_the_file_really_holds(wgx, start, arguments):
    with Path("huge").open("wb") as file:
        file.write(start)
        file.truncate(2**32)  # A hole, which takes no room.
    assert "limit" in refusal(wgx, *arguments)
