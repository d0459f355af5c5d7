"""NumPy's `out`, `where`, `dtype` and `casting`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._convert import NUMBERS, as_tensor, call, common_dtype, device_among, to_tensor
from ._dtypes import NAMES, as_dtype, number_of, require_cast
from ._errors import ArgumentError, DTypeError, ShapeError
from ._floats import is_weak
from ._native import Cell

Out: TypeAlias = Cell | NDArray[Any] | tuple[Cell | NDArray[Any]] | None


def as_mask(function: str, where: Any, beside: Any) -> Any:
    mask: Any = where if isinstance(where, Cell) else to_tensor(where, None, device_among([beside]))
    if mask.dtype != bool:
        raise DTypeError(f"[{function}] `where` holds bool, not {mask.dtype}")
    return mask


def working_dtype(dtype: DTypeLike | None, out: Any, *operands: Any) -> DTypeLike | None:
    """As in NumPy, a reduction into `out` works in what that and its operands promote to, unless it is told."""
    (out,) = out if isinstance(out, tuple) else (out,)
    return common_dtype(x.dtype for x in (out, *operands)) if dtype is None and hasattr(out, "dtype") else dtype


def deliver(function: str, result: Any, out: Any, casting: str = "same_kind") -> Any:
    """The result, or `out` with the result in it."""
    if out is None:
        return result
    (out,) = out if isinstance(out, tuple) else (out,)
    if not isinstance(out, (Cell, numpy.ndarray)):
        raise ArgumentError(f"[{function}] `out` is a tensor or a NumPy array, not {type(out).__name__}")
    target: Any = out
    if target.shape != result.shape:
        raise ShapeError(f"[{function}] the result has shape {result.shape}, and `out` has {target.shape}")
    require_cast(function, result.dtype, target.dtype, casting)
    target[...] = result if isinstance(out, Cell) else result.numpy()
    return out


def call_ufunc(name: str, inputs: Sequence[Any], out: Any, where: Any, dtype: DTypeLike | None, casting: str) -> Any:
    (out,) = out if isinstance(out, tuple) else (out,)
    device = device_among([*inputs, out, where])
    inputs = [
        x if isinstance(x, Cell) or type(x) in NUMBERS or is_weak(x) else to_tensor(x, None, device) for x in inputs
    ]
    if device_among(inputs) is None:
        inputs[0] = to_tensor(inputs[0], None, device)
    result = _in_dtype(name, inputs, dtype, casting)
    if where is not True:
        old = to_tensor(0, number_of(result.dtype), device_among([result])) if out is None else out
        require_cast(name, result.dtype, old.dtype, casting)
        result = call("where", as_mask(name, where, result), call("astype", result, old.dtype), old)
    if out is not None and name != "matmul" and hasattr(out, "shape"):
        result = call("broadcast_to", result, out.shape)
    return deliver(name, result, out, casting)


def _in_dtype(name: str, inputs: Sequence[Any], dtype: DTypeLike | None, casting: str) -> Any:
    # A number that the inputs' own dtype cannot hold may fit the one that is asked for.
    try:
        result = call(name, *inputs)
        if dtype is None or result.dtype == as_dtype(dtype):
            return result
    except DTypeError:
        if dtype is None:
            raise
    for x in inputs:
        if isinstance(x, (Cell, float, complex)):
            require_cast(name, as_tensor(x).dtype, as_dtype(dtype), casting)
    result = call(name, *(call("astype", x, dtype) if isinstance(x, Cell) else x for x in inputs))
    if result.dtype != as_dtype(dtype):
        raise DTypeError(f"[{name}] it cannot give {as_dtype(dtype)}, only {NAMES[_native.dtype_of(result)]}")
    return result
