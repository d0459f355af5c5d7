"""Whether two tensors are views of the same elements."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.typing import NDArray

from . import _native
from ._errors import ArgumentError
from ._trace import thread

__all__ = ["may_share_memory", "shares_memory"]


def _base_of(x: Any) -> Any:
    return x.base if isinstance(x, _native.Cell) and x.base is not None else x


def _stand_in(memory: NDArray[Any], x: Any) -> NDArray[Any]:
    """The same view of `memory`, which has a byte for each real and each imaginary part."""
    offset, strides, part = _native.place_of(x)
    dtype, start = [("u2", 0), ("u1", 0), ("u1", 1)][part]
    return numpy.ndarray(x.shape, dtype, memory, 2 * offset + start, [2 * stride for stride in strides])


def shares_memory(a: object, b: object, /) -> bool:
    """Whether a write to some element of a would show in b."""
    if thread.trace:
        raise ArgumentError("[shares_memory] tensors have no memory while a compiled function is traced; ask outside")
    base = _base_of(a)
    if not isinstance(base, _native.Cell) or base is not _base_of(b):
        return isinstance(a, numpy.ndarray) and isinstance(b, numpy.ndarray) and numpy.shares_memory(a, b)
    if 0 in (*getattr(a, "shape", ()), *getattr(b, "shape", ())):
        return False
    memory = numpy.empty(_base_of(a).size, "u2")  # It is never touched, so it takes no pages.
    return numpy.shares_memory(_stand_in(memory, a), _stand_in(memory, b))


def may_share_memory(a: object, b: object, /) -> bool:
    """The same."""
    return shares_memory(a, b)
