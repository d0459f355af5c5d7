"""Whether two tensors are views of the same elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._errors import ArgumentError
from ._trace import thread

__all__ = ["may_share_memory", "shares_memory"]


def _base_of(x: Any) -> Any:
    return x.base if isinstance(x, _native.Cell) and x.base is not None else x


# A view's shape, and its offset, strides and part in its base.
Place: TypeAlias = tuple[Sequence[int], int, Sequence[int], int]


def _view_at(place: Place, array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    shape, offset, strides, part = place
    start = offset * array.itemsize + (array.itemsize // 2 if part == 2 else 0)
    return numpy.ndarray(tuple(shape), dtype, array, start, [stride * array.itemsize for stride in strides])


def same_view(x: Any, array: NDArray[Any]) -> NDArray[Any]:
    """What x is of its base, of a dense array that is like that base."""
    return _view_at(_native.place_of(x), array, x.dtype)


def overlap(base_size: int, a: Place, b: Place) -> bool:
    if 0 in (*a[0], *b[0]):
        return False
    # A byte for each real and each imaginary part. It is never touched, so it takes no pages.
    memory = numpy.empty(base_size, "u2")
    first, second = (_view_at(place, memory, "u1" if place[3] else "u2") for place in (a, b))
    return numpy.shares_memory(first, second)


def shares_memory(a: object, b: object, /) -> bool:
    """Whether a write to some element of a would show in b."""
    if thread.trace:
        raise ArgumentError("[shares_memory] tensors have no memory while a compiled function is traced; ask outside")
    base = _base_of(a)
    if not isinstance(base, _native.Cell) or base is not _base_of(b):
        return isinstance(a, numpy.ndarray) and isinstance(b, numpy.ndarray) and numpy.shares_memory(a, b)
    return overlap(_base_of(a).size, _native.place_of(a), _native.place_of(b))


def may_share_memory(a: object, b: object, /) -> bool:
    """The same."""
    return shares_memory(a, b)
