"""NumPy's forms of the functions that rearrange elements."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable
from typing import Any, SupportsIndex

import numpy

from . import _functions as f
from . import _native
from ._convert import (
    ShapeLike,
    TensorLike,
    as_assigned,
    as_tensor,
    device_among,
    to_axes,
    to_sizes,
    to_tensor,
    to_tensors,
)
from ._dtypes import number_of, require_cast
from ._errors import ArgumentError, ShapeError
from ._flat import cycled
from ._tensor import Tensor

__all__ = [
    "apply_along_axis", "array_split", "atleast_1d", "atleast_2d", "atleast_3d", "block", "choose", "compress",
    "delete", "diag", "dsplit", "extract", "fill_diagonal", "fliplr", "flipud", "hsplit", "insert", "pad", "put",
    "put_along_axis", "putmask", "repeat", "resize", "split", "vsplit",
]  # fmt: skip


def _of_each(function: Callable[[TensorLike], Tensor], least: int) -> Callable[..., Any]:
    def of_each(*arrays: TensorLike) -> Any:
        results = [x if x.ndim >= least else function(x) for x in to_tensors(arrays)]
        return results[0] if len(results) == 1 else tuple(results)

    of_each.__name__ = of_each.__qualname__ = function.__name__
    of_each.__doc__ = f"Each with at least {least} dimensions."
    return of_each


atleast_1d, atleast_2d, atleast_3d = _of_each(f.atleast_1d, 1), _of_each(f.atleast_2d, 2), _of_each(f.atleast_3d, 3)


def _whole(parts: Any) -> int:
    if parts != int(parts):
        raise ArgumentError(f"[split] there cannot be {parts} parts")
    return int(parts)


def _views(cut: Callable[..., tuple[Tensor, ...]], x: TensorLike, how: Any, axis: int) -> list[Tensor]:
    x = as_tensor(x)
    (axis,) = to_axes(axis, x.ndim)
    if hasattr(how, "__len__") and getattr(how, "ndim", 1) > 0:
        ends = [*to_sizes(how.tolist() if hasattr(how, "tolist") else how), None]
    else:
        ends = list(itertools.accumulate(part.size for part in cut(f.zeros(x.shape[axis]), _whole(how))))
    return [x[(*[slice(None)] * axis, slice(start, end))] for start, end in itertools.pairwise([0, *ends])]


def split(ary: TensorLike, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    """Views of that many equal parts, or of those between the indices."""
    return _views(f.split, ary, indices_or_sections, axis)


def array_split(ary: TensorLike, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    """As split, but the parts may differ by one."""
    return _views(f.array_split, ary, indices_or_sections, axis)


def hsplit(ary: TensorLike, indices_or_sections: Any) -> list[Tensor]:
    """split along the second axis, or a vector's only one."""
    return split(ary := as_tensor(ary), indices_or_sections, int(ary.ndim > 1))


def vsplit(ary: TensorLike, indices_or_sections: Any) -> list[Tensor]:
    """split along the first axis of two or more."""
    to_axes(1, (ary := as_tensor(ary)).ndim)
    return split(ary, indices_or_sections)


def dsplit(ary: TensorLike, indices_or_sections: Any) -> list[Tensor]:
    """split along the third axis."""
    return split(ary, indices_or_sections, 2)


def fliplr(m: TensorLike) -> Tensor:
    """A view with the columns reversed."""
    return f.flip(m, 1)


def flipud(m: TensorLike) -> Tensor:
    """A view with the rows reversed."""
    return f.flip(m, 0)


def diag(v: TensorLike, k: SupportsIndex = 0) -> Tensor:
    """A matrix with that diagonal, or a read-only view of a matrix's diagonal."""
    v = as_tensor(v)
    return f.diagonal(v, k) if v.ndim == 2 else f.diag(v, k)


def block(arrays: Any) -> Tensor:
    """Nested lists of blocks, joined: the innermost along the last axis."""

    def depth(items: Any) -> int:
        return 1 + depth(items[0]) if isinstance(items, list) and items else 0

    def join(items: Any, levels: int) -> Tensor:
        if isinstance(items, list) != (levels > 0):
            raise ArgumentError("[block] the lists must all be nested equally deep, and none be empty")
        parts = [join(item, levels - 1) for item in items] if levels else [as_tensor(items)]
        rank = max(depth(arrays), *(part.ndim for part in parts))
        return f.concat([part[(None,) * (rank - part.ndim)] for part in parts], -levels) if levels else parts[0].copy()

    return join(arrays, depth(arrays))


def _by_places(function: Callable[..., Any], x: TensorLike, how: Any, axis: int | None) -> Tensor:
    """NumPy says on the host which slices there are, so the size is known, to a compiled function too."""
    x = as_tensor(x)
    size = x.size if axis is None else x.shape[to_axes(axis, x.ndim)[0]]
    return f.take(x, function(numpy.arange(size, dtype="int32"), how), axis)


def delete(arr: TensorLike, obj: Any, axis: int | None = None) -> Tensor:
    """Without what an index picks."""
    is_on_host = isinstance(obj, (list, tuple, range, numpy.ndarray))
    return _by_places(numpy.delete, arr, obj, axis) if is_on_host else f.delete(arr, obj, axis)


def repeat(a: TensorLike, repeats: TensorLike, axis: int | None = None) -> Tensor:
    """Each element repeated."""
    is_on_host = isinstance(repeats, (list, tuple, range, numpy.ndarray, numpy.generic))
    return _by_places(numpy.repeat, a, repeats, axis) if is_on_host else f.repeat(a, repeats, axis)


def insert(arr: TensorLike, obj: Any, values: TensorLike, axis: int | None = None) -> Tensor:
    """With values before an index, or before each of several."""
    arr = as_tensor(arr)
    return f.insert(arr, obj, to_tensor(values, number_of(arr.dtype), device_among([arr])), axis)


def pad(array: TensorLike, pad_width: Any, mode: str = "constant", constant_values: Any = 0) -> Tensor:
    """With margins: "constant", "edge", "reflect", "symmetric" or "wrap". Each may have its own constant."""
    if mode not in (modes := ("constant", "edge", "reflect", "symmetric", "wrap")):
        raise ArgumentError(f"[pad] mode is one of {modes}, not {mode!r}")
    if mode != "symmetric" and not isinstance(constant_values, (list, tuple, numpy.ndarray)):
        return f.pad(array, pad_width, mode, constant_values)
    x = as_tensor(array)
    widths, values = (numpy.broadcast_to(each, (x.ndim, 2)).tolist() for each in (pad_width, constant_values))
    for axis, (width, value) in enumerate(zip(widths, values, strict=True)):
        if mode == "symmetric":
            x = _by_places(lambda places, width: numpy.pad(places, width, "symmetric"), x, width, axis)
            continue
        for own, constant in zip(((width[0], 0), (0, width[1])), value, strict=True):
            x = f.pad(x, [own if each == axis else (0, 0) for each in range(x.ndim)], mode, constant)
    return x


def resize(a: TensorLike, new_shape: ShapeLike) -> Tensor:
    """Its elements, repeated or cut to fill a shape."""
    a, sizes = as_tensor(a), to_sizes(new_shape)
    return cycled(a, math.prod(sizes), a).reshape(sizes) if a.size else f.zeros(sizes, a.dtype, device=a.device)


def choose(a: TensorLike, choices: Iterable[TensorLike]) -> Tensor:
    """For each element, that of the choice with its number."""
    options = list(choices)
    (checked,) = f.unravel_index(f.astype(a, int) if as_tensor(a).dtype == bool else a, len(options))
    return f.select([checked == number for number in range(len(options))], options, False)


def putmask(a: Tensor, mask: TensorLike, values: TensorLike) -> None:
    """Where the mask is set, an element gets the value at its own place, with the values repeated as needed."""
    if isinstance(values, numpy.ndarray) or (isinstance(values, Tensor) and not _native.is_scalar(values)):
        require_cast("putmask", values.dtype, a.dtype, "safe")
    a[...] = f.where(as_tensor(mask).reshape(a.shape), cycled(values, a.size, as_tensor(a)).reshape(a.shape), a)


def fill_diagonal(a: Tensor, val: TensorLike) -> None:
    """Sets the main diagonal, in place."""
    if a.ndim < 2 or (a.ndim > 2 and len(set(a.shape)) > 1):
        raise ShapeError(f"[fill_diagonal] shape {a.shape} has no main diagonal")
    a[(f.arange(min(a.shape), device=as_tensor(a).device),) * a.ndim] = cycled(val, min(a.shape), as_tensor(a))


def put(a: Tensor, ind: TensorLike, v: TensorLike) -> None:
    """a.flat[ind] = v, with v repeated as needed."""
    places = to_tensors([a, ind])[1].reshape(-1)
    a.flat[places.astype("uint8") if places.dtype == bool else places] = v


def put_along_axis(arr: Tensor, indices: TensorLike, values: TensorLike, axis: int | None) -> None:
    """Writes values where take_along_axis would read, in place."""
    target = as_tensor(arr)
    arr[...] = f.put_along_axis(target, indices, as_assigned(values, target), axis)


def compress(condition: TensorLike, a: TensorLike, axis: int | None = None) -> Tensor:
    """The slices of an axis where the condition holds."""
    condition, a = to_tensors([condition, a])
    return f.take(a, f.flatnonzero(condition), axis)


def extract(condition: TensorLike, arr: TensorLike) -> Tensor:
    """The elements where the condition holds."""
    return compress(condition, arr)


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: TensorLike, *arguments: Any, **options: Any) -> Tensor:
    """Calls a function for each vector along an axis, one after another."""
    rows = f.moveaxis(arr, axis, -1)
    (axis,) = to_axes(axis, rows.ndim)
    results = f.stack(
        [func1d(rows[at], *arguments, **options) for at in itertools.product(*map(range, rows.shape[:-1]))]
    )
    results = results.reshape(rows.shape[:-1] + results.shape[1:])
    own = range(rows.ndim - 1, results.ndim)
    return f.moveaxis(results, tuple(own), tuple(range(axis, axis + len(own))))
