"""NumPy's names and forms that the library's registry does not have."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from numpy.typing import DTypeLike

from . import _functions as f
from . import _native
from ._convert import ShapeLike, TensorLike, to_axes, to_tensor, to_tensors
from ._devices import DeviceLike, handle_of
from ._dtypes import optional_number
from ._errors import ArgumentError, ShapeError
from ._functions import concat, reshape
from ._tensor import Tensor

__all__ = [
    "absolute", "amax", "amin", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "array",
    "array_equal", "asarray", "ascontiguousarray", "compute", "concatenate", "copy", "dot", "empty", "empty_like",
    "hstack", "invert", "left_shift", "mod", "moveaxis", "outer", "power", "ravel", "right_shift", "rint", "round",
    "swapaxes", "to_device", "transpose", "true_divide", "vstack", "where",
]  # fmt: skip


def asarray(
    x: TensorLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None, copy: bool | None = None
) -> Tensor:
    """A snapshot of an array, nested lists, a number or a tensor. 64-bit data is narrowed to 32 bits."""
    result: Tensor = to_tensor(x, optional_number(dtype), handle_of(device))
    if copy is False and not (isinstance(x, type(result)) and (x.dtype, x.device) == (result.dtype, result.device)):
        raise ArgumentError("[asarray] this needs a copy")
    return result


def to_device(x: TensorLike, device: DeviceLike) -> Tensor:
    """The same values on another device."""
    return to_tensor(x, None, handle_of(device))


def compute(*tensors: TensorLike | Sequence[TensorLike]) -> None:
    """Queues the work that is pending for these, and keeps the results. It does not wait."""
    for x in tensors:
        if type(x) is not Tensor:
            flat = (item for each in tensors for item in (each if isinstance(each, (list, tuple)) else [each]))
            return _native.compute(to_tensors(flat))
    return _native.compute(tensors)


def round(x: TensorLike, decimals: int = 0) -> Tensor:
    """Rounded to that many decimals, ties to even."""
    return f.round(x) if decimals == 0 else Tensor(x).round(decimals)


def where(c: TensorLike, a: TensorLike | None = None, b: TensorLike | None = None) -> Any:
    """a where c is not zero, else b. With c alone it is nonzero(c)."""
    if a is None and b is None:
        return f.nonzero(c)
    if a is None or b is None:
        raise ArgumentError("[where] give both a and b, or neither")
    return f.where(c, a, b)


def ravel(x: TensorLike) -> Tensor:
    """With one dimension."""
    return reshape(x, -1)


def moveaxis(x: TensorLike, source: ShapeLike, destination: ShapeLike) -> Tensor:
    """With these axes in new places, and the others in their order."""
    x = Tensor(x)
    moved, places = to_axes(source, x.ndim), to_axes(destination, x.ndim)
    if not len(set(moved)) == len(moved) == len(places) == len(set(places)):
        raise ShapeError(f"[moveaxis] {source} and {destination} must be as many different axes")
    order = [axis for axis in range(x.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return f.permute_dims(x, order)


def swapaxes(x: TensorLike, axis1: int, axis2: int) -> Tensor:
    """With two axes exchanged."""
    return Tensor(x).swapaxes(axis1, axis2)


def dot(a: TensorLike, b: TensorLike) -> Tensor:
    """NumPy's dot, where b has at most two dimensions."""
    return Tensor.dot(*to_tensors([a, b]))


def outer(a: TensorLike, b: TensorLike) -> Tensor:
    """Each element of a times each of b."""
    a, b = to_tensors([a, b])
    return reshape(a, (-1, 1)) * ravel(b)


def vstack(tensors: Iterable[TensorLike]) -> Tensor:
    """Joined along the first axis, with vectors as rows."""
    return concat([x if x.ndim > 1 else reshape(x, (1, x.size)) for x in to_tensors(tensors)])


def hstack(tensors: Iterable[TensorLike]) -> Tensor:
    """Joined along the second axis, or vectors along their only one."""
    parts = [x if x.ndim > 0 else ravel(x) for x in to_tensors(tensors)]
    return concat(parts, 1 if parts and parts[0].ndim > 1 else 0)


def array_equal(a: TensorLike, b: TensorLike) -> bool:
    """Whether shapes and elements are the same. It waits for the device."""
    x, y = to_tensors([a, b])
    return x.shape == y.shape and bool(f.all(x == y))


array = copy = asarray
concatenate, transpose, ascontiguousarray, rint = concat, f.permute_dims, f.contiguous, round
empty, empty_like = f.zeros, f.zeros_like
absolute, power, mod, true_divide, amin, amax = f.abs, f.pow, f.remainder, f.divide, f.min, f.max
invert, left_shift, right_shift = f.bitwise_invert, f.bitwise_left_shift, f.bitwise_right_shift
arcsin, arccos, arctan, arctan2 = f.asin, f.acos, f.atan, f.atan2
arcsinh, arccosh, arctanh = f.asinh, f.acosh, f.atanh
