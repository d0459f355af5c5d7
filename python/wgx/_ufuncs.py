"""The methods of NumPy's ufuncs: reduce, accumulate, reduceat, outer and at."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import DTypeLike

from . import _functions as f
from ._convert import Axes, TensorLike, as_tensor, host_array, to_axes, to_tensors
from ._dtypes import kind_of
from ._errors import ArgumentError, IndexError, ShapeError
from ._outputs import Out, deliver, working_dtype
from ._tensor import Tensor

Ufunc = Callable[..., Tensor]

# Those whose operands may be grouped in any way, and their results for none.
_IDENTITIES: dict[Ufunc, Any] = {
    f.add: 0, f.multiply: 1, f.logical_and: True, f.logical_or: False, f.logical_xor: False, f.bitwise_and: -1,
    f.bitwise_or: 0, f.bitwise_xor: 0, f.hypot: 0, f.logaddexp: float("-inf"),
    f.maximum: None, f.minimum: None, f.fmax: None, f.fmin: None,
}  # fmt: skip
_REDUCTIONS: dict[Ufunc, Ufunc] = {
    f.add: f.sum, f.multiply: f.prod, f.maximum: f.max, f.minimum: f.min, f.fmax: f.nanmax, f.fmin: f.nanmin,
    f.logical_and: f.all, f.logical_or: f.any,
}  # fmt: skip
_SCANS: dict[Ufunc, Ufunc] = {f.add: f.cumsum, f.multiply: f.cumprod, f.maximum: f.cummax, f.minimum: f.cummin}


def _operand(ufunc: Ufunc, array: TensorLike, dtype: DTypeLike | None, out: Out) -> Tensor:
    """In the dtype that it works in."""
    x = as_tensor(array)
    if dtype is None:
        nothing = f.zeros(0, x.dtype if out is None else working_dtype(None, out, x), device=x.device)
        dtype = (f.cumsum(nothing) if ufunc in (f.add, f.multiply) and out is None else ufunc(nothing, nothing)).dtype
    return x.astype(dtype, copy=False)


def _folded(ufunc: Ufunc, rows: Tensor) -> Tensor:
    if ufunc not in _IDENTITIES:
        return functools.reduce(ufunc, rows)
    while len(rows) > 1:
        half = len(rows) // 2
        rows = f.concat([ufunc(rows[:half], rows[half : 2 * half]), rows[2 * half :]])
    return rows[0]


def reduce(
    ufunc: Ufunc,
    array: TensorLike,
    axis: Axes = 0,
    dtype: DTypeLike | None = None,
    out: Out = None,
    keepdims: bool = False,
    initial: Any = None,
) -> Tensor:
    """Applies it along axes, until one value is left."""
    x = _operand(ufunc, array, dtype, out)
    axes = to_axes(range(x.ndim) if axis is None or x.ndim == 0 else axis, x.ndim)
    kept = [size for each, size in enumerate(x.shape) if each not in axes]
    if len(axes) > 1 and ufunc not in _IDENTITIES:
        raise ArgumentError(f"[{ufunc.__name__}.reduce] the order matters, so it takes one axis")
    is_empty = any(x.shape[each] == 0 for each in axes)
    first = _IDENTITIES.get(ufunc) if (is_empty or ufunc is f.hypot) and initial is None else initial
    if is_empty and first is None:
        raise ShapeError(f"[{ufunc.__name__}.reduce] there are no elements; give `initial`")
    start = None if first is None else f.broadcast_to(to_tensors([x, first])[1].astype(x.dtype), kept)
    if is_empty and start is not None:
        result = start.copy()
    elif ufunc in _REDUCTIONS:
        result = f.astype(_REDUCTIONS[ufunc](x, tuple(axes)), x.dtype)
        result = result if start is None else ufunc(start, result)
    else:
        count = math.prod(x.shape[each] for each in axes)
        rows = f.moveaxis(x, tuple(axes), tuple(range(len(axes)))).reshape(count, *kept)
        result = _folded(ufunc, rows if start is None else f.concat([start[None], rows])).copy()
    return deliver("reduce", f.expand_dims(result, tuple(axes)) if keepdims else result[()], out, "unsafe")


def accumulate(
    ufunc: Ufunc, array: TensorLike, axis: int = 0, dtype: DTypeLike | None = None, out: Out = None
) -> Tensor:
    """The result so far, at each place along an axis."""
    x = _operand(ufunc, array, dtype, out)
    if ufunc in _SCANS:
        return deliver("accumulate", _SCANS[ufunc](x, axis).astype(x.dtype, copy=False), out, "unsafe")
    rows = f.moveaxis(x, axis, 0).copy()
    if ufunc in _IDENTITIES:
        for back in _doublings(len(rows)):
            rows = f.concat([rows[:back], ufunc(rows[:-back], rows[back:])])
    elif len(rows) > 0:
        rows = f.stack(list(itertools.accumulate(rows, ufunc)))
    return deliver("accumulate", f.moveaxis(rows, 0, axis), out, "unsafe")


def _doublings(count: int) -> list[int]:
    return [1 << power for power in range(max(count - 1, 0).bit_length())]


def reduceat(
    ufunc: Ufunc, array: TensorLike, indices: TensorLike, axis: int = 0, dtype: DTypeLike | None = None, out: Out = None
) -> Tensor:
    """Reduces from each index to the next, or to the end. Where the next is no larger, it gives the one element."""
    name = f"{ufunc.__name__}.reduceat"
    rows = f.moveaxis(_operand(ufunc, array, dtype, out), axis, 0)
    given = host_array(indices)
    if given.ndim != 1 or (given.size and kind_of(given.dtype) not in "iu"):
        raise ArgumentError(f"[{name}] the indices are a vector of integers")
    starts = given.astype("int64")
    if (outside := starts[(starts < 0) | (starts >= len(rows))]).size:
        raise IndexError(f"[{name}] index {outside[0]} is out of range for an axis of size {len(rows)}")
    lengths = numpy.maximum(numpy.diff(starts, append=len(rows)), 1)
    result = rows[starts]
    if ufunc in _IDENTITIES:
        # Each of `rows` stands for a stretch that doubles, and a length takes those of its bits.
        left, places = lengths - 1, starts + 1
        for step in _doublings(int(lengths.max(initial=0))):
            if step > 1:
                rows = ufunc(rows[: -(step // 2)], rows[step // 2 :])
            now = numpy.flatnonzero(left & step)
            result[now] = ufunc(result[now], rows[places[now]])
            places[now] += step
    else:
        for turn in range(1, lengths.max(initial=0)):
            now = numpy.flatnonzero(lengths > turn)
            result[now] = ufunc(result[now], rows[starts[now] + turn])
    return deliver("reduceat", f.moveaxis(result, 0, axis), out, "unsafe")


def outer(ufunc: Ufunc, a: TensorLike, b: TensorLike, /, **options: Any) -> Tensor:
    """Applies it to each element of a with each of b."""
    x, y = to_tensors([a, b])
    return ufunc(x[(..., *[None] * y.ndim)], y, **options)


def _rank(dtype: Any) -> str:
    return kind_of(dtype).replace("u", "i")


def at(ufunc: Ufunc, a: Tensor, indices: Any, b: TensorLike | None = None, /) -> None:
    """a[indices] = ufunc(a[indices], b), in place, and once for each time that an index occurs."""
    if not isinstance(a, Tensor):
        raise ArgumentError(f"[{ufunc.__name__}.at] it changes a tensor, not {type(a).__name__}")
    if (b is None) != (f.UFUNC_ARITIES[ufunc.__name__] == 1):
        raise ArgumentError(f"[{ufunc.__name__}.at] it takes {'a' if b is None else 'no'} second operand")
    picked = f.arange(a.size, dtype="int32", device=a.device).reshape(a.shape)[indices]
    places, target = picked.reshape(-1), a.flatten()
    given = [] if b is None else [f.broadcast_to(to_tensors([a, b])[1], picked.shape).reshape(-1)]
    dtype = ufunc(target[:0], *(values[:0] for values in given)).dtype
    # Otherwise each step's result is cast, and they cannot be joined first.
    keeps_kind = _rank(dtype) == _rank(a.dtype)
    if ufunc in (f.add, f.subtract) and keeps_kind and a.dtype != bool:
        values = given[0].astype(a.dtype)
        target = f.scatter_add(target, places, values if ufunc is f.add else -values)
    elif places.size > 0:
        order = f.argsort(places)
        places, given = places[order], [values[order] for values in given]
        if ufunc in _IDENTITIES and keeps_kind:
            # The last of each run of one place has them all, and the last write stays.
            values = given[0].astype(dtype)
            for back in _doublings(places.size):
                joined = f.where(places[back:] == places[:-back], ufunc(values[:-back], values[back:]), values[back:])
                values = f.concat([values[:back], joined])
            target[places] = ufunc(target[places], values).astype(a.dtype)
        else:
            turns = f.arange(places.size, device=a.device) - f.searchsorted(places, places)
            for turn in range(int(turns.max()) + 1):
                now = f.flatnonzero(turns == turn)
                target[places[now]] = ufunc(target[places[now]], *(each[now] for each in given)).astype(a.dtype)
    a[...] = target.reshape(a.shape)


for _name, _arity in f.UFUNC_ARITIES.items():
    for _method in () if _name == "matmul" else (reduce, accumulate, reduceat, outer, at) if _arity == 2 else (at,):
        setattr(getattr(f, _name), _method.__name__, functools.partial(_method, getattr(f, _name)))
