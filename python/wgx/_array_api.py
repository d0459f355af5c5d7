"""What the array API standard has beside NumPy's names."""

from __future__ import annotations

import functools
from typing import Any

import numpy
from numpy.typing import DTypeLike

from . import _functions as f
from . import _native, _numpy
from ._convert import TensorLike, to_tensor, to_tensors
from ._devices import Device, DeviceLike, default_device, devices, handle_of
from ._dtypes import DTYPES, number_of
from ._errors import ArgumentError, ShapeError
from ._tensor import Tensor

__all__ = [
    "broadcast_arrays", "cumulative_prod", "cumulative_sum", "finfo", "from_dlpack", "iinfo", "isdtype",
    "matrix_transpose", "positive", "result_type", "unstack",
]  # fmt: skip

__array_api_version__ = "2024.12"

isdtype = numpy.isdtype


def _dtype_of(given: Any) -> numpy.dtype[Any]:
    return DTYPES[_native.dtype_of(given) if isinstance(given, _native.Cell) else number_of(given)]


def finfo(type: Any, /) -> Any:
    """The limits of a float dtype, or of a tensor's."""
    return numpy.finfo(_dtype_of(type))


def iinfo(type: Any, /) -> Any:
    """The limits of an integer dtype, or of a tensor's."""
    return numpy.iinfo(_dtype_of(type))


def result_type(*arrays_and_dtypes: Any) -> numpy.dtype[Any]:
    """The dtype that these tensors, dtypes and numbers promote to."""
    result = f.zeros(0, bool, device="cpu")
    for item in sorted(arrays_and_dtypes, key=lambda item: type(item) in (bool, int, float)):
        dtype = item if isinstance(item, (type, str)) else getattr(item, "dtype", item)
        result = result + (item if type(item) in (bool, int, float) else f.zeros(0, dtype, device="cpu"))
    return result.dtype


def from_dlpack(x: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Tensor:
    """A snapshot of any library's array in host memory."""
    if isinstance(x, _native.Cell):
        return _numpy.asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("[from_dlpack] a tensor is always a copy")
    try:
        return _numpy.asarray(numpy.from_dlpack(x), device=device)
    except (BufferError, RuntimeError) as error:
        try:
            return _native.from_bfloat16(x, handle_of(device))
        except TypeError:
            raise ArgumentError(f"[from_dlpack] {error}; it must be real numbers in host memory") from None


def positive(x: TensorLike, /) -> Tensor:
    """+x"""
    return to_tensor(x)


def matrix_transpose(x: TensorLike, /) -> Tensor:
    """With the last two axes exchanged."""
    return _numpy.swapaxes(x, -2, -1)


def unstack(x: TensorLike, /, *, axis: int = 0) -> tuple[Tensor, ...]:
    """The slices along an axis."""
    return tuple(_numpy.moveaxis(x, axis, 0))


def broadcast_arrays(*arrays: TensorLike) -> list[Tensor]:
    """Each in the shape that they all broadcast to."""
    tensors = to_tensors(arrays)
    shape = functools.reduce(f.logical_and, tensors).shape if tensors else ()
    return [f.broadcast_to(x, shape) for x in tensors]


def _cumulative(
    scan: Any, first: int, x: TensorLike, axis: int | None, dtype: DTypeLike | None, initial: bool
) -> Tensor:
    x = Tensor(x)
    if axis is None and x.ndim > 1:
        raise ShapeError(f"[cumulative] give an axis for shape {x.shape}")
    result = scan(x, axis, dtype=dtype)
    widths = [(int(each == (axis or 0) % result.ndim), 0) for each in range(result.ndim)]
    return f.pad(result, widths, constant_values=first) if initial else result


def cumulative_sum(
    x: TensorLike, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Tensor:
    """The running sum, with a 0 first if asked."""
    return _cumulative(f.cumsum, 0, x, axis, dtype, include_initial)


def cumulative_prod(
    x: TensorLike, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Tensor:
    """The running product, with a 1 first if asked."""
    return _cumulative(f.cumprod, 1, x, axis, dtype, include_initial)


class __array_namespace_info__:
    """What the standard lets a library ask."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 8}

    def default_device(self) -> Device:
        return default_device()

    def devices(self) -> list[Device]:
        return [Device(info["id"]) for info in devices()]

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, numpy.dtype[Any]]:
        whole = DTYPES[number_of(int)]
        return {"real floating": DTYPES[number_of(float)], "integral": whole, "indexing": whole}

    def dtypes(self, *, device: DeviceLike | None = None, kind: Any = None) -> dict[str, numpy.dtype[Any]]:
        return {dtype.name: dtype for dtype in DTYPES if kind is None or isdtype(dtype, kind)}
