"""NumPy's makers of grids and of indices."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, SupportsIndex

import numpy
from numpy.typing import DTypeLike

from . import _functions as f
from ._array_api import broadcast_arrays
from ._convert import NUMBERS, ShapeLike, TensorLike, as_tensor, common_dtype, to_sizes, to_tensors
from ._errors import ArgumentError, ShapeError
from ._makers import asarray, linspace
from ._tensor import Tensor

__all__ = [
    "c_", "diag_indices", "diag_indices_from", "fromfunction", "identity", "indices", "ix_", "meshgrid", "mgrid",
    "ogrid", "r_", "tri", "tril_indices", "tril_indices_from", "triu_indices", "triu_indices_from",
]  # fmt: skip


def identity(n: SupportsIndex, dtype: DTypeLike | None = None) -> Tensor:
    """eye(n)"""
    return f.eye(n, dtype=dtype)


def tri(N: SupportsIndex, M: SupportsIndex | None = None, k: SupportsIndex = 0, dtype: DTypeLike = float) -> Tensor:
    """Ones up to a diagonal."""
    return f.tril(f.ones((N, N if M is None else M), dtype), k)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Tensor, ...]:
    """The rows and the columns of a lower triangle."""
    return tuple(asarray(x, int) for x in numpy.tril_indices(n, k, m))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Tensor, ...]:
    """The rows and the columns of an upper triangle."""
    return tuple(asarray(x, int) for x in numpy.triu_indices(n, k, m))


def diag_indices(n: int, ndim: int = 2) -> tuple[Tensor, ...]:
    """Those of the main diagonal."""
    return (f.arange(n),) * ndim


def tril_indices_from(arr: Tensor, k: int = 0) -> tuple[Tensor, ...]:
    """tril_indices for a matrix of that shape."""
    return tuple(x.to_device(as_tensor(arr).device) for x in tril_indices(arr.shape[0], k, arr.shape[1]))


def triu_indices_from(arr: Tensor, k: int = 0) -> tuple[Tensor, ...]:
    """triu_indices for a matrix of that shape."""
    return tuple(x.to_device(as_tensor(arr).device) for x in triu_indices(arr.shape[0], k, arr.shape[1]))


def diag_indices_from(arr: Tensor) -> tuple[Tensor, ...]:
    """diag_indices for an array of that shape."""
    if arr.ndim < 2 or len(set(arr.shape)) > 1:
        raise ShapeError(f"[diag_indices_from] the sizes of shape {arr.shape} are not two or more equal ones")
    return diag_indices(len(arr), arr.ndim)


def meshgrid(*xi: TensorLike, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> tuple[Tensor, ...]:
    """Each vector repeated along the others' axes."""
    if copy:
        return f.meshgrid(xi, indexing, sparse)
    vectors = to_tensors(xi)
    views = [x.reshape(own.shape) for x, own in zip(vectors, f.meshgrid(vectors, indexing, True), strict=True)]
    return tuple(views if sparse else broadcast_arrays(*views))


def indices(dimensions: ShapeLike, dtype: DTypeLike = int, sparse: bool = False) -> Any:
    """For each axis, each element's position along it."""
    if not sparse:
        return f.indices(dimensions, dtype)
    return f.meshgrid([f.arange(size, dtype=dtype) for size in to_sizes(dimensions)], "ij", True)


def fromfunction(function: Callable[..., Any], shape: ShapeLike, *, dtype: DTypeLike = float, **options: Any) -> Any:
    """Calls it once, with each element's position along each axis."""
    return function(*f.meshgrid([f.arange(size, dtype=dtype) for size in to_sizes(shape)], "ij"), **options)


def ix_(*vectors: TensorLike) -> tuple[Tensor, ...]:
    """An index that picks each combination of these positions."""
    places = [f.flatnonzero(x) if x.dtype == bool else x if x.size else x.astype(int) for x in to_tensors(vectors)]
    return meshgrid(*places, copy=False, sparse=True, indexing="ij")


def _range_of(item: slice) -> Tensor:
    """An imaginary step is a count, and then the end is included."""
    start, step = item.start or 0, 1 if item.step is None else item.step
    if isinstance(step, complex):
        return linspace(start, item.stop, math.floor(abs(step)))
    return f.arange(start, item.stop, step)


class _Grid:
    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return _range_of(key)
        vectors = list(map(_range_of, key))
        dtype = f.concat(vectors).dtype
        grids = f.meshgrid([x.astype(dtype) for x in vectors], "ij", self._sparse)
        return grids if self._sparse else f.stack(grids)


class _Joiner:
    def __init__(self, join: Callable[[list[Tensor]], Tensor]) -> None:
        self._join = join

    def __getitem__(self, key: Any) -> Tensor:
        items = [
            _range_of(item) if isinstance(item, slice) else item for item in (key if type(key) is tuple else [key])
        ]
        if any(isinstance(item, str) for item in items):
            raise ArgumentError("[r_] it takes no string; use concatenate")
        parts = to_tensors(items)
        # Plain numbers take the dtype of the arrays.
        dtype = common_dtype(x if type(x) in NUMBERS else part.dtype for x, part in zip(items, parts, strict=True))
        return self._join([f.atleast_1d(part.astype(dtype)) for part in parts])


mgrid, ogrid = _Grid(False), _Grid(True)
r_ = _Joiner(f.concat)
c_ = _Joiner(lambda parts: f.concat([x[:, None] if x.ndim == 1 else x for x in parts], -1))
