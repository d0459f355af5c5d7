"""NumPy's forms of the statistics and the searches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

import numpy
from numpy.typing import DTypeLike

from . import _functions as f
from ._convert import NUMBERS, Axes, TensorLike, as_tensor, to_tensors
from ._dispatch import on_copies
from ._errors import ArgumentError
from ._floats import pinned
from ._outputs import Out, deliver, working_dtype
from ._reductions import mean_dtype, spread_arguments
from ._tensor import Tensor

__all__ = [
    "array_equal", "average", "histogram", "histogram2d", "histogram_bin_edges", "isin", "median", "nan_to_num",
    "nanargmax", "nanargmin", "nancumsum", "nanmax", "nanmean", "nanmedian", "nanmin", "nanpercentile", "nanprod",
    "nanquantile", "nanstd", "nansum", "nanvar", "percentile", "ptp", "quantile",
]  # fmt: skip

Reduction = Callable[..., Tensor]


def _named_as(inner: Reduction, outer: Reduction) -> Reduction:
    outer.__name__ = outer.__qualname__ = inner.__name__
    outer.__doc__ = inner.__doc__
    return outer


def _plain(inner: Reduction) -> Reduction:
    def outer(a: TensorLike, axis: Axes = None, out: Out = None, keepdims: bool = False) -> Tensor:
        return deliver(inner.__name__, inner(a, axis, keepdims), out, "unsafe")

    return _named_as(inner, outer)


def _total(inner: Reduction) -> Reduction:
    def outer(
        a: TensorLike, axis: Axes = None, dtype: DTypeLike | None = None, out: Out = None, keepdims: bool = False
    ) -> Tensor:
        a = as_tensor(a)
        dtype = (mean_dtype if inner is f.nanmean else working_dtype)(dtype, out, a)
        return deliver(inner.__name__, inner(a, axis, keepdims, dtype), out, "unsafe")

    return _named_as(inner, outer)


def _spread(inner: Reduction) -> Reduction:
    def outer(
        a: TensorLike,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Out = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        correction: float | None = None,
    ) -> Tensor:
        values, ddof = spread_arguments(inner.__name__, as_tensor(a), dtype, ddof, correction)
        result = inner(values, axis, ddof, keepdims)
        return deliver(inner.__name__, result if dtype is None else f.astype(result, dtype), out, "unsafe")

    return _named_as(inner, outer)


def _middle(inner: Reduction) -> Reduction:
    def outer(
        a: TensorLike, axis: Axes = None, out: Out = None, overwrite_input: bool = False, keepdims: bool = False
    ) -> Tensor:
        return deliver(inner.__name__, inner(a, axis, keepdims), out, "unsafe")

    return _named_as(inner, outer)


def _is_whole(q: TensorLike) -> bool:
    return (q if isinstance(q, Tensor) else numpy.asarray(pinned(q))).dtype.kind in "iu"


def _ranked(inner: Reduction, unit: int) -> Reduction:
    def outer(
        a: TensorLike,
        q: TensorLike,
        axis: Axes = None,
        out: Out = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
    ) -> Tensor:
        a = as_tensor(a)
        if unit == 1 and method == "linear" and _is_whole(q):
            method = "lower"  # As in NumPy, the ends keep their dtype.
        if isinstance(q, Tensor) or type(pinned(q)) in NUMBERS:
            return deliver(inner.__name__, inner(a, q, axis, method, keepdims), out, "unsafe")
        shares = numpy.asarray(q)
        if not numpy.all((shares >= 0) & (shares <= unit)):
            raise ArgumentError(f"[{inner.__name__}] q must be from 0 to {unit}")
        # A list's digits choose the elements, whatever the defaults.
        result = inner(a, shares, axis, method, keepdims)
        if result.dtype == "float64" and a.itemsize < 8 and not isinstance(q, (numpy.ndarray, numpy.generic)):
            result = result.astype(float)
        return deliver(inner.__name__, result, out, "unsafe")

    return _named_as(inner, outer)


ptp, nanmin, nanmax, nanargmin, nanargmax = map(_plain, (f.ptp, f.nanmin, f.nanmax, f.nanargmin, f.nanargmax))
nansum, nanprod, nanmean = map(_total, (f.nansum, f.nanprod, f.nanmean))
nanvar, nanstd = _spread(f.nanvar), _spread(f.nanstd)
median, nanmedian = _middle(f.median), _middle(f.nanmedian)
quantile, nanquantile = _ranked(f.quantile, 1), _ranked(f.nanquantile, 1)
percentile, nanpercentile = _ranked(f.percentile, 100), _ranked(f.nanpercentile, 100)


def nancumsum(a: TensorLike, axis: SupportsIndex | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """The running sum without NaN."""
    return f.cumsum(f.masked_fill(a := as_tensor(a), f.isnan(a), False), axis, dtype=dtype)


def nan_to_num(
    x: TensorLike, copy: bool = True, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Any:
    """With finite numbers for NaN and the infinities. With copy=False it changes x."""
    result = f.nan_to_num(x, nan, posinf, neginf)
    return deliver("nan_to_num", result, x if not copy and isinstance(x, (Tensor, numpy.ndarray)) and x.ndim else None)


def average(
    a: TensorLike,
    axis: Axes = None,
    weights: TensorLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean, and if `returned` the sum of the weights too."""
    a = as_tensor(a)
    result = f.average(a, axis, weights, keepdims)
    if not returned:
        return result
    if weights is None:
        return result, f.full_like(result, a.size / max(result.size, 1))[()]
    given = f.astype(weights, result.dtype)
    total = f.sum(given, axis, keepdims) if given.shape == a.shape else f.sum(given)
    return result, f.zeros_like(result) + total.to_device(result.device)


def _bins(bins: Any) -> Any:
    return bins.__index__() if not hasattr(bins, "__len__") or getattr(bins, "ndim", 1) == 0 else bins


def histogram_bin_edges(a: TensorLike, bins: Any = 10, range: Sequence[float] | None = None) -> Tensor:
    """Those that histogram takes. A rule such as "auto" is NumPy's, on a copy."""
    if not isinstance(bins, str):
        return histogram(a, bins, range)[1]
    a = as_tensor(a)
    return to_tensors([a, on_copies("histogram_bin_edges", numpy.histogram_bin_edges, [a, bins, range], {})])[1]


def histogram(
    x: TensorLike,
    bins: Any = 10,
    range: Sequence[float] | None = None,
    density: bool | None = None,
    weights: TensorLike | None = None,
) -> tuple[Tensor, Tensor]:
    """(counts, edges) of equal bins, or between edges; NaN and values outside are left out."""
    bins = histogram_bin_edges(x, bins, range) if isinstance(bins, str) else bins
    return f.histogram(x, _bins(bins), range, bool(density), weights)


def histogram2d(
    x: TensorLike,
    y: TensorLike,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: TensorLike | None = None,
) -> tuple[Tensor, ...]:
    """(counts, x_edges, y_edges) of points. `bins` is for both axes, or has an entry for each."""
    x_bins, y_bins = bins if hasattr(bins, "__len__") and len(bins) == 2 else (bins, bins)
    x_range, y_range = (None, None) if range is None else range
    return f.histogram2d(x, y, _bins(x_bins), _bins(y_bins), x_range, y_range, bool(density), weights)


def isin(element: TensorLike, test_elements: TensorLike, assume_unique: bool = False, invert: bool = False) -> Tensor:
    """Whether each element is among those, or with `invert` is not."""
    found = f.isin(element, test_elements)
    return ~found if invert else found


def array_equal(a1: TensorLike, a2: TensorLike, equal_nan: bool = False) -> bool:
    """Whether shapes and elements are the same. It waits for the device."""
    return bool(f.array_equal(a1, a2, equal_nan))
