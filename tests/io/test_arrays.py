import io
import json
import os
import random
import signal
import struct
import zipfile
from pathlib import Path

import numpy
import pytest
import safetensors.numpy
from numpy.lib import format as npy
from numpy.testing import assert_array_equal

if os.name == "posix":
    import resource

CODES = "? u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8 c8 c16".split()
SAMPLE = numpy.arange(24).reshape(2, 3, 4)


def npy_bytes(array):
    file = io.BytesIO()
    numpy.save(file, array)
    return file.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text.encode() + data


def safetensors_bytes(header, data):
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


@pytest.mark.parametrize("code", CODES)
def test_npy_of_each_dtype_byte_order_memory_order_and_version(wgx, code):
    for byte_order, memory_order, version in [("<", "C", 1), (">", "F", 2), (">", "C", 3)]:
        array = SAMPLE.astype(byte_order + code, order=memory_order)
        with open("x.npy", "wb") as file:
            npy.write_array(file, array, version=(version, 0))
        assert_array_equal(wgx.eval("x", "x=x.npy"), array.astype(code), strict=True)


@pytest.mark.parametrize("device", ["cpu", "gpu"])
@pytest.mark.parametrize(
    "array", [numpy.float32(2.5), numpy.zeros((0, 3), "f2"), numpy.arange(6, dtype="i4").reshape(2, 3).T]
)
def test_npy_is_written_as_numpy_writes_it(wgx, array, device):
    numpy.save("x.npy", array)
    assert_array_equal(wgx.eval("x", "x=x.npy", "--device", device), array, strict=True)
    assert Path("result.npy").read_bytes() == npy_bytes(array.copy(order="C"))


def test_npy_from_python_2_and_bools_that_are_not_one(wgx):
    Path("x.npy").write_bytes(with_header("{'shape': (3L,), 'fortran_order': False, 'descr': '|b1'}\n", b"\0\2\xff"))
    assert wgx.eval("sum(x)", "x=x.npy") == 2


def test_wide_values_keep_their_digits(wgx):
    numpy.save("f.npy", [1e300])
    numpy.save("i.npy", [2**62 + 1])
    assert [wgx.ok("eval", "x", f"x={name}.npy").stdout for name in "fi"] == ["[1.e+300]\n", f"[{2**62 + 1}]\n"]


@pytest.mark.parametrize("save", [numpy.savez, numpy.savez_compressed])
def test_npz(wgx, save):
    large = numpy.random.default_rng(0).random(900_000, "f4")
    save("a.npz", **{"größe:1": SAMPLE.T, "large": large, "empty": numpy.zeros(0, "u1"), "text": numpy.array(["a"])})
    assert_array_equal(wgx.eval("x", "x=a.npz:größe:1"), SAMPLE.T)
    assert_array_equal(wgx.eval("x", "x=a.npz:large"), large)
    assert wgx.eval("x", "x=a.npz:empty").shape == (0,)
    assert "did you mean 'large'" in wgx.fails("eval", "x", "x=a.npz:lrage")
    assert "holds 4 arrays" in wgx.fails("eval", "x", "x=a.npz")
    assert "'<U1'" in wgx.fails("eval", "x", "x=a.npz:text")


def test_safetensors(wgx):
    arrays = {code: SAMPLE.astype(code) for code in CODES[:-1]} | {"scalar": numpy.array(3, "f4")}
    safetensors.numpy.save_file(arrays, "a.safetensors", metadata={"note": "[[" * 40})
    for key, array in arrays.items():
        assert_array_equal(wgx.eval("x", f"x=a.safetensors:{key}"), array, strict=True)
    header = {"w": {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]}}
    Path("b.safetensors").write_bytes(safetensors_bytes(header, struct.pack("<2H", 0x3FC0, 0xFF80)))
    assert wgx.eval("astype(x, float32)", "x=b.safetensors").tolist() == [1.5, -numpy.inf]


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "uint32", "float16", "float32"])
def test_archives_are_written_for_their_own_libraries(wgx, dtype):
    wgx.ok("eval", f"x = astype(arange(6).reshape(2, 3).T, {dtype}); x, x", "-o", "a.npz", "-o", "a.safetensors")
    expected = numpy.arange(6).reshape(2, 3).T.astype(dtype)
    assert_array_equal(numpy.load("a.npz")["arr_0"], expected, strict=True)
    assert_array_equal(safetensors.numpy.load_file("a.safetensors")["arr_0"], expected, strict=True)
    assert_array_equal(wgx.eval("a + b", "a=a.npz", "b=a.safetensors"), expected + expected)


def zipped(data, method=zipfile.ZIP_DEFLATED, claims=None):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("x.npy", data)
        if claims:
            archive.filelist[0].file_size = claims
    return file.getvalue()


def floats(shape):
    return f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}"


def entry(shape, start, end):
    return {"dtype": "F32", "shape": shape, "data_offsets": [start, end]}


BAD = {
    "it is empty": b"",
    "it is none of": b"1,2,3\n",
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
    "needs 8000000000 bytes, and 4 are there": with_header(floats((2_000_000_000,)), b"1234"),
    "limit of 2147483647 elements": with_header(floats((2**40, 2**40))),
    "the limit is 8": with_header(floats((1,) * 9), b"1234"),
    "has the shape (-1,)": with_header(floats((-1,))),
    "4 bytes follow": with_header(floats((1,)), b"12345678"),
    "header claims 4294967295 bytes": b"\x93NUMPY\2\0\xff\xff\xff\xff",
    "header is damaged at": with_header("{'shape': (2 3)}"),
    "structured array": npy_bytes(numpy.zeros(1, "i4,f4")),
    "'<M8[s]'": npy_bytes(numpy.zeros(1, "M8[s]")),
    "no directory": zipped(npy_bytes(SAMPLE))[:-30],
    "claims to unpack to": zipped(with_header(floats((10**9,))), claims=4 * 10**9 + 100),
    "holds more than its header says": zipped(npy_bytes(SAMPLE) + bytes(10**6), claims=len(npy_bytes(SAMPLE))),
    "checksum": zipped(npy_bytes(SAMPLE), zipfile.ZIP_STORED).replace(b"\x17\0\0\0\0\0\0\0", b"\x18\0\0\0\0\0\0\0"),
    "zip method 12": zipped(npy_bytes(SAMPLE), zipfile.ZIP_BZIP2),
    "needs 8000000000 bytes from": safetensors_bytes({"x": entry([2 * 10**9], 0, 8 * 10**9)}, b"1234"),
    "and is given 4": safetensors_bytes({"x": entry([10**9], 0, 4)}, b"1234"),
    "overlap": safetensors_bytes({"x": entry([1], 0, 4), "y": entry([1], 0, 4)}, b"1234"),
    "whole numbers": safetensors_bytes({"x": 5}, b""),
    "nested": struct.pack("<Q", 10**6) + b'{"a":' * 200000,
    "limit is 100000000": struct.pack("<Q", 2**60) + b"{}",
}


@pytest.mark.posix
@pytest.mark.parametrize("words", BAD)
def test_a_bad_file_is_refused_without_taking_memory(wgx, words):
    Path("bad.bin").write_bytes(BAD[words])
    message = wgx.fails(
        "eval",
        "x",
        "x=bad.bin",
        env={"OMP_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )
    assert "[load] bad.bin: " in message and words in message


@pytest.mark.parametrize(
    "data", [npy_bytes(SAMPLE), zipped(npy_bytes(SAMPLE)), safetensors.numpy.save({"x": SAMPLE})], ids=range(3)
)
def test_cut_files_are_refused_and_damaged_ones_never_crash(wgx, data):
    generator = random.Random(0)
    for _ in range(40):
        at = generator.randrange(len(data))
        Path("x.bin").write_bytes(data[:at])
        assert "[load]" in wgx.fails("eval", "x", "x=x.bin")
        Path("x.bin").write_bytes(data[:at] + generator.randbytes(1) + data[at + 1 :])
        assert wgx.run("eval", "x", "x=x.bin").returncode in (0, 1)


@pytest.mark.posix
def test_a_failed_save_leaves_the_old_file(wgx):
    def fill_the_disk_early():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    for name in ["a.npy", "a.npz", "a.safetensors", "a.png"]:
        Path(name).write_text("old")
        formula = "astype(uniform((300, 300)) * 255, uint8)"
        assert "too large" in wgx.fails(
            "eval", formula, "-o", name, preexec_fn=fill_the_disk_early, restore_signals=False
        )
        assert Path(name).read_text() == "old"
    assert len(os.listdir()) == 4
    assert "No such file" in wgx.fails("eval", "1", "-o", "missing/a.npy")
    assert "must end in" in wgx.fails("eval", "1", "-o", "a.txt")


@pytest.mark.posix
def test_saving_keeps_links_and_permissions(wgx):
    Path("real.npy").touch(0o600)
    Path("link.npy").symlink_to("real.npy")
    wgx.ok("eval", "7", "-o", "link.npy")
    assert numpy.load("real.npy") == 7
    assert Path("link.npy").is_symlink() and Path("real.npy").stat().st_mode & 0o777 == 0o600
