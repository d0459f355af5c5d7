"""The functions that take more of NumPy's parameters than the library's list gives them, and NumPy's other names."""

from __future__ import annotations

import builtins
import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from numpy.typing import DTypeLike

from . import _functions as f
from . import _native
from ._convert import FUNCTIONS, Axes, ShapeLike, TensorLike, to_sizes, to_tensor, to_tensors
from ._devices import DeviceLike, handle_of
from ._dtypes import NAMES, number_of, optional_number
from ._errors import ArgumentError, ShapeError

if TYPE_CHECKING:
    from ._tensor import Tensor

__all__ = [
    "absolute", "amax", "amin", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argsort",
    "array", "array_equal", "asarray", "ascontiguousarray", "astype", "compute", "concat", "concatenate", "copy",
    "cumprod", "cumsum", "dot", "empty", "empty_like", "invert", "left_shift", "mean", "mod", "moveaxis", "power",
    "hstack", "outer", "vstack",
    "prod", "ravel", "reshape", "right_shift", "rint", "round", "slice_update", "sort", "stack", "std", "sum",
    "swapaxes", "to_device", "transpose", "true_divide", "var", "where",
]  # fmt: skip


def _call(name: str, *arguments: Any) -> Any:
    return _native.call(FUNCTIONS[name], None, *arguments)


def refuse_out(out: object) -> None:
    """NumPy's own functions pass out=None to a tensor's methods."""
    if out is not None:
        raise ArgumentError("[wgx] there is no `out`; assign the result")


def _cast(x: Any, dtype: DTypeLike | None) -> Any:
    return x if dtype is None else astype(x, dtype)


def asarray(
    x: TensorLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None, copy: bool | None = None
) -> Tensor:
    """A snapshot of an array, nested lists, a number or a tensor. 64-bit data is narrowed to 32 bits."""
    result = to_tensor(x, optional_number(dtype), handle_of(device))
    if copy is False and not (isinstance(x, type(result)) and (x.dtype, x.device) == (result.dtype, result.device)):
        raise ArgumentError("[asarray] this needs a copy")
    return result


def astype(x: TensorLike, dtype: DTypeLike, *, copy: bool = True, device: DeviceLike | None = None) -> Tensor:
    """Cast; float to integer truncates and saturates. Tensors are values, so `copy` changes nothing."""
    result = _call("astype", x, NAMES[number_of(dtype)])
    return result if device is None else to_device(result, device)


def to_device(x: TensorLike, device: DeviceLike) -> Tensor:
    """The same values on another device."""
    return to_tensor(x, None, handle_of(device))


def compute(*tensors: Tensor) -> None:
    """Queues the work that is pending for these, and keeps the results. It does not wait."""
    for x in tensors:
        _call("compute", x)


def reshape(x: TensorLike, shape: ShapeLike, *, copy: bool | None = None) -> Tensor:
    """The same elements in another shape; one size may be -1."""
    return _call("reshape", x, shape)


def concat(tensors: Iterable[TensorLike], axis: int | None = 0) -> Tensor:
    """Joined along an axis, or flattened and joined for None."""
    return _native.join(FUNCTIONS["concat"], to_tensors(tensors), axis)


def stack(tensors: Iterable[TensorLike], axis: int = 0) -> Tensor:
    """Joined along a new axis."""
    return _native.join(FUNCTIONS["stack"], to_tensors(tensors), axis)


def slice_update(x: TensorLike, index: Any, value: TensorLike) -> Tensor:
    """A copy of x with x[index] = value."""
    result = to_tensor(x)
    _native.set_item(result, index, value)
    return result


def round(x: TensorLike, decimals: int = 0) -> Tensor:
    """Rounded to that many decimals, ties to even."""
    if decimals == 0:
        return _call("round", x)
    x = to_tensor(x)
    if x.dtype.kind != "f":
        if decimals < 0:
            raise ArgumentError("[round] integers cannot be rounded to tens; cast them to float32")
        return x
    wide, scale = astype(x, float), 10.0 ** abs(decimals)
    return astype(round(wide * scale) / scale if decimals > 0 else round(wide / scale) * scale, x.dtype)


def where(c: TensorLike, a: TensorLike | None = None, b: TensorLike | None = None) -> Any:
    """a where c is not zero, else b. With c alone it is nonzero(c)."""
    return f.nonzero(c) if a is None and b is None else _call("where", c, a, b)


def _reduce(name: str, x: TensorLike, dtype: DTypeLike | None, out: object, *rest: Any) -> Tensor:
    if dtype is None and out is None:
        return _native.call(FUNCTIONS[name], None, x, *rest)
    refuse_out(out)
    return _cast(_call(name, _cast(x, dtype), *rest), dtype)


def sum(
    x: TensorLike, axis: Axes = None, keepdims: bool = False, *, dtype: DTypeLike | None = None, out: None = None
) -> Tensor:
    """The sum. bool gives int32, and uint8 gives uint32."""
    return _reduce("sum", x, dtype, out, axis, keepdims)


def prod(
    x: TensorLike, axis: Axes = None, keepdims: bool = False, *, dtype: DTypeLike | None = None, out: None = None
) -> Tensor:
    """The product."""
    return _reduce("prod", x, dtype, out, axis, keepdims)


def mean(
    x: TensorLike, axis: Axes = None, keepdims: bool = False, *, dtype: DTypeLike | None = None, out: None = None
) -> Tensor:
    """The mean. Integers give float32."""
    return _reduce("mean", x, dtype, out, axis, keepdims)


def var(
    x: TensorLike,
    axis: Axes = None,
    correction: float = 0,
    keepdims: bool = False,
    *,
    ddof: float = 0,
    dtype: DTypeLike | None = None,
    out: None = None,
) -> Tensor:
    """The variance; correction=1, or ddof=1, gives that of a sample."""
    return _reduce("var", x, dtype, out, axis, correction or ddof, keepdims)


def std(
    x: TensorLike,
    axis: Axes = None,
    correction: float = 0,
    keepdims: bool = False,
    *,
    ddof: float = 0,
    dtype: DTypeLike | None = None,
    out: None = None,
) -> Tensor:
    """The standard deviation."""
    return _reduce("std", x, dtype, out, axis, correction or ddof, keepdims)


def cumsum(
    x: TensorLike,
    axis: int | None = None,
    exclusive: bool = False,
    reverse: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: None = None,
) -> Tensor:
    """The running sum."""
    return _reduce("cumsum", x, dtype, out, axis, exclusive, reverse)


def cumprod(
    x: TensorLike,
    axis: int | None = None,
    exclusive: bool = False,
    reverse: bool = False,
    *,
    dtype: DTypeLike | None = None,
    out: None = None,
) -> Tensor:
    """The running product."""
    return _reduce("cumprod", x, dtype, out, axis, exclusive, reverse)


def sort(
    x: TensorLike, axis: int | None = -1, descending: bool = False, *, stable: bool = True, kind: str | None = None
) -> Tensor:
    """Sorted, with NaN last. It is always stable."""
    return _call("sort", x, axis, descending)


def argsort(
    x: TensorLike, axis: int | None = -1, descending: bool = False, *, stable: bool = True, kind: str | None = None
) -> Tensor:
    """The indices that sort x."""
    return _call("argsort", x, axis, descending)


def ravel(x: TensorLike) -> Tensor:
    """With one dimension."""
    return reshape(x, -1)


def _axes(axes: ShapeLike, ndim: int) -> list[int]:
    if not builtins.all(-ndim <= axis < ndim for axis in to_sizes(axes)):
        raise ShapeError(f"[wgx] axis {axes} is out of range for {ndim} dimensions")
    return [axis % ndim for axis in to_sizes(axes)]


def moveaxis(x: TensorLike, source: ShapeLike, destination: ShapeLike) -> Tensor:
    """With these axes in new places, and the others in their order."""
    x = to_tensor(x)
    moved, places = _axes(source, x.ndim), _axes(destination, x.ndim)
    if not len(set(moved)) == len(moved) == len(places) == len(set(places)):
        raise ShapeError(f"[moveaxis] {source} and {destination} must be as many different axes")
    order = [axis for axis in range(x.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return f.permute_dims(x, order)


def swapaxes(x: TensorLike, axis1: int, axis2: int) -> Tensor:
    """With two axes exchanged."""
    x = to_tensor(x)
    a, b = _axes([operator.index(axis1), operator.index(axis2)], x.ndim)
    return f.permute_dims(x, [{a: b, b: a}.get(axis, axis) for axis in range(x.ndim)])


def dot(a: TensorLike, b: TensorLike) -> Tensor:
    """NumPy's dot, where b has at most two dimensions."""
    a, b = to_tensors([a, b])
    if b.ndim > 2:
        raise ShapeError(f"[dot] the second array has shape {b.shape}; use matmul")
    return a * b if a.ndim == 0 or b.ndim == 0 else a @ b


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
    a, b = to_tensors([a, b])
    return a.shape == b.shape and bool(f.all(a == b))


array = copy = asarray
concatenate, transpose, ascontiguousarray, rint = concat, f.permute_dims, f.contiguous, round
empty, empty_like = f.zeros, f.zeros_like
absolute, power, mod, true_divide, amin, amax = f.abs, f.pow, f.remainder, f.divide, f.min, f.max
invert, left_shift, right_shift = f.bitwise_invert, f.bitwise_left_shift, f.bitwise_right_shift
arcsin, arccos, arctan, arctan2 = f.asin, f.acos, f.atan, f.atan2
arcsinh, arccosh, arctanh = f.asinh, f.acosh, f.atanh
