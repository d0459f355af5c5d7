"""The dtypes are NumPy's own objects."""

from typing import Any

import numpy
from numpy import bool_, float16, float32, int32, uint8, uint32
from numpy.typing import DTypeLike

from ._errors import DTypeError

__all__ = ["bool_", "float16", "float32", "int32", "uint8", "uint32"]

# In the order of wgx::DType, and then of wgx::detail::HostType.
DTYPES = [numpy.dtype(kind) for kind in (bool_, uint8, int32, uint32, float16, float32)]
NAMES = [dtype.name for dtype in DTYPES]
_HOST_NAMES = [*NAMES, "int8", "int16", "uint16", "int64", "uint64", "", "float64"]
HOST_TYPES = {numpy.dtype(name): number for number, name in enumerate(_HOST_NAMES) if name}

_NUMBERS: dict[Any, int] = {bool: 0, int: 2, float: 5}
_NUMBERS |= {key: number for number, dtype in enumerate(DTYPES) for key in (dtype, dtype.type, dtype.name)}


def narrowed(dtype: numpy.dtype[Any]) -> numpy.dtype[Any]:
    """What data of this dtype becomes."""
    if dtype in DTYPES or dtype.kind not in "iuf":
        return dtype
    return numpy.dtype(float32 if dtype.kind == "f" else uint32 if dtype == numpy.uint64 else int32)


def number_of(dtype: DTypeLike) -> int:
    try:
        return _NUMBERS[dtype]
    except (KeyError, TypeError):
        pass
    try:
        known = numpy.dtype(dtype).newbyteorder("=")
    except TypeError:
        raise DTypeError(f"[dtype] {dtype!r} is not a dtype") from None
    if known not in DTYPES:
        instead = narrowed(known).name if narrowed(known) in DTYPES else "one of " + ", ".join(NAMES)
        raise DTypeError(f"[dtype] wgx has no {known.name}; use {instead}")
    return DTYPES.index(known)


def optional_number(dtype: DTypeLike | None) -> int | None:
    return None if dtype is None else number_of(dtype)
