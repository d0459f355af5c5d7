"""Whether two tensors are views of the same elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

from . import _native
from ._errors import ArgumentError
from ._trace import thread

__all__ = ["may_share_memory", "shares_memory"]


def _base_of(x: Any) -> Any:
    return x.base if isinstance(x, _native.Cell) and x.base is not None else x


# A view's shape, and its offset, strides and part in its base.
Place: TypeAlias = tuple[Sequence[int], int, Sequence[int], int]


def _stand_in(memory: NDArray[Any], place: Place) -> NDArray[Any]:
    """The same view of `memory`, which has a byte for each real and each imaginary part."""
    shape, offset, strides, part = place
    dtype, start = [("u2", 0), ("u1", 0), ("u1", 1)][part]
    return numpy.ndarray(tuple(shape), dtype, memory, 2 * offset + start, [2 * stride for stride in strides])


def same_view(x: Any, array: NDArray[Any]) -> NDArray[Any]:
    """What x is of its base, of a dense array that is like that base."""
    _, offset, strides, part = _native.place_of(x)
    start = offset * array.itemsize + (x.itemsize if part == 2 else 0)
    return numpy.ndarray(x.shape, x.dtype, array, start, [stride * array.itemsize for stride in strides])


def overlap(base_size: int, a: Place, b: Place) -> bool:
    if 0 in (*a[0], *b[0]):
        return False
    memory = numpy.empty(base_size, "u2")  # It is never touched, so it takes no pages.
    return numpy.shares_memory(_stand_in(memory, a), _stand_in(memory, b))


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
