"""Functions beside NumPy's, over dtypes, shapes, views and special values, on each kind of device."""

import math

import numpy
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import wgx

pytestmark = [pytest.mark.usefixtures("any_device"), pytest.mark.filterwarnings("ignore::RuntimeWarning")]

INTEGERS = [numpy.dtype(f"{kind}{size}") for kind in "ui" for size in (1, 2, 4, 8)]
FLOATS = [numpy.dtype(name) for name in ("f2", "f4", "f8")]
NUMBERS = INTEGERS + FLOATS
DTYPES = [numpy.dtype(bool), *NUMBERS]
ALL = [*DTYPES, numpy.dtype("c8"), numpy.dtype("c16")]
SHAPES = hnp.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=5)
FULL_SHAPES = hnp.array_shapes(min_dims=1, max_dims=3, min_side=1, max_side=5)


def elements(dtype, small):
    if dtype.kind == "c":
        return st.builds(complex, st.integers(-3, 3), st.integers(-3, 3))
    if dtype.kind != "f":
        return st.integers(0, 1 if dtype.kind == "b" else 3) if small else hnp.from_dtype(dtype)
    special = st.sampled_from([0.0, -0.0, 1.0, -1.0, 0.5, 2.5, math.inf, -math.inf, math.nan])
    if small:
        return st.integers(-12, 12).map(lambda n: n / 4) | special
    return hnp.from_dtype(dtype, allow_subnormal=False) | special


@st.composite
def pairs(draw, dtypes=DTYPES, shapes=SHAPES, small=False):
    """An array, and the same as a tensor that is a view with other strides."""
    dtype = draw(st.sampled_from(dtypes))
    array = draw(hnp.arrays(dtype, shapes, elements=elements(dtype, small), fill=st.nothing()))
    order = draw(st.permutations(range(array.ndim)))
    steps = tuple(slice(None, None, draw(st.sampled_from([1, -1, 2]))) for _ in order)
    stored = numpy.zeros(
        [size * abs(step.step) for size, step in zip(array.transpose(order).shape, steps, strict=True)], dtype
    )
    stored[steps] = array.transpose(order)
    return array, wgx.asarray(stored)[steps].transpose(numpy.argsort(order))


def check(actual, expected, dtype=None, ulps=0, signs=False):
    expected = numpy.asarray(expected)
    expected = expected.astype(dtype or expected.dtype)
    actual = numpy.asarray(actual)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind not in "fc":
        return numpy.testing.assert_array_equal(actual, expected)
    limits, wide = numpy.finfo(expected.dtype), numpy.promote_types(expected.dtype, "f8")
    numpy.testing.assert_allclose(
        actual.astype(wide), expected.astype(wide), ulps * float(limits.eps), float(limits.tiny)
    )
    if signs:
        zeros = (expected == 0) & (actual == 0)
        numpy.testing.assert_array_equal(numpy.signbit(actual[zeros]), numpy.signbit(expected[zeros]))


def as_float(dtype):
    return dtype if dtype.kind == "f" else numpy.promote_types(dtype, "f4")


MATH = "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan"
MATH += " sinh cosh tanh asinh acosh atanh"


@pytest.mark.parametrize("name", MATH.split())
@given(pairs())
def test_math(name, pair):
    array, tensor = pair
    dtype = as_float(array.dtype)
    check(getattr(wgx, name)(tensor), getattr(numpy, name)(array.astype(dtype).astype("f8")), dtype, 6, signs=True)


@pytest.mark.parametrize(
    "name", "abs negative sign floor ceil round trunc square isnan isinf isfinite logical_not".split()
)
@given(pairs(NUMBERS))
def test_exact_functions(name, pair):
    expected = getattr(numpy, name)(pair[0])
    check(
        getattr(wgx, name)(pair[1]), expected, bool if expected.dtype == bool else pair[0].dtype, signs=name != "sign"
    )


@st.composite
def two_pairs(draw, dtypes):
    shapes = draw(hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=3, min_side=0, max_side=4)).input_shapes
    (a, x), (b, y) = (draw(pairs(dtypes, shape)) for shape in shapes)
    return a, b, x, y


EXACT = "add subtract multiply minimum maximum remainder equal not_equal less less_equal greater greater_equal"


@pytest.mark.parametrize("name", EXACT.split())
@given(two_pairs(NUMBERS))
def test_exact_operators(name, values):
    a, b, x, y = values
    check(getattr(wgx, name)(x, y), getattr(numpy, name)(a, b), signs=name not in ("minimum", "maximum"))


@pytest.mark.parametrize("name", "divide atan2 hypot pow".split())
@given(two_pairs(FLOATS))
def test_inexact_operators(name, values):
    a, b, x, y = values
    # With an exponent that is one number, NumPy takes short cuts that differ from IEEE 754's pow.
    wide = [numpy.stack([each, each]).astype("f8") for each in numpy.broadcast_arrays(a, b)]
    check(getattr(wgx, name)(x, y), getattr(numpy, name)(*wide)[0], numpy.result_type(a, b), 16)


@pytest.mark.parametrize("name", "bitwise_and bitwise_or bitwise_xor left_shift right_shift floor_divide".split())
@given(two_pairs(INTEGERS))
def test_integer_operators(name, values):
    a, b, x, y = values
    assume(numpy.result_type(a, b).kind != "f")
    check(getattr(wgx, name)(x, y), getattr(numpy, name)(a, b))


@given(pairs(), st.sampled_from(DTYPES))
def test_casts(pair, dtype):
    array = pair[0]
    if array.dtype.kind == "f" and dtype.kind in "iu":
        ends = numpy.iinfo(dtype)
        whole = [int(min(max(x, ends.min), ends.max)) if x == x else 0 for x in array.ravel().tolist()]
        array = numpy.array(whole, dtype).reshape(array.shape)
    check(pair[1].astype(dtype), array.astype(dtype))


@pytest.mark.parametrize("name", "sum prod min max mean var std any all count_nonzero argmin argmax".split())
@given(pairs(ALL, small=True), st.booleans(), st.data())
def test_reductions(name, pair, keepdims, data):
    array, tensor = pair
    one = st.integers(-array.ndim, array.ndim - 1) if array.ndim else st.none()
    axis = data.draw(st.none() | one | (st.nothing() if name.startswith("arg") else hnp.valid_tuple_axes(array.ndim)))
    is_float = array.dtype.kind == "f"
    try:
        expected = getattr(numpy, name)(array.astype("f8") if is_float else array, axis=axis, keepdims=keepdims)
    except ValueError:
        with pytest.raises(ValueError, match="no elements"):
            getattr(wgx, name)(tensor, axis=axis, keepdims=keepdims)
        return
    dtype = array.dtype if is_float and numpy.asarray(expected).dtype.kind == "f" else None
    check(
        getattr(wgx, name)(tensor, axis=axis, keepdims=keepdims),
        expected,
        dtype,
        32 if name in ("var", "std", "prod") else 2,
    )


@given(pairs(ALL, st.integers(0, 9), small=True), pairs(ALL, small=True), st.sampled_from(["left", "right"]))
def test_searchsorted(row, values, side):
    expected = numpy.searchsorted(numpy.sort(row[0]), values[0], side)
    check(wgx.sort(row[1]).searchsorted(values[1], side), expected)
    check(wgx.searchsorted(row[1], values[1], side=side, sorter=wgx.argsort(row[1])), expected)


@given(pairs(ALL, FULL_SHAPES, small=True), st.data())
def test_along_an_axis(pair, data):
    array, tensor = pair
    axis = data.draw(st.integers(-array.ndim, array.ndim - 1))
    order = numpy.argsort(array, axis, kind="stable")
    check(wgx.argsort(tensor, axis=axis), order)
    check(wgx.sort(tensor, axis=axis), numpy.take_along_axis(array, order, axis))
    check(wgx.take_along_axis(tensor, order, axis), numpy.take_along_axis(array, order, axis))
    check(tensor.cumsum(axis), array.cumsum(axis))
    check(tensor.cumprod(axis), array.cumprod(axis), ulps=4)
    check(wgx.cummax(tensor, axis), numpy.maximum.accumulate(array, axis))
    check(wgx.roll(tensor, 7, axis), numpy.roll(array, 7, axis))
    check(wgx.concatenate([tensor, array], axis), numpy.concatenate([array, array], axis))
    check(wgx.moveaxis(tensor, axis, 0), numpy.moveaxis(array, axis, 0))
    mode = data.draw(st.sampled_from(["constant", "edge", "reflect", "wrap"]))
    check(wgx.pad(tensor, (1, 2), mode), numpy.pad(array, (1, 2), mode))


@given(st.data())
def test_matmul(data):
    shapes = data.draw(
        hnp.mutually_broadcastable_shapes(signature=numpy.matmul.signature, max_dims=2, min_side=0, max_side=4)
    )
    dtype = data.draw(st.sampled_from(ALL))
    (a, x), (b, y) = (data.draw(pairs([dtype], shape, small=True)) for shape in shapes.input_shapes)
    check(x @ y, a @ b)


@st.composite
def indices(draw, shape):
    """Any mix of integers, slices, None, an ellipsis, arrays and a mask."""
    if draw(st.booleans()):
        return draw(hnp.basic_indices(shape, allow_newaxis=True))
    entries = []
    for size in shape:
        position = st.integers(-size, size - 1)
        arrays = hnp.arrays("int64", st.sampled_from([(1,), (3,), (2, 1)]), elements=position)
        entries += [None] * draw(st.integers(0, 1))
        entries.append(
            draw(position | st.slices(size) | arrays | arrays.map(numpy.ndarray.tolist) | hnp.arrays(bool, size))
        )
    if draw(st.booleans()):
        return draw(hnp.arrays(bool, shape[: draw(st.integers(1, len(shape)))]))
    return tuple(Ellipsis if i == 0 and isinstance(entry, slice) else entry for i, entry in enumerate(entries))


@given(pairs(ALL, FULL_SHAPES), st.data())
def test_indexing_and_assignment(pair, data):
    array, tensor = pair
    index = data.draw(indices(array.shape))
    try:
        expected = array[index]
    except IndexError:
        assume(False)
    check(tensor[index], expected)
    values, new = data.draw(pairs([array.dtype], st.sampled_from([(), expected.shape, expected.shape[-1:]])))
    before = tensor.copy()
    tensor[index] = new
    check(before, array)
    array[index] = values
    check(tensor, array)


@given(pairs(NUMBERS, small=True), st.integers(1, 9))
def test_counting(pair, bins):
    array, tensor = pair
    check(wgx.histogram(tensor, bins, (-2, 2))[0], numpy.histogram(array.astype("f4"), bins, (-2, 2))[0])
    check(
        wgx.bincount((tensor > 0).ravel().astype(int), minlength=bins),
        numpy.bincount((array > 0).ravel(), minlength=bins),
    )
    for actual, expected in zip(wgx.nonzero(tensor[None]), numpy.nonzero(array[None]), strict=True):
        check(actual, expected)
