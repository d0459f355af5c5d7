"""Saving over a file loses nothing that was not named. Shards, and short memory."""

import json
import os
import signal
import struct
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest
import safetensors
import safetensors.numpy
from PIL import Image, ImageCms

import wgx as package

if os.name == "posix":
    import fcntl
    import resource

A, B = numpy.arange(3, dtype="f4"), numpy.arange(4)


def read(name):
    arrays = safetensors.numpy.load_file(name) if name.endswith("safetensors") else numpy.load(name)
    return {key: arrays[key].tolist() for key in arrays}


@pytest.mark.parametrize("name", ["data.npz", "data.safetensors"])
def test_one_array_of_an_archive(wgx, name):
    safetensors.numpy.save_file({"a": A, "b": B}, "data.safetensors")
    numpy.savez_compressed("data.npz", a=A, b=B)
    assert "'a', 'b'" in wgx.fails("eval", "x*2", f"x={name}:a", "-o", name)
    wgx.ok("eval", "x*2, x+1", f"x={name}:a", "-o", f"{name}:a", "-o", f"./{name}:c:d")
    assert read(name) == {"a": [0, 2, 4], "b": [0, 1, 2, 3], "c:d": [1, 2, 3]}
    wgx.ok("eval", "arange(2)", "-o", f"new-{name}:k")
    wgx.ok("eval", "x+1", f"x=new-{name}", "-o", f"new-{name}")
    assert read(f"new-{name}") == {"k": [1, 2]}
    Path(name).write_bytes(Path(name).read_bytes()[:-30])
    assert "damaged" in wgx.fails("eval", "arange(2)", "-o", f"{name}:a")


def test_what_wgx_cannot_read_stays_too(wgx):
    numpy.savez("data.npz", a=A, words=numpy.array(["x", "yz"]))
    with zipfile.ZipFile("data.npz", "a") as archive:
        archive.writestr("notes.txt", "mine")
    wgx.ok("eval", "arange(2)", "-o", "data.npz:a")
    assert numpy.load("data.npz")["words"].tolist() == ["x", "yz"]
    package.save("data.npz", {"b": B})
    assert zipfile.ZipFile("data.npz").namelist() == ["notes.txt", "b.npy"]
    package.save("data.npz", {})
    package.save("data.npz", A)
    assert zipfile.ZipFile("data.npz").namelist() == ["notes.txt", "arr_0.npy"]
    header = json.dumps({"w": {"dtype": "F8_E4M3", "shape": [3], "data_offsets": [0, 3]}}).encode()
    Path("m.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + b"abc")
    wgx.ok("eval", "arange(2)", "-o", "m.safetensors:a")
    stored = dict(safetensors.deserialize(Path("m.safetensors").read_bytes()))
    assert (stored["w"]["dtype"], bytes(stored["w"]["data"]), stored["a"]["shape"]) == ("F8_E4M3", b"abc", [2])


def test_metadata(wgx):
    def metadata():
        with safetensors.safe_open("m.safetensors", "np") as file:
            return file.metadata()

    safetensors.numpy.save_file({"a": A, "b": B}, "m.safetensors", {"format": "pt", 'q"\n': "é"})
    package.save("m.safetensors", package.load_all("m.safetensors", device="cpu"))
    assert metadata() == package.load_metadata("m.safetensors") == {"format": "pt", 'q"\n': "é"}
    package.save("m.safetensors", {}, keep_others=True, metadata={"step": "2"})
    assert (metadata(), list(read("m.safetensors"))) == ({"step": "2"}, ["b", "a"])
    with pytest.raises(package.FileError, match="goes to .safetensors"):
        package.save("m.npz", A, metadata={"step": "2"})


@pytest.mark.posix
def test_two_names_of_one_file(wgx):
    os.symlink("o.npy", "link.npy")
    os.symlink(".", "here")
    for other in "./o.npy", "link.npy", "here/o.npy":
        assert "two results" in wgx.fails("eval", "1, 2", "-o", "o.npy", "-o", other, status=2)
    assert "must end in" in wgx.fails("eval", "1, 2", "-o", "o.npy", "-o", "o.txt")
    assert not Path("o.npy").exists()


def test_other_ways_to_lose_a_file(wgx):
    with open("two.npy", "wb") as file:
        numpy.save(file, A)
        numpy.save(file, B)
    with open("misnamed.safetensors", "wb") as file:
        numpy.savez(file, a=A, b=B)
    numpy.save("x.npy", A)
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    assert "several arrays" in wgx.fails("eval", "1", "-o", "two.npy")
    assert "2 arrays" in wgx.fails("eval", "1", "-o", "misnamed.safetensors")
    assert "uint8" in wgx.fails("eval", "x*2, x", "x=x.npy", "-o", "x.npy", "-o", "z.png")
    assert "no trace" in wgx.fails("eval", "x", "x=x.npy", "-o", "x.npy", "--trace", "x.npy")
    assert before == {path: path.read_bytes() for path in Path().glob("*.*")}


@pytest.mark.posix
def test_no_file_changes_if_another_cannot(wgx):
    numpy.save("small.npy", A)
    numpy.save("large.npy", numpy.arange(10000))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    cap = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))  # noqa: E731
    assert "small.npy" in wgx.fails(
        "eval", "s, l", "s=small.npy", "l=large.npy", "-o", "large.npy", "-o", "small.npy", preexec_fn=cap
    )
    assert before == {path: path.read_bytes() for path in Path().iterdir()}
    wgx.ok("eval", "1, 2", "-o", "one.npz:a", "-o", "two.npz:b")
    assert (read("one.npz"), read("two.npz")) == ({"a": 1}, {"b": 2})


def test_what_cannot_be_read_is_not_lost(wgx):
    Path("cut.safetensors").write_bytes(safetensors.numpy.save({"a": A, "b": B})[:-1])
    assert "may hold several arrays" in wgx.fails("eval", "1", "-o", "cut.safetensors")
    Image.new("L", (2, 2)).save("p.png")
    Path("p.png").write_bytes(Path("p.png").read_bytes() + b"more")
    assert "would be lost" in wgx.fails("eval", "255 - x", "x=p.png", "-o", "p.png")


@pytest.mark.posix
def test_a_wait_for_a_lock_is_said_and_can_be_ended(wgx):
    folder = os.open(".", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    with wgx.start("eval", "1", "-o", "all.npz:a", stderr=subprocess.PIPE) as process:
        assert b"waiting for another program's lock" in process.stderr.readline()
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
    os.close(folder)
    assert os.listdir() == []


def test_updates_from_several_processes(wgx):
    # More than run at once, so that some start while others write.
    keys = [f"k{number:02}" for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda key: wgx.ok("eval", "arange(100000)", "-o", f"all.npz:{key}"), keys))
    assert sorted(numpy.load("all.npz")) == keys


def test_a_picture_that_is_changed_in_place_keeps_its_profile(wgx):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.new("RGB", (2, 2)).save("p.png", icc_profile=profile)
    wgx.ok("eval", "255 - x", "x=p.png", "-o", "p.png")
    assert Image.open("p.png").info["icc_profile"] == profile
    os.link("p.png", "linked.png")
    wgx.ok("eval", "255 - x", "x=p.png", "-o", "linked.png")
    assert Image.open("linked.png").info["icc_profile"] == profile
    Path("grey.png").write_bytes(Path("p.png").read_bytes())
    wgx.ok("eval", "x[..., 0]", "x=grey.png", "-o", "grey.png")
    assert "icc_profile" not in Image.open("grey.png").info
    wgx.ok("eval", "zeros((2, 2, 3), uint8)", "-o", "p.png")
    assert "icc_profile" not in Image.open("p.png").info


@pytest.mark.posix
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_shards(wgx, encoding):
    def write_index(shard):
        index = {"metadata": {"total_size": 44}, "weight_map": {"a": "one.safetensors", "b": shard}}
        Path("model/model.safetensors.index.json").write_text(json.dumps(index, indent=2), encoding, newline="\r\n")

    os.mkdir("model")
    safetensors.numpy.save_file({"a": A}, "model/one.safetensors")
    safetensors.numpy.save_file({"b": B}, "blob")
    os.symlink("../blob", "model/two.safetensors")
    write_index("two.safetensors")
    loaded = package.load_all("model/model.safetensors.index.json", device="cpu")
    assert {name: x.tolist() for name, x in loaded.items()} == {"a": [0, 1, 2], "b": [0, 1, 2, 3]}
    outside = dict.fromkeys(["../blob", os.path.abspath("blob"), "..\\blob"], "inside")
    wrong = {"three": "its shard 'three': cannot open", "one.safetensors": "lacks the array 'b'"}
    for shard, words in (outside | wrong).items():
        write_index(shard)
        assert words in wgx.fails("eval", "x", "x=model/model.safetensors.index.json:b")


@pytest.mark.posix
@pytest.mark.parametrize(("start", "item"), [(b"{", b'"a":{},'), (b'{"a":[', b"{},"), (b'{"__metadata__":[', b"0,")])
def test_a_huge_header_of_nothing(wgx, start, item):
    header = start + item * (99_000_000 // len(item))
    Path("m.safetensors").write_bytes(struct.pack("<Q", len(header)) + header)
    cap = lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))  # noqa: E731
    assert "its header" in wgx.fails("eval", "x", "x=m.safetensors", preexec_fn=cap)


@pytest.mark.posix
@pytest.mark.parametrize("megabytes", [120, 200, 300, 600])
def test_a_matmul_with_little_address_space(wgx, megabytes):
    cap = lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)  # noqa: E731
    result = wgx.run("eval", "x = ones((512, 512)); max(x @ x)", preexec_fn=cap)
    assert result.stdout.startswith("512") or result.stderr.startswith("wgx: [matmul] the host has no room")
    assert megabytes < 600 or result.returncode == 0
