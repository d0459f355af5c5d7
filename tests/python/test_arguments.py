"""NumPy's arguments, in NumPy's order, through wgx's functions and through NumPy's own."""

import math
import pickle

import numpy
import pytest
from numpy.testing import assert_allclose

import wgx

pytestmark = pytest.mark.usefixtures("device")

CALLS = [
    lambda xp, x, out: xp.add(x, 1, out),
    lambda xp, x, out: xp.sqrt(x[0], out=(out,), where=x > 2),
    lambda xp, x, out: xp.multiply(x, 2.5, out=out.T[::-1].T, dtype="float32"),
    lambda xp, x, out: xp.divide(x, x, out=out, where=x != 0),
    lambda xp, x, out: xp.matmul(x, x.T, out=out[:, :2]),
    lambda xp, x, out: xp.add(x, 300, dtype="int16", casting="unsafe"),
    lambda xp, x, out: xp.sum(x, 0, "int8"),
    lambda xp, x, out: xp.sum(x, 1, None, out[:, :1], True, 10, x > 1),
    lambda xp, x, out: x.prod(where=x > 0, initial=2),
    lambda xp, x, out: xp.max(x, 1, out[:, 0], initial=4),
    lambda xp, x, out: xp.min(x, 0, where=x > 3, initial=9),
    lambda xp, x, out: xp.max(x[:0], 0, initial=-1),
    lambda xp, x, out: xp.mean(x, 1, where=[True, False, True]),
    lambda xp, x, out: xp.std(x, 1, None, None, 1, True),
    lambda xp, x, out: xp.var(x, where=x != 1, ddof=1),
    lambda xp, x, out: xp.all(x, 1, where=x < 9),
    lambda xp, x, out: xp.argmax(x, 0, keepdims=True),
    lambda xp, x, out: xp.cumsum(x, 1, None, out),
    lambda xp, x, out: xp.sort(-x, 0, "stable"),
    lambda xp, x, out: xp.clip(x, a_min=1, a_max=3, out=out),
    lambda xp, x, out: xp.concatenate([x[:1], x[1:]], 0, out),
    lambda xp, x, out: xp.round(x / 7, 2, out),
    lambda xp, x, out: xp.reciprocal(x + 1),
    lambda xp, x, out: xp.rint(x),
    lambda xp, x, out: xp.copyto(out, x, where=x > 2) or out,
    lambda xp, x, out: xp.histogram(x)[0],
    lambda xp, x, out: xp.where(x > 2, x, 0.5),
]


@pytest.mark.parametrize("module", [wgx, numpy])
@pytest.mark.parametrize("number", range(len(CALLS)))
def test_calls(number, module):
    x, out = numpy.arange(6).reshape(2, 3), numpy.full((2, 3), -1.0)
    ours = wgx.asarray(x), wgx.asarray(out)
    actual, expected = CALLS[number](module, *ours), CALLS[number](numpy, x, out)
    assert isinstance(actual, wgx.Tensor)
    assert_allclose(actual.numpy(), expected, 1e-15, strict=True)
    assert_allclose(ours[1].numpy(), out, 1e-15)


def test_what_cannot_go_into_out_is_refused():
    whole = wgx.arange(3)
    with pytest.raises(TypeError, match="cannot cast float64 to int64"):
        wgx.sin(whole, out=whole)
    with pytest.raises(ValueError, match="shape"):
        wgx.sum(whole, out=whole)
    with pytest.raises(OverflowError, match="nan"):
        whole[0] = float("nan")
    assert whole.tolist() == [0, 1, 2]


def test_what_wgx_lacks_runs_in_numpy_and_cannot_write():
    x = wgx.asarray([[4.0, 1], [2, 3]])
    assert (numpy.ldexp(x, 1).tolist(), numpy.diagflat(x)[3, 3]) == ([[8, 2], [4, 6]], 3)
    assert numpy.quantile(x, 0.5, method="hazen") == 2.5
    for write in [
        lambda: numpy.fill_diagonal(x, 0, wrap=True),
        lambda: numpy.place(x, numpy.eye(2), 0),
        lambda: numpy.ldexp.at(x, 0, 1),
        lambda: numpy.ldexp(x, 3, out=x),
    ]:
        with pytest.raises(wgx.ArgumentError, match="copy"):
            write()
    assert x.tolist() == [[4, 1], [2, 3]]


def test_a_ufunc_is_known_by_its_identity():
    def relu(x):
        return x + 100

    ufunc = numpy.frompyfunc(relu, 1, 1)

    class Namesake:
        """As numba makes them."""

        __name__, __call__ = "relu", ufunc.__call__

    assert wgx.asarray([-1]).__array_ufunc__(Namesake(), "__call__", wgx.asarray([-1])).tolist() == [99]


def test_compute_gives_back_what_it_was_given():
    x, y = wgx.ones(2), wgx.ones(3)
    pair = [x, y]
    assert wgx.compute(x) is x and wgx.compute(pair) is pair and wgx.compute(x, y)[1] is y


def test_arguments_that_wgx_lacks_run_in_numpy():
    a = numpy.arange(6.0).reshape(2, 3)
    for call in [
        lambda x: numpy.histogram(x, [0, 2, 5])[0],
        lambda x: numpy.histogram(x, "auto")[0],
        lambda x: numpy.pad(x, 1, "symmetric"),
        lambda x: numpy.ravel(x, "F"),
        lambda x: numpy.dot(x[None], x.T[None]),
    ]:
        assert call(wgx.asarray(a)).tolist() == call(a).tolist()


def test_scalars_act_as_numpys():
    total = wgx.arange(3).sum()
    assert ([1, 2] * total, total * (0,), math.trunc(total / 2)) == ([1, 2] * 3, (0, 0, 0), 1)
    first = second = pickle.loads(pickle.dumps(total))
    second += 1
    assert (first, second) == (3, 4)
    assert (bytes(wgx.asarray([1, 2], "<i2")), wgx.result_type("u1", 300)) == (b"\1\0\2\0", "u1")


@pytest.mark.parametrize(
    "name", ["expand_dims", "sum", "argmax", "cumsum", "sort", "squeeze", "flip", "concatenate", "median", "stack"]
)
def test_an_axis_out_of_range_is_numpys_error(name):
    for module in numpy, wgx:
        with pytest.raises(numpy.exceptions.AxisError, match="axis 5 is out of"):
            getattr(module, name)(module.ones((2, 3)), axis=5)
