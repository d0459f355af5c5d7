"""What the array API standard has beside NumPy's names."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import ml_dtypes
import numpy
from numpy.typing import DTypeLike

from . import _functions as f
from . import _makers, _native, _numpy
from ._convert import TensorLike, as_tensor, common_dtype, to_tensors
from ._devices import Device, DeviceLike, default_device, devices, handle_of
from ._dtypes import DTYPES, as_dtype, number_of
from ._errors import ArgumentError, ShapeError
from ._floats import pinned
from ._tensor import Tensor

__all__ = [
    "broadcast_arrays", "cumulative_prod", "cumulative_sum", "finfo", "from_dlpack", "iinfo", "isdtype",
    "matrix_transpose", "positive", "result_type", "unique_all", "unique_counts", "unique_inverse",
    "unique_values", "unstack",
]  # fmt: skip

__array_api_version__ = "2024.12"


def isdtype(dtype: DTypeLike, kind: Any) -> bool:
    """Whether a dtype is of a kind, such as "integral", or of one in a tuple."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return as_dtype(dtype) == as_dtype(kind)
    return numpy.isdtype(numpy.float32 if as_dtype(dtype) == ml_dtypes.bfloat16 else as_dtype(dtype), kind)


def _dtype_of(given: Any) -> numpy.dtype[Any]:
    return DTYPES[_native.dtype_of(given) if isinstance(given, _native.Cell) else number_of(given)]


def finfo(type: Any, /) -> Any:
    """The limits of a float dtype, or of a tensor's."""
    return ml_dtypes.finfo(_dtype_of(type))


def iinfo(type: Any, /) -> Any:
    """The limits of an integer dtype, or of a tensor's."""
    return numpy.iinfo(_dtype_of(type))


def result_type(*arrays_and_dtypes: Any) -> numpy.dtype[Any]:
    """The dtype that these tensors, dtypes and numbers promote to."""
    items = map(pinned, arrays_and_dtypes)
    return common_dtype(item if isinstance(item, (type, str)) else getattr(item, "dtype", item) for item in items)


def from_dlpack(x: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Tensor:
    """A snapshot of any library's array in host memory."""
    if isinstance(x, _native.Cell):
        return _makers.asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("[from_dlpack] a tensor is always a copy")
    try:
        return _makers.asarray(numpy.from_dlpack(x), device=device)
    except (BufferError, RuntimeError) as error:
        try:
            return _native.from_bfloat16(x, handle_of(device))
        except TypeError:
            raise ArgumentError(f"[from_dlpack] {error}; it must be numbers in host memory") from None


def positive(x: TensorLike, /) -> Tensor:
    """+x"""
    return +as_tensor(x)


def matrix_transpose(x: TensorLike, /) -> Tensor:
    """With the last two axes exchanged."""
    return f.swapaxes(x, -2, -1)


def unstack(x: TensorLike, /, *, axis: int = 0) -> tuple[Tensor, ...]:
    """The slices along an axis."""
    return tuple(f.moveaxis(x, axis, 0))


def broadcast_arrays(*arrays: TensorLike) -> list[Tensor]:
    """Each in the shape that they all broadcast to."""
    tensors = to_tensors(arrays)
    shape = functools.reduce(f.logical_and, tensors).shape if tensors else ()
    return [x if x.shape == shape else f.broadcast_to(x, shape) for x in tensors]


def _cumulative(
    scan: Any, first: int, x: TensorLike, axis: int | None, dtype: DTypeLike | None, initial: bool
) -> Tensor:
    x = as_tensor(x)
    if axis is None and x.ndim > 1:
        raise ShapeError(f"[cumulative] give an axis for shape {x.shape}")
    result = scan(x, axis, dtype=dtype)
    widths = [(int(each == (axis or 0) % result.ndim), 0) for each in range(result.ndim)]
    return f.pad(result, widths, constant_values=first) if initial else result


def cumulative_sum(
    x: TensorLike, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Tensor:
    """The running sum, with a 0 first if asked."""
    return _cumulative(_numpy.cumsum, 0, x, axis, dtype, include_initial)


def cumulative_prod(
    x: TensorLike, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Tensor:
    """The running product, with a 1 first if asked."""
    return _cumulative(_numpy.cumprod, 1, x, axis, dtype, include_initial)


class UniqueAllResult(NamedTuple):
    values: Tensor
    indices: Tensor
    inverse_indices: Tensor
    counts: Tensor


class UniqueCountsResult(NamedTuple):
    values: Tensor
    counts: Tensor


class UniqueInverseResult(NamedTuple):
    values: Tensor
    inverse_indices: Tensor


def unique_values(x: TensorLike, /) -> Tensor:
    """The different values, sorted. Each NaN is one."""
    return f.unique(x, equal_nan=False)


def unique_counts(x: TensorLike, /) -> UniqueCountsResult:
    """Those, and how often each occurs."""
    return UniqueCountsResult(*f.unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: TensorLike, /) -> UniqueInverseResult:
    """Those, and each element's place among them."""
    return UniqueInverseResult(*f.unique(x, return_inverse=True, equal_nan=False))


def unique_all(x: TensorLike, /) -> UniqueAllResult:
    """Those, where each is first, each element's place among them, and how often each occurs."""
    return UniqueAllResult(*f.unique(x, True, True, True, equal_nan=False))


class __array_namespace_info__:
    """What the standard lets a library ask."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 8}

    def default_device(self) -> Device:
        return default_device()

    def devices(self) -> list[Device]:
        return [Device(info["id"]) for info in devices()]

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, numpy.dtype[Any]]:
        return {
            "real floating": as_dtype(float),
            "complex floating": as_dtype(complex),
            "integral": as_dtype(int),
            "indexing": as_dtype(int),
        }

    def dtypes(self, *, device: DeviceLike | None = None, kind: Any = None) -> dict[str, numpy.dtype[Any]]:
        standard = [dtype for dtype in DTYPES if not dtype.name.endswith("float16")]
        return {dtype.name: dtype for dtype in standard if kind is None or isdtype(dtype, kind)}
