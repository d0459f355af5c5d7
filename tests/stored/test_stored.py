"""What a release wrote opens whole. Each folder here holds the files of one, and is named for its commit.

NAME.npy, NAME.BACKEND.pickle and the key NAME of all.npz and all.safetensors are one array. NumPy's reading of the .npy
is the reference.
"""

import json
import pickle
from pathlib import Path

import numpy
import pytest

import wgx

FIRST = Path(__file__).parent / "c408468"
NAMES = "bool empty float16 float32 int32 scalar uint32 uint8".split()


def check(tensor, name):
    expected = numpy.load(FIRST / f"{name}.npy")
    assert (tensor.dtype, tensor.shape, tensor.tobytes()) == (expected.dtype, expected.shape, expected.tobytes())


@pytest.mark.parametrize("device", ["cpu", "gpu"])
@pytest.mark.parametrize("name", NAMES)
def test_arrays(name, device):
    check(wgx.load(FIRST / f"{name}.npy", device=device), name)
    for archive in "all.npz", "all.safetensors":
        everything = wgx.load_all(FIRST / archive, device=device)
        assert sorted(everything) == NAMES
        check(everything[name], name)


@pytest.mark.parametrize("stem", [*(f"{name}.cpu" for name in NAMES), "float32.webgpu"])
def test_pickles(stem):
    name, backend = stem.split(".")
    tensor = pickle.loads((FIRST / f"{stem}.pickle").read_bytes())
    check(tensor, name)
    assert tensor.device.info["backend"] == backend


def test_a_picture():
    check(wgx.load(FIRST / "uint8.png").reshape(numpy.load(FIRST / "uint8.npy").shape), "uint8")


def test_a_seed_gives_the_numbers_that_it_gave():
    stored = numpy.load(FIRST / "random.npz")
    assert wgx.uniform(8, seed=42, device="cpu").tobytes() == stored["uniform"].tobytes()
    numpy.testing.assert_array_max_ulp(wgx.normal(8, seed=42, device="cpu").numpy(), stored["normal"], 2)


def test_the_tuning_cache(tmp_path):
    """Its entry is moved to this adapter."""
    document = json.loads((FIRST / "tuning-1.json").read_text())
    [settings] = document["devices"].values()
    info = wgx.Device("gpu").info
    document["devices"] = {" | ".join([info["name"], info["api"], info["driver"]]): settings}
    (tmp_path / "tuning-1.json").write_text(json.dumps(document))
    # With a default that no device allows, only the stored size can run.
    device = wgx.Device("gpu", cache_dir=tmp_path, workgroup_size=1 << 20)
    wgx.define("stored_twice", wgx.Declaration(inputs=["a"], body="result[i] = a[i] * 2;"))
    assert wgx.run("stored_twice", a=wgx.ones(3, device=device)).tolist() == [2, 2, 2]
    with pytest.raises(wgx.LimitError):
        wgx.run("stored_twice", a=wgx.ones(3, device=wgx.Device("gpu", cache_dir="", workgroup_size=1 << 20)))
