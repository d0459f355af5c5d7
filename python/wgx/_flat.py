"""Tensor.flat"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy
from numpy.typing import DTypeLike

from . import _native
from ._convert import TensorLike, call, to_tensor


def cycled(values: TensorLike, count: int, like: Any) -> Any:
    """That many of them, repeated as needed, in the dtype and on the device of a tensor."""
    row = to_tensor(values, _native.dtype_of(like), _native.device_of(like)).reshape(-1)
    return row if row.size == count else call("tile", row, -(-count // max(row.size, 1)))[:count]


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[[Flat, Any], Any]:
    return lambda self, other: compare(self[:], other[:] if isinstance(other, Flat) else other)


class Flat:
    """A tensor's elements in row-major order, to be read or written."""

    def __init__(self, base: Any) -> None:
        self.base = base
        self.index = 0

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if self.index == len(self):
            raise StopIteration
        self.index += 1
        return self.base[tuple(map(int, numpy.unravel_index(self.index - 1, self.base.shape)))]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Any:
        return numpy.asarray(self.base, dtype).ravel()

    def __getitem__(self, index: Any) -> Any:
        return self.base.reshape(-1)[index].copy()

    def __setitem__(self, index: Any, value: TensorLike) -> None:
        row = self.base.reshape(-1)
        picked = row[index]
        shape, count = picked.shape, picked.size
        del picked  # It would keep the write from being in place.
        row[index] = cycled(value, count, row).reshape(shape)
        if row.base is None:
            self.base.fill(row.reshape(self.base.shape))

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__, __gt__, __ge__ = map(_comparison, (operator.lt, operator.le, operator.gt, operator.ge))
