"""NumPy's forms of the functions that rearrange elements, and its helpers for indices."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from . import _functions as f
from ._convert import ShapeLike, TensorLike, as_tensor, to_axes, to_sizes, to_tensors
from ._errors import ArgumentError, ShapeError
from ._makers import asarray, linspace
from ._tensor import Tensor

__all__ = [
    "apply_along_axis", "array_split", "atleast_1d", "atleast_2d", "atleast_3d", "block", "c_", "compress", "diag",
    "diag_indices", "extract", "fill_diagonal", "fliplr", "flipud", "fromfunction", "hsplit", "identity", "indices",
    "ix_", "meshgrid", "mgrid", "ogrid", "put", "put_along_axis", "r_", "split", "tri", "tril_indices", "triu_indices",
    "vsplit",
]  # fmt: skip


def _of_each(function: Callable[[TensorLike], Tensor], least: int) -> Callable[..., Any]:
    def of_each(*arrays: TensorLike) -> Any:
        results = [x if x.ndim >= least else function(x) for x in to_tensors(arrays)]
        return results[0] if len(results) == 1 else tuple(results)

    of_each.__name__ = of_each.__qualname__ = function.__name__
    of_each.__doc__ = f"Each with at least {least} dimensions."
    return of_each


atleast_1d, atleast_2d, atleast_3d = _of_each(f.atleast_1d, 1), _of_each(f.atleast_2d, 2), _of_each(f.atleast_3d, 3)


def _views(cut: Callable[..., tuple[Tensor, ...]], x: TensorLike, how: Any, axis: int) -> list[Tensor]:
    x = as_tensor(x)
    (axis,) = to_axes(axis, x.ndim)
    if hasattr(how, "__len__") and getattr(how, "ndim", 1) > 0:
        ends = [*to_sizes(how.tolist() if hasattr(how, "tolist") else how), None]
    else:
        ends = list(itertools.accumulate(part.size for part in cut(f.zeros(x.shape[axis]), int(how))))
    return [x[(*[slice(None)] * axis, slice(start, end))] for start, end in itertools.pairwise([0, *ends])]


def split(ary: TensorLike, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    """Views of that many equal parts, or of those between the indices."""
    return _views(f.split, ary, indices_or_sections, axis)


def array_split(ary: TensorLike, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    """As split, but the parts may differ by one."""
    return _views(f.array_split, ary, indices_or_sections, axis)


def hsplit(ary: TensorLike, indices_or_sections: Any) -> list[Tensor]:
    """split along the second axis, or a vector's only one."""
    return split(ary := as_tensor(ary), indices_or_sections, int(ary.ndim > 1))


def vsplit(ary: TensorLike, indices_or_sections: Any) -> list[Tensor]:
    """split along the first axis."""
    return split(ary, indices_or_sections)


def fliplr(m: TensorLike) -> Tensor:
    """A view with the columns reversed."""
    return f.flip(m, 1)


def flipud(m: TensorLike) -> Tensor:
    """A view with the rows reversed."""
    return f.flip(m, 0)


def diag(v: TensorLike, k: SupportsIndex = 0) -> Tensor:
    """A matrix with that diagonal, or a read-only view of a matrix's diagonal."""
    v = as_tensor(v)
    return f.diagonal(v, k) if v.ndim == 2 else f.diag(v, k)


def block(arrays: Any) -> Tensor:
    """Nested lists of blocks, joined: the innermost along the last axis."""

    def depth(items: Any) -> int:
        return 1 + depth(items[0]) if isinstance(items, list) and items else 0

    def join(items: Any, levels: int) -> Tensor:
        if isinstance(items, list) != (levels > 0):
            raise ArgumentError("[block] the lists must all be nested equally deep, and none be empty")
        parts = [join(item, levels - 1) for item in items] if levels else [as_tensor(items)]
        rank = max(depth(arrays), *(part.ndim for part in parts))
        return f.concat([part[(None,) * (rank - part.ndim)] for part in parts], -levels) if levels else parts[0].copy()

    return join(arrays, depth(arrays))


def identity(n: SupportsIndex, dtype: DTypeLike | None = None) -> Tensor:
    """eye(n)"""
    return f.eye(n, dtype=dtype)


def tri(N: SupportsIndex, M: SupportsIndex | None = None, k: SupportsIndex = 0, dtype: DTypeLike = float) -> Tensor:
    """Ones up to a diagonal."""
    return f.tril(f.ones((N, N if M is None else M), dtype), k)


def tril_indices(n: SupportsIndex, k: SupportsIndex = 0, m: SupportsIndex | None = None) -> tuple[Tensor, ...]:
    """The rows and the columns of a lower triangle."""
    return f.nonzero(tri(n, m, k, bool))


def triu_indices(n: SupportsIndex, k: SupportsIndex = 0, m: SupportsIndex | None = None) -> tuple[Tensor, ...]:
    """The rows and the columns of an upper triangle."""
    return f.nonzero(~tri(n, m, operator.index(k) - 1, bool))


def diag_indices(n: int, ndim: int = 2) -> tuple[Tensor, ...]:
    """Those of the main diagonal."""
    return (f.arange(n),) * ndim


def _cycled(values: TensorLike, count: int, like: Tensor) -> Tensor:
    row = asarray(values, like.dtype, device=like.device).reshape(-1)
    return f.tile(row, -(-count // max(row.size, 1)))[:count]


def fill_diagonal(a: Tensor, val: TensorLike) -> None:
    """Sets the main diagonal, in place."""
    if a.ndim < 2 or (a.ndim > 2 and len(set(a.shape)) > 1):
        raise ShapeError(f"[fill_diagonal] shape {a.shape} has no main diagonal")
    a[(f.arange(min(a.shape), device=a.device),) * a.ndim] = _cycled(val, min(a.shape), a)


def put(a: Tensor, ind: TensorLike, v: TensorLike) -> None:
    """a.flat[ind] = v, with v repeated as needed."""
    places = asarray(ind, device=a.device).reshape(-1)
    a.flat[places] = _cycled(v, places.size, a)


def put_along_axis(arr: Tensor, indices: TensorLike, values: TensorLike, axis: int | None) -> None:
    """Writes values where take_along_axis would read, in place."""
    arr[...] = f.put_along_axis(arr, indices, values, axis)


def compress(condition: TensorLike, a: TensorLike, axis: int | None = None) -> Tensor:
    """The slices of an axis where the condition holds."""
    condition, a = to_tensors([condition, a])
    return f.take(a, f.flatnonzero(condition), axis)


def extract(condition: TensorLike, arr: TensorLike) -> Tensor:
    """The elements where the condition holds."""
    return compress(condition, arr)


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: TensorLike, *arguments: Any, **options: Any) -> Tensor:
    """Calls a function for each vector along an axis, one after another."""
    rows = f.moveaxis(arr, axis, -1)
    (axis,) = to_axes(axis, rows.ndim)
    results = f.stack(
        [func1d(rows[at], *arguments, **options) for at in itertools.product(*map(range, rows.shape[:-1]))]
    )
    results = results.reshape(rows.shape[:-1] + results.shape[1:])
    own = range(rows.ndim - 1, results.ndim)
    return f.moveaxis(results, tuple(own), tuple(range(axis, axis + len(own))))


def meshgrid(*xi: TensorLike, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> tuple[Tensor, ...]:
    """Each vector repeated along the others' axes."""
    return f.meshgrid(xi, indexing, sparse)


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
    return f.meshgrid(places, "ij", True)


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
        model: Any = False
        for item, part in sorted(zip(items, parts, strict=True), key=lambda pair: isinstance(pair[0], (int, float))):
            model = model + (item if isinstance(item, (int, float)) else f.zeros(0, part.dtype, device=part.device))
        return self._join([f.atleast_1d(part.astype(as_tensor(model).dtype)) for part in parts])


mgrid, ogrid = _Grid(False), _Grid(True)
r_ = _Joiner(f.concat)
c_ = _Joiner(lambda parts: f.concat([x[:, None] if x.ndim == 1 else x for x in parts], -1))
