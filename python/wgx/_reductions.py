"""Tensor's methods that reduce and scan, with NumPy's arguments."""

from __future__ import annotations

from typing import Any, SupportsIndex, TypeVar

from numpy.typing import DTypeLike

from ._convert import Axes, TensorLike, call, device_among, to_tensor
from ._dtypes import as_dtype, kind_of, number_of
from ._errors import ArgumentError
from ._native import Cell
from ._outputs import Out, as_mask, deliver, working_dtype

T = TypeVar("T", bound="Reductions")


def _masked(name: str, x: Any, where: Any, filler: Any) -> Any:
    return x if where is True else call("masked_fill", x, ~as_mask(name, where, x), filler)


def _count(name: str, x: Any, axis: Axes, keepdims: bool, where: Any) -> Any:
    return call("count_nonzero", call("broadcast_to", as_mask(name, where, x), x.shape), axis, keepdims)


def _initial(value: Any, like: Any) -> Any:
    return to_tensor(value, number_of(like.dtype), device_among([like]))


def _total(name: str, x: Any, axis: Axes, dtype: Any, out: Any, keepdims: bool, initial: Any, where: Any) -> Any:
    result = call(name, _masked(name, x, where, name == "prod"), axis, keepdims, working_dtype(dtype, out, x))
    if initial is not None:
        result = call("add" if name == "sum" else "multiply", result, _initial(initial, result))
    return deliver(name, result, out, "unsafe")


def _extreme(name: str, x: Any, axis: Axes, out: Out, keepdims: bool, initial: Any, where: Any) -> Any:
    if initial is None:
        if where is not True:
            raise ArgumentError(f"[{name}] `where` needs `initial`")
        return deliver(name, call(name, x, axis, keepdims), out, "unsafe")
    first = _initial(initial, x)
    if x.size == 0:
        shape = call("sum", x, axis, keepdims, None).shape
        return deliver(name, call("broadcast_to", first, shape).copy()[()], out)
    values = call(name + "imum", _masked(name, x, where, first), first)
    return deliver(name, call(name, values, axis, keepdims), out, "unsafe")


def _mean(x: Any, axis: Axes, dtype: Any, keepdims: bool, where: Any) -> Any:
    if where is True:
        return call("mean", x, axis, keepdims, dtype)
    dtype = call("mean", x, (), False, dtype).dtype
    wide = "complex128" if dtype.kind == "c" else "float64"
    total = call("sum", _masked("mean", x, where, 0), axis, keepdims, wide)
    return call("astype", total / _count("mean", x, axis, keepdims, where), dtype)


def mean_dtype(dtype: DTypeLike | None, out: Any, x: Any) -> DTypeLike | None:
    """Integers are added exactly in any case."""
    return working_dtype(dtype, out, x) if kind_of(x.dtype) in "fc" else dtype


def spread_arguments(name: str, x: Any, dtype: Any, ddof: float, correction: float | None) -> tuple[Any, float]:
    if correction is not None and ddof != 0:
        raise ArgumentError(f"[{name}] give ddof or correction, not both")
    if dtype is not None and kind_of(as_dtype(dtype)) in "fc" and x.dtype.kind != "c":
        x = call("astype", x, dtype)
    return x, ddof if correction is None else correction


def _spread(
    name: str, x: Any, axis: Axes, dtype: Any, out: Out, ddof: float, keepdims: bool, where: Any, correction: Any
) -> Any:
    x, ddof = spread_arguments(name, x, dtype, ddof, correction)
    if where is True:
        result = call(name, x, axis, ddof, keepdims)
    else:
        size = call("abs", x - _mean(x, axis, None, True, where))
        total = call("sum", _masked(name, size * size, where, 0), axis, keepdims, None)
        variance = total / call("maximum", _count(name, x, axis, keepdims, where) - ddof, 0)
        result = call("astype", variance if name == "var" else call("sqrt", variance), size.dtype)
    return deliver(name, result if dtype is None else call("astype", result, dtype), out, "unsafe")


def _scan(name: str, x: Any, axis: Any, dtype: Any, out: Any, exclusive: bool, reverse: bool) -> Any:
    return deliver(name, call(name, x, axis, exclusive, reverse, working_dtype(dtype, out, x)), out, "unsafe")


class Reductions(Cell):
    __slots__ = ()

    def sum(
        self: T,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Out = None,
        keepdims: bool = False,
        initial: complex | None = None,
        where: TensorLike = True,
    ) -> T:
        """The sum. Integers give 64 bits."""
        return _total("sum", self, axis, dtype, out, keepdims, initial, where)

    def prod(
        self: T,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Out = None,
        keepdims: bool = False,
        initial: complex | None = None,
        where: TensorLike = True,
    ) -> T:
        """The product. Integers give 64 bits."""
        return _total("prod", self, axis, dtype, out, keepdims, initial, where)

    def min(
        self: T,
        axis: Axes = None,
        out: Out = None,
        keepdims: bool = False,
        initial: complex | None = None,
        where: TensorLike = True,
    ) -> T:
        """The smallest; NaN wins."""
        return _extreme("min", self, axis, out, keepdims, initial, where)

    def max(
        self: T,
        axis: Axes = None,
        out: Out = None,
        keepdims: bool = False,
        initial: complex | None = None,
        where: TensorLike = True,
    ) -> T:
        """The largest; NaN wins."""
        return _extreme("max", self, axis, out, keepdims, initial, where)

    def mean(
        self: T,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Out = None,
        keepdims: bool = False,
        *,
        where: TensorLike = True,
    ) -> T:
        """The mean. Integers are added exactly."""
        return deliver("mean", _mean(self, axis, mean_dtype(dtype, out, self), keepdims, where), out, "unsafe")

    def var(
        self: T,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Out = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: TensorLike = True,
        correction: float | None = None,
    ) -> T:
        """The variance; ddof=1, or correction=1, gives that of a sample."""
        return _spread("var", self, axis, dtype, out, ddof, keepdims, where, correction)

    def std(
        self: T,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Out = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: TensorLike = True,
        correction: float | None = None,
    ) -> T:
        """The standard deviation; ddof=1, or correction=1, gives that of a sample."""
        return _spread("std", self, axis, dtype, out, ddof, keepdims, where, correction)

    def any(self: T, axis: Axes = None, out: Out = None, keepdims: bool = False, *, where: TensorLike = True) -> T:
        """Whether any is not zero."""
        return deliver("any", call("any", _masked("any", self, where, False), axis, keepdims), out)

    def all(self: T, axis: Axes = None, out: Out = None, keepdims: bool = False, *, where: TensorLike = True) -> T:
        """Whether all are not zero."""
        return deliver("all", call("all", _masked("all", self, where, True), axis, keepdims), out)

    def argmin(self: T, axis: Axes = None, out: Out = None, *, keepdims: bool = False) -> T:
        """The position of the first NaN, else of the first smallest."""
        return deliver("argmin", call("argmin", self, axis, keepdims), out)

    def argmax(self: T, axis: Axes = None, out: Out = None, *, keepdims: bool = False) -> T:
        """The position of the first NaN, else of the first largest."""
        return deliver("argmax", call("argmax", self, axis, keepdims), out)

    def cumsum(
        self: T,
        axis: SupportsIndex | None = None,
        dtype: DTypeLike | None = None,
        out: Out = None,
        *,
        exclusive: bool = False,
        reverse: bool = False,
    ) -> T:
        """The running sum. Integers give 64 bits."""
        return _scan("cumsum", self, axis, dtype, out, exclusive, reverse)

    def cumprod(
        self: T,
        axis: SupportsIndex | None = None,
        dtype: DTypeLike | None = None,
        out: Out = None,
        *,
        exclusive: bool = False,
        reverse: bool = False,
    ) -> T:
        """The running product. Integers give 64 bits."""
        return _scan("cumprod", self, axis, dtype, out, exclusive, reverse)
