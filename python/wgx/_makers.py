"""The functions that make tensors, where NumPy's take more than the library's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsIndex

from numpy.typing import DTypeLike

from . import _functions as f
from . import _native
from ._convert import NUMBERS, ShapeLike, TensorLike, as_tensor, laid_out_like, to_tensor, to_tensors
from ._devices import DeviceLike, handle_of
from ._dtypes import as_dtype, kind_of, optional_number
from ._errors import ArgumentError
from ._floats import pinned
from ._methods import require_row_major
from ._tensor import Tensor
from ._trace import stands_for_array

__all__ = [
    "array", "asarray", "ascontiguousarray", "astype", "copy", "empty", "empty_like", "eye", "full", "full_like",
    "linspace", "ndarray", "normal", "to_device", "uniform",
]  # fmt: skip

empty, empty_like = f.zeros, f.zeros_like

if TYPE_CHECKING:
    ndarray = Tensor
else:

    class _AnyTensor(type):
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, Tensor)

        def __subclasscheck__(cls, subclass: type) -> bool:
            return subclass is cls or issubclass(subclass, Tensor)

    class ndarray(metaclass=_AnyTensor):
        """Every tensor is an instance of it. As in NumPy, calling it allocates."""

        def __new__(cls, shape: ShapeLike, dtype: DTypeLike | None = None) -> Tensor:
            return empty(shape, dtype)


def asarray(
    x: TensorLike,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = None,
) -> Tensor:
    """A tensor as it is, if it suits. Else a snapshot of an array, nested lists or a number."""
    require_row_major("asarray", order, "CKA")
    suits = (
        isinstance(x, Tensor)
        and not _native.is_scalar(x)
        and not stands_for_array(x)
        and (dtype is None or as_dtype(dtype) == x.dtype)
        and (device is None or x.device == device)
        and (order != "C" or _native.is_dense(x))
    )
    if suits and isinstance(x, Tensor) and not copy:
        return x
    if copy is False:
        raise ArgumentError("[asarray] this needs a copy")
    result = to_tensor(x, optional_number(dtype), handle_of(device))
    return result.copy() if order == "C" else result


def array(
    x: TensorLike,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: str | None = None,
    ndmin: int = 0,
    device: DeviceLike | None = None,
) -> Tensor:
    """A new tensor with the values of an array, nested lists or a number."""
    result = asarray(x, dtype, order, device=device, copy=copy)
    return result if result.ndim >= ndmin else result[(None,) * (ndmin - result.ndim)]


def copy(x: TensorLike, order: str = "K") -> Tensor:
    """A new tensor with the same values."""
    return array(x, order=order)


def ascontiguousarray(x: TensorLike, dtype: DTypeLike | None = None) -> Tensor:
    """A tensor as it is if its elements lie densely, and else a copy."""
    result = array(x, dtype, copy=None, order="C", ndmin=1)
    return result if result is x else f.contiguous(result)


def astype(x: TensorLike, dtype: DTypeLike, *, copy: bool = True, device: DeviceLike | None = None) -> Tensor:
    """Cast; float to integer truncates and saturates."""
    result = as_tensor(x).astype(dtype, copy=copy)
    return result if device is None else asarray(result, device=device)


def to_device(x: TensorLike, device: DeviceLike) -> Tensor:
    """The same values on another device."""
    return to_tensor(x, None, handle_of(device))


def full(
    shape: ShapeLike, fill_value: TensorLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """All one number, or an array that is broadcast."""
    value: Any = fill_value
    if type(value) in NUMBERS:
        return f.full(shape, value, dtype, device=device)
    return f.broadcast_to(asarray(value, dtype, device=device), shape).copy()


def full_like(
    x: TensorLike, fill_value: TensorLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Tensor:
    """The same, with the shape of x, and its dtype and device unless told."""
    like = as_tensor(x)
    result = full(like.shape, fill_value, like.dtype if dtype is None else dtype, device=device or like.device)
    return laid_out_like(result, like)


def eye(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Tensor:
    """Ones on a diagonal."""
    return f.eye(N, M, k, dtype, device=device)


def linspace(
    start: TensorLike,
    stop: TensorLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Any:
    """Evenly spaced values, and with retstep their distance too."""
    low, high = pinned(start), pinned(stop)
    intervals = num.__index__() - bool(endpoint)
    if type(low) in (int, float) and type(high) in (int, float):
        values = f.linspace(low, high, num, endpoint, dtype, device=device)
        step = (high - low) / intervals if intervals > 0 else float("nan")
    else:
        common = (f.add(low, high) * 1.0).dtype
        low, high = (end.astype(common) for end in to_tensors([low, high]))
        step = (high - low) / intervals if intervals > 0 else float("nan")
        steps = f.arange(num.__index__(), dtype=common, device=low.device)[(..., *[None] * max(low.ndim, high.ndim))]
        values = steps * (step if intervals > 0 else high - low) + low
        if endpoint and intervals > 0:
            values[-1] = high
        whole = dtype is not None and kind_of(as_dtype(dtype)) in "iu"
        values = asarray(f.floor(values) if whole else values, dtype, device=device)
    return (values, step) if retstep else values


def _refuse_numbers(name: str, more: tuple[Any, ...], shape: Any) -> None:
    if more or isinstance(shape, float):
        raise ArgumentError(
            f"[{name}] it takes a shape, and `seed` as a keyword; for NumPy's arguments use wgx.random.{name}"
        )


def uniform(
    shape: ShapeLike,
    *more: None,
    seed: SupportsIndex | None = None,
    offset: SupportsIndex = 0,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """Random float32 in [0, 1). With a seed they are the same on every call and device, and else fresh."""
    _refuse_numbers("uniform", more, shape)
    return f.uniform(shape, seed, offset, dtype, device=device)


def normal(
    shape: ShapeLike,
    *more: None,
    seed: SupportsIndex | None = None,
    offset: SupportsIndex = 0,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """As uniform, from the standard normal distribution."""
    _refuse_numbers("normal", more, shape)
    return f.normal(shape, seed, offset, dtype, device=device)
