"""The dtypes are NumPy's own objects, and the bfloat16 of ml_dtypes."""

from typing import Any

import numpy
from ml_dtypes import bfloat16
from numpy import (
    bool_,
    complex64,
    complex128,
    dtype,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from numpy.typing import DTypeLike

from . import _native
from ._errors import DTypeError

__all__ = [
    "bfloat16", "bool_", "complex64", "complex128", "dtype", "float16", "float32", "float64", "get_default_dtype",
    "int8", "int16", "int32", "int64", "set_default_dtype", "uint8", "uint16", "uint32", "uint64",
]  # fmt: skip

# By their numbers in the library's table.
NAMES: list[str] = _native.dtype_names
DTYPES = [dtype(name) for name in NAMES]
NUMBER_OF = {each: number for number, each in enumerate(DTYPES)}

_SPELLINGS: dict[Any, int] = {key: number for each, number in NUMBER_OF.items() for key in (each.type, each.name)}


def set_default_dtype(dtype: DTypeLike) -> None:
    """Says what makers, lists, positions, `float` and `int` give, in every thread.

    With "float64" that is float64 and int64, as in NumPy. With "float32" it is float32 and int32, which are faster,
    and operands of up to 32 bits then make no float64.
    """
    name = "float64" if dtype is float else NAMES[number_of(dtype)]
    if name not in ("float32", "float64"):
        raise DTypeError(f"[set_default_dtype] it is float32 or float64, not {name}")
    _native.set_wide_defaults(name == "float64")
    wide = ("int64", "float64", "complex128") if name == "float64" else ("int32", "float32", "complex64")
    _SPELLINGS.update(zip((int, float, complex), map(NAMES.index, wide), strict=True))


def get_default_dtype() -> numpy.dtype[Any]:
    """float64, unless set_default_dtype has said float32."""
    return DTYPES[_SPELLINGS[float]]


def number_of(given: DTypeLike) -> int:
    if isinstance(given, (type, str)) and given in _SPELLINGS:
        return _SPELLINGS[given]
    try:
        known = dtype(given)
    except TypeError:
        raise DTypeError(f"[dtype] {given!r} is not a dtype") from None
    known = known if known.isnative else known.newbyteorder("=")
    if known not in NUMBER_OF:
        raise DTypeError(f"[dtype] wgx has no {known.name}; use one of {', '.join(NAMES)}")
    return NUMBER_OF[known]


def optional_number(given: DTypeLike | None) -> int | None:
    return None if given is None else number_of(given)


def as_dtype(given: DTypeLike) -> numpy.dtype[Any]:
    return DTYPES[number_of(given)]


def kind_of(given: numpy.dtype[Any]) -> str:
    """NumPy's letter, which it does not give bfloat16."""
    return "f" if given.type is bfloat16 else given.kind


def require_cast(function: str, source: numpy.dtype[Any], target: numpy.dtype[Any], casting: Any) -> None:
    is_same_kind = casting == "same_kind" and "buifc".index(kind_of(source)) <= "buifc".index(kind_of(target))
    if not is_same_kind and not numpy.can_cast(source, target, casting):
        raise DTypeError(f"[{function}] cannot cast {source} to {target} with casting={casting!r}")


set_default_dtype(float64)
