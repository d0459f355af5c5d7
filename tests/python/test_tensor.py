"""How a tensor fits in with Python and NumPy."""

import copy
import inspect
import io
import pickle
import threading

import numpy
import pytest
from numpy.testing import assert_array_equal
from scipy import ndimage

import wgx

pytestmark = pytest.mark.usefixtures("device")


def test_input_of_any_layout():
    base = numpy.arange(24).reshape(2, 3, 4)
    unaligned = numpy.frombuffer(b"." + base.astype("f4").tobytes(), "f4", offset=1)
    for array in [
        base.T,
        base[::-1, ::2],
        base.astype(">i2"),
        numpy.broadcast_to(base, (2, 2, 3, 4)),
        unaligned,
        base[:0],
    ]:
        assert_array_equal(numpy.asarray(wgx.asarray(array)), array)
    for value, dtype in [
        (True, "bool"),
        (1, "int64"),
        ([1, 2.5], "float64"),
        (numpy.uint8(3), "uint8"),
        (range(3), "int64"),
    ]:
        assert wgx.array(value).dtype == dtype
    assert wgx.asarray([wgx.ones(2), [2, 3]]).tolist() == [[1, 1], [2, 3]]
    snapshot = wgx.asarray(base)
    base += 1
    assert snapshot[0, 0, 0] == 0


@pytest.mark.parametrize(
    ("call", "built_in", "words"),
    [
        (lambda: wgx.asarray([1 << 64]), TypeError, "object"),
        (lambda: wgx.asarray([300], wgx.uint8), TypeError, "300"),
        (lambda: wgx.floor([1j]), TypeError, "complex"),
        (lambda: wgx.asarray([[1], [1, 2]]), ValueError, "inhomogeneous"),
        (lambda: wgx.asarray(numpy.ma.masked_less([1, 2], 2)), ValueError, "mask"),
        (lambda: wgx.zeros(2, "M8[s]"), TypeError, "datetime64"),
        (lambda: wgx.ones(2) + wgx.ones(3), ValueError, r"\(2,\) and \(3,\)"),
        (lambda: wgx.ones(2)[2], IndexError, "out of range"),
        (lambda: wgx.ones(2)[[5]].tolist(), IndexError, "5"),
        (lambda: wgx.ones(2).sum(axis="x"), TypeError, "integer"),
        (lambda: wgx.sin(object()), TypeError, "not an array"),
        (lambda: bool(wgx.ones(2)), ValueError, "any"),
        (lambda: wgx.zeros([2] * 9), ValueError, "limit"),
        (lambda: wgx.load("none.npy"), OSError, "none.npy"),
    ],
)
def test_errors_are_the_usual_ones_too(call, built_in, words):
    with pytest.raises(built_in, match=words) as caught:
        call()
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), wgx.Error)


def test_python_protocols():
    x = wgx.arange(6).reshape(2, 3)
    assert (len(x), [row.tolist() for row in x], 5 in x) == (2, [[0, 1, 2], [3, 4, 5]], True)
    assert (float(x.mean()), int(x.max()), "abcdef"[x[1, 0]], f"{x.mean():.2f}") == (2.5, 5, "d", "2.50")
    assert repr(x) == f"Tensor([[0 1 2]\n        [3 4 5]], shape=(2, 3), dtype=int64, device='{x.device}')"
    assert ((x[0] == None).tolist(), (x != "text").all()) == ([False] * 3, True)  # noqa: E711
    assert wgx.zeros((x[0, 2], numpy.int64(1)))[: x[0, 1]].shape == (1, 1)
    assert "axis" in inspect.signature(wgx.softmax).parameters
    assert all(getattr(wgx, name).__doc__ for name in wgx.__all__ if inspect.isfunction(getattr(wgx, name)))


@pytest.mark.filterwarnings("error")
def test_writes_reach_views_and_not_copies():
    x = wgx.asarray([1, 2, 3])
    alias, view, copied = x, x[1:], copy.deepcopy(x)
    x **= 2
    x[x > 1] += 10
    x.sort()
    x[0] = 7
    assert (alias.tolist(), view.tolist(), copied.tolist()) == ([7, 14, 19], [14, 19], [1, 2, 3])
    with pytest.raises(IndexError):
        x[[0, 9]] = 0
    with pytest.raises(TypeError):
        x /= 2
    assert x.tolist() == [7, 14, 19]
    first = total = x.sum()
    total /= 2
    assert (float(first), float(total)) == (40, 20)


def test_threads_may_share_a_tensor_that_they_change():
    x = wgx.zeros(100, int)

    def work():
        for _ in range(200):
            x.__iadd__(1)
            assert x.shape == (100,)

    threads = [threading.Thread(target=work) for _ in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert x.tolist() == [800] * 100


def test_beside_numpy(device):
    x, a = wgx.asarray([200, 100], "uint8"), numpy.array([1.0, 2.0])
    for result in a + x, x + a, numpy.add(a, x), [1.0, 2.0] + x:
        assert (result.device, result.tolist()) == (device, [201, 102])
    assert ((x * 2).tolist(), (x * numpy.int32(2)).tolist()) == ([144, 200], [400, 200])
    assert (numpy.sum(x), numpy.max(x), numpy.argmin(x), numpy.median(x)) == (300, 200, 1, 150)
    same = a
    a += x
    assert same.tolist() == [201, 102]
    assert float(x.sum() / (x > 0).sum()) == 150
    for name in "vstack", "hstack":
        assert_array_equal(getattr(wgx, name)([x, [1, 2]]), getattr(numpy, name)([[200, 100], [1, 2]]))
    assert wgx.outer([1, 2], [3, 4]).tolist() == [[3, 4], [6, 8]]
    numpy.add.at(x, [0, 0], 1)
    assert x.tolist() == [202, 100]


def test_dlpack():
    class Foreign:
        array = numpy.arange(6, dtype="f4").reshape(2, 3).T
        __dlpack__, __dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    for x in wgx.from_dlpack(Foreign()), wgx.asarray(Foreign()):
        assert_array_equal(numpy.from_dlpack(x), Foreign.array, strict=True)
    with pytest.raises(BufferError):
        x.__dlpack__(copy=False)


# Made by the first release, with protocol 4. Every later one must read it.
STORED = (
    "80049539000000000000008c03776778948c095f756e7069636b6c65949394284b018c07666c6f61743136944b"
    "024b0186944304003e00c0948c0363707594749452942e"
)


def test_pickles(device):
    for dtype in "bool uint8 int32 uint32 float16 float32".split():
        x = wgx.arange(6).astype(dtype).reshape(2, 3).T
        back = pickle.loads(pickle.dumps(x))
        assert back.device == device
        assert_array_equal(back.numpy(), x.numpy(), strict=True)
    assert pickle.loads(pickle.dumps(wgx.tanh)) is wgx.tanh
    assert_array_equal(pickle.loads(bytes.fromhex(STORED)).numpy(), numpy.array([[1.5], [-2]], "f2"), strict=True)


def test_the_array_api(device):
    x = wgx.asarray([[3, 1], [2, 4]])
    xp = x.__array_namespace__()
    assert xp.cumulative_sum(x, axis=1, include_initial=True).tolist() == [[0, 3, 4], [0, 2, 6]]
    assert xp.sum(x, axis=0, dtype=xp.float32, keepdims=True).dtype == xp.float32
    assert xp.sort(x.mT, axis=0, descending=True, stable=True).tolist() == [[3, 4], [1, 2]]
    assert xp.result_type(x, xp.uint8, 1.0) == xp.float64
    assert xp.linspace(0, 1, num=3, dtype=xp.float16, device=x.device, endpoint=True).tolist() == [0, 0.5, 1]
    assert xp.zeros_like(x, device="cpu").device == "cpu"
    assert xp.__array_namespace_info__().default_device() == device


def test_formulas_map_and_files(tmp_path):
    assert wgx.eval("x @ w + k", x=[[1, 2]], w=numpy.eye(2), k=1).tolist() == [[2, 3]]
    assert [int(x) for x in wgx.eval("min(x), max(x)", x=[4, 9])] == [4, 9]
    assert wgx.map(lambda a, b: wgx.where(a > b, a, -b), [1, 5], 3).tolist() == [-3, 5]
    assert wgx.map("x + i", [10, 10]).tolist() == [10, 11]
    with pytest.raises(ZeroDivisionError):
        wgx.map(lambda a: 1 / 0, [1])
    wgx.save(tmp_path / "a.npz", {"x": [1, 2], "y": wgx.ones(1)})
    assert (numpy.load(tmp_path / "a.npz")["x"].tolist(), wgx.load(tmp_path / "a.npz", "y").tolist()) == ([1, 2], [1])


def test_files_have_numpys_names_and_forms(tmp_path):
    numpy.savez(tmp_path / "two", x=[1, 2], y=3)
    with wgx.load(tmp_path / "two.npz") as stored:
        assert (stored.files, stored["x"].tolist()) == (["x", "y"], [1, 2])
    wgx.savez(tmp_path / "one", w=[[1, 2], [3, 4]])
    assert list(wgx.load(tmp_path / "one.npz", mmap_mode="r", allow_pickle=True)) == ["w"]
    with pytest.raises(wgx.ArgumentError, match="a tensor is a copy"):
        wgx.load(tmp_path / "one.npz", mmap_mode="r+")
    wgx.savez(tmp_path / "plain", a=[1], allow_pickle=False)
    assert wgx.load(tmp_path / "plain.npz").files == ["a"]
    wgx.save(tmp_path / "rate_0.5", [2])
    assert numpy.load(tmp_path / "rate_0.5.npy").tolist() == [2]
    wgx.save(tmp_path / "bare", [3])
    assert numpy.load(tmp_path / "bare.npy").tolist() == [3]
    with pytest.raises(wgx.ArgumentError, match="takes a path, not BytesIO"):
        wgx.save(io.BytesIO(), [3])


def test_what_would_be_ignored_is_refused():
    x = wgx.arange(4.0)
    assert ndimage.maximum_filter(x, 3).tolist() == [1, 2, 3, 3]
    with pytest.raises(ValueError, match="read-only"):
        ndimage.maximum_filter(x, 3, output=x)
    for transform in (ndimage.distance_transform_edt, ndimage.distance_transform_cdt, ndimage.distance_transform_bf):
        assert transform(x).tolist() == [0, 1, 2, 3]
        for output in ("distances", "indices"):
            with pytest.raises(wgx.ArgumentError, match="writes only to NumPy's arrays"):
                transform(x, return_indices=True, **{output: wgx.zeros(4)})
    with pytest.raises(wgx.ArgumentError, match="cannot trap"):
        wgx.errstate(divide="raise")
    with wgx.errstate(divide="ignore"):
        assert numpy.geterr()["divide"] == "ignore"


def test_compute_takes_lists_and_refuses_what_is_no_array():
    x = wgx.asarray([1.0, 2.0])
    pending = [x + 1, x + 2]
    wgx.compute(pending)
    before = wgx.stats()["dispatches"]
    assert [y.tolist() for y in pending] == [[2, 3], [3, 4]]
    assert wgx.stats()["dispatches"] == before
    for bad in ("a", None):
        with pytest.raises(wgx.Error):
            wgx.compute(bad)


def test_a_dtype_in_the_place_of_an_axis_is_named():
    with pytest.raises(wgx.ArgumentError, match=r"axis must be an integer.*float32"):
        wgx.ones(3).sum(numpy.float32)


def test_ddof_counts_where_there_is_no_correction():
    assert float(wgx.var([1.0, 3.0], correction=None, ddof=1)) == 2


def test_the_sign_of_a_zero_and_a_square_do_not_depend_on_the_neighbours(device):
    zeros = numpy.zeros(3000, "f4")
    zeros[2000] = -0.0
    assert numpy.signbit([wgx.min(zeros).item(), wgx.max(-zeros).item()]).tolist() == [True, False]
    powers = [wgx.pow(numpy.full(2, 4097, "f4"), numpy.array([2, other], "f4"))[0].item() for other in (2, 3)]
    assert powers[0] == powers[1]


def test_many_tensors_can_be_joined():
    assert wgx.stack([wgx.asarray(1, device="cpu")] * 70000).sum() == 70000


def test_a_real_power_of_two_that_overflows_stays_real(device):
    """As in C. NumPy's answer depends on the platform."""
    assert wgx.exp2([2000 + 0j]).tolist() == [complex("inf")]
