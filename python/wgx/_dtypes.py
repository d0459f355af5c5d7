"""The dtypes are NumPy's own objects."""

from typing import Any

import numpy
from numpy import bool_, float16, float32, int32, uint8, uint32
from numpy.typing import DTypeLike

from . import _native
from ._errors import DTypeError

__all__ = ["bool_", "float16", "float32", "int32", "uint8", "uint32"]

# By their numbers in the library's table. NumPy has no bfloat16.
HOST_TYPES = {numpy.dtype(name): number for number, name in enumerate(_native.host_types) if name != "bfloat16"}
DTYPES = list(HOST_TYPES)[: _native.dtype_count]
NAMES = [dtype.name for dtype in DTYPES]

_NUMBERS: dict[Any, int] = {bool: NAMES.index("bool"), int: NAMES.index("int32"), float: NAMES.index("float32")}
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
