"""Tensor's methods that have NumPy's names, but for the reductions."""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex, TypeVar

import numpy
from numpy.typing import DTypeLike

from . import _native
from ._convert import Axes, TensorLike, as_assigned, call, laid_out_like, to_axes, to_tensors
from ._dtypes import DTYPES, as_dtype, kind_of, require_cast
from ._errors import ArgumentError
from ._flat import Flat
from ._outputs import Out, deliver
from ._reductions import Reductions

T = TypeVar("T", bound="Methods")


def require_row_major(function: str, order: str | None, allowed: str = "C") -> None:
    if order is not None and order not in allowed:
        raise ArgumentError(f"[{function}] order={order!r} is not supported; work on the transpose")


def _round_floats(x: Any, decimals: int) -> Any:
    if x.dtype.kind == "c":
        result = x.copy() if x.ndim else x[None].copy()
        result.real, result.imag = _round_floats(x.real, decimals), _round_floats(x.imag, decimals)
        return result.reshape(x.shape)[()] if x.ndim == 0 else result
    wide = x if x.dtype.itemsize >= 4 else call("astype", x, "float32")
    scale = 10.0 ** min(abs(decimals), 308)
    rounded = call("round", wide * scale) / scale if decimals > 0 else call("round", wide / scale) * scale
    # A number that overflows when it is scaled has no such decimals.
    return call("astype", call("where", call("isinf", rounded) & (decimals > 0), wide, rounded), x.dtype)


def _round_integers(x: Any, unit: int) -> Any:
    wide = call("astype", x, "uint64" if x.dtype.kind == "u" else "int64")
    if unit > numpy.iinfo(wide.dtype).max:
        return x * 0
    below, rest = divmod(wide, unit)
    return call("astype", (below + (rest + (below & 1) > unit // 2)) * unit, x.dtype)


class Methods(Reductions):
    __slots__ = ()

    @property
    def flat(self) -> Flat:
        """Its elements in row-major order."""
        return Flat(self)

    @flat.setter
    def flat(self, value: TensorLike) -> None:
        Flat(self)[:] = value

    @property
    def strides(self) -> tuple[int, ...]:
        """The bytes from each element to the next along each axis, as NumPy would have them."""
        _, _, in_base, part = _native.place_of(self)
        # strides_of gives 0 for an axis of one element.
        strides = (stride or own for stride, own in zip(_native.strides_of(self), in_base, strict=True))
        return tuple(stride * (2 if part else 1) * self.dtype.itemsize for stride in strides)

    @property
    def dtype(self) -> numpy.dtype[Any]:
        """NumPy's own object for it."""
        return DTYPES[_native.dtype_of(self)]

    def _part(self: T, imaginary: bool) -> T:
        if _native.is_scalar(self):
            return call("imag" if imaginary else "real", self)
        if self.dtype.kind == "c":
            return _native.part(self, imaginary)
        return call("broadcast_to", call("imag", self), self.shape) if imaginary else self

    @property
    def real(self: T) -> T:
        """A view of the real parts."""
        return self._part(False)

    @real.setter
    def real(self, value: TensorLike) -> None:
        self._part(False).fill(value)

    @property
    def imag(self: T) -> T:
        """A view of the imaginary parts."""
        return self._part(True)

    @imag.setter
    def imag(self, value: TensorLike) -> None:
        self._part(True).fill(value)

    def conj(self: T) -> T:
        """With the imaginary parts negated."""
        return call("conj", self) if self.dtype.kind == "c" else self

    conjugate = conj

    def astype(
        self: T, dtype: DTypeLike, order: str = "K", casting: str = "unsafe", subok: bool = True, copy: bool = True
    ) -> T:
        """Cast; float to integer truncates and saturates."""
        require_row_major("astype", order, "CKA")
        require_cast("astype", self.dtype, as_dtype(dtype), casting)
        if as_dtype(dtype) == self.dtype:
            return self.copy(order) if copy or (order == "C" and not _native.is_dense(self)) else self
        result = call("astype" if _native.is_scalar(self) else "asarray", self, dtype)
        return result.copy() if order == "C" else result

    def copy(self: T, order: str = "C") -> T:
        """A new array with the same values."""
        require_row_major("copy", order, "CKA")
        result = _native.copy(self, _native.is_scalar(self))
        return result if order == "C" else laid_out_like(result, self)

    def fill(self, value: TensorLike) -> None:
        """Sets every element."""
        _native.set_item(self, ..., as_assigned(value, self))

    def reshape(self: T, *shape: Any, order: str = "C", copy: bool | None = None) -> T:
        """x.reshape(2, 3) or x.reshape((2, 3)). It is a view where strides allow."""
        require_row_major("reshape", order)
        result = call("reshape", self.copy() if copy else self, shape[0] if len(shape) == 1 else shape)
        if copy is False and result.base is None:
            raise ArgumentError("[reshape] this needs a copy")
        return result

    def ravel(self: T, order: str = "C") -> T:
        """With one dimension. It is a view if the elements lie densely."""
        return self.reshape(-1, order=order, copy=not _native.is_dense(self) or None)

    def flatten(self: T, order: str = "C") -> T:
        """A copy with one dimension."""
        return self.reshape(-1, order=order, copy=True)

    def transpose(self: T, *axes: Any) -> T:
        """A view with the axes in this order, or else reversed."""
        return call("permute_dims", self, axes[0] if len(axes) == 1 else axes or None)

    def swapaxes(self: T, axis1: int, axis2: int) -> T:
        """A view with two axes exchanged."""
        return call("swapaxes", self, axis1, axis2)

    def diagonal(self: T, offset: int = 0, axis1: int = 0, axis2: int = 1) -> T:
        """A read-only view of a diagonal of two axes."""
        return call("diagonal", self, offset, axis1, axis2)

    def trace(self: T, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None) -> T:
        """Its sum."""
        return call("trace", self, offset, axis1, axis2, dtype)

    def repeat(self: T, repeats: TensorLike, axis: SupportsIndex | None = None) -> T:
        """Each element repeated."""
        return call("repeat", self, repeats, axis)

    def squeeze(self: T, axis: Axes = None) -> T:
        """A view without axes of size 1."""
        return call("squeeze", self, axis)

    def round(self: T, decimals: int = 0, out: Out = None) -> T:
        """Rounded to that many decimals, ties to even."""
        if decimals == 0 or (decimals > 0 and kind_of(self.dtype) in "biu"):
            return deliver("round", call("round", self), out)
        if kind_of(self.dtype) in "biu":
            return deliver("round", _round_integers(self, 10**-decimals), out)
        return deliver("round", _round_floats(self, decimals), out)

    def clip(self: T, min: TensorLike | None = None, max: TensorLike | None = None, out: Out = None) -> T:
        """Kept between bounds; NaN wins."""
        return deliver("clip", call("clip", self, min, max), out)

    def dot(self: T, b: TensorLike, out: Out = None) -> T:
        """Sums over its last axis and the last but one of b."""
        return deliver("dot", call("dot", self, b), out)

    def take(
        self: T, indices: TensorLike, axis: SupportsIndex | None = None, out: Out = None, mode: str = "raise"
    ) -> T:
        """The slices of an axis at the indices. One that is out of range may also "wrap" or "clip"."""
        if mode not in ("raise", "wrap", "clip"):
            raise ArgumentError(f"[take] mode is 'raise', 'wrap' or 'clip', not {mode!r}")
        if mode != "raise":
            size = self.size if axis is None else self.shape[to_axes(axis, self.ndim)[0]]
            given = to_tensors([self, indices])[1]
            given = given.astype("int64") if kind_of(given.dtype) in "iu" else given
            indices = given % max(size, 1) if mode == "wrap" else given.clip(0, size - 1)
        return deliver("take", call("take", self, indices, axis), out)

    def nonzero(self: T) -> tuple[T, ...]:
        """For each axis, the indices of the elements that are not zero."""
        return call("nonzero", self)

    def searchsorted(self: T, v: TensorLike, side: str = "left", sorter: TensorLike | None = None) -> T:
        """Where each element of v would go into this sorted vector."""
        return call("searchsorted", self, v, side, sorter)

    # Every sort is stable, so `kind` and `stable` change nothing.

    def sort(self, axis: SupportsIndex = -1, kind: str | None = None, *, stable: bool | None = None) -> None:
        """Sorts this tensor, stably, with NaN last."""
        self.fill(call("sort", self, operator.index(axis), False))

    def partition(self, kth: Any, axis: SupportsIndex = -1) -> None:
        """Puts the kth element in its sorted place, with no larger one before."""
        self.fill(call("partition", self, kth, operator.index(axis)))

    def argpartition(self: T, kth: Any, axis: SupportsIndex | None = -1) -> T:
        """The indices that would."""
        return call("argpartition", self, kth, axis)

    def argsort(
        self: T,
        axis: SupportsIndex | None = -1,
        kind: str | None = None,
        *,
        stable: bool | None = None,
        descending: bool = False,
    ) -> T:
        """The indices that sort it."""
        return call("argsort", self, axis, descending)
