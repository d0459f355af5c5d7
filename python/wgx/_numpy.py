"""NumPy's names and forms that the library's registry does not have."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec, SupportsIndex, TypeVar

from numpy.typing import DTypeLike

from . import _functions as f
from . import _native
from ._convert import ShapeLike, TensorLike, as_tensor, to_tensors
from ._dtypes import as_dtype, kind_of, require_cast
from ._errors import ArgumentError
from ._outputs import Out, deliver
from ._tensor import Tensor

__all__ = [
    "absolute", "all", "amax", "amin", "any", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh",
    "argmax", "argmin", "argsort", "around", "bitwise_not", "clip", "compute", "concat", "concatenate", "conjugate",
    "copyto", "cumprod", "cumsum", "imag", "invert", "left_shift", "max", "mean", "min",
    "mod", "power", "prod", "ravel", "real", "reciprocal", "reshape", "right_shift", "rint",
    "round", "sort", "stack", "std", "sum", "take", "transpose", "true_divide", "var", "where",
]  # fmt: skip

P = ParamSpec("P")
R = TypeVar("R")


def _function(method: Callable[Concatenate[Tensor, P], R]) -> Callable[Concatenate[TensorLike, P], R]:
    @functools.wraps(method)
    def function(x: TensorLike, /, *arguments: P.args, **options: P.kwargs) -> R:
        return method(x if type(x) is Tensor else as_tensor(x), *arguments, **options)

    function.__qualname__ = function.__name__
    return function


def compute(*tensors: Any) -> Any:
    """Queues the pending work of tensors, or of lists of them, and gives back what it was given. It does not wait."""
    for x in tensors:
        if type(x) is not Tensor:
            flat = (item for each in tensors for item in (each if isinstance(each, (list, tuple)) else [each]))
            _native.compute(to_tensors(flat))
            break
    else:
        _native.compute(tensors)
    return tensors[0] if len(tensors) == 1 else tensors


def real(x: TensorLike) -> Tensor:
    """A view of the real parts."""
    return as_tensor(x).real


def imag(x: TensorLike) -> Tensor:
    """A view of the imaginary parts."""
    return as_tensor(x).imag


def rint(x: TensorLike, out: Out = None, **options: Any) -> Tensor:
    """The nearest whole number as a float, ties to even."""
    x = as_tensor(x)
    return f.round(x if kind_of(x.dtype) in "fc" else x.astype(f.sqrt(x).dtype), out, **options)


def reciprocal(x: TensorLike, out: Out = None, **options: Any) -> Tensor:
    """1 / x. As in NumPy, integers give integers."""
    x = as_tensor(x)
    if kind_of(x.dtype) in "fc" or options.get("dtype") is not None:
        return f.reciprocal(x, out, **options)
    whole = x.astype("int8") if x.dtype == bool else x
    return f.multiply(whole, abs(whole) == 1, out, **options)


def clip(
    x: TensorLike,
    a_min: TensorLike | None = None,
    a_max: TensorLike | None = None,
    out: Out = None,
    *,
    min: TensorLike | None = None,
    max: TensorLike | None = None,
) -> Tensor:
    """Kept between bounds; NaN wins."""
    return deliver("clip", f.clip(x, min if a_min is None else a_min, max if a_max is None else a_max), out)


def sort(
    x: TensorLike,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> Tensor:
    """Sorted, stably, with NaN last."""
    return f.sort(x, axis, descending)


def reshape(x: TensorLike, shape: ShapeLike, order: str = "C", *, copy: bool | None = None) -> Tensor:
    """The same elements in another shape; one size may be -1. It is a view where strides allow."""
    return as_tensor(x).reshape(shape, order=order, copy=copy)


def _joined(
    name: str, arrays: Iterable[TensorLike], axis: Any, out: Out, dtype: DTypeLike | None, casting: str
) -> Tensor:
    parts = to_tensors(arrays)
    if dtype is not None:
        parts = [part.astype(dtype, casting=casting, copy=False) for part in parts]
    return deliver(name, (f.stack if name == "stack" else f.concat)(parts, axis), out, casting)


def concat(
    arrays: Iterable[TensorLike],
    axis: SupportsIndex | None = 0,
    out: Out = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Tensor:
    """Joined along an axis, or flattened and joined for None."""
    return _joined("concat", arrays, axis, out, dtype, casting)


def stack(
    arrays: Iterable[TensorLike],
    axis: SupportsIndex = 0,
    out: Out = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Tensor:
    """Joined along a new axis."""
    return _joined("stack", arrays, axis, out, dtype, casting)


def copyto(dst: Any, src: TensorLike, casting: str = "same_kind", where: TensorLike = True) -> None:
    """dst[...] = src, where a mask is set."""
    if type(src) not in (bool, int):
        require_cast("copyto", as_tensor(src).dtype, as_dtype(dst.dtype), casting)
    dst[...] = src if where is True else f.masked_fill(dst, where, src)


def where(c: TensorLike, a: TensorLike | None = None, b: TensorLike | None = None) -> Any:
    """a where c is not zero, else b. With c alone it is nonzero(c)."""
    if a is None and b is None:
        return f.nonzero(c)
    if a is None or b is None:
        raise ArgumentError("[where] give both a and b, or neither")
    return f.where(c, a, b)


sum, prod, mean = _function(Tensor.sum), _function(Tensor.prod), _function(Tensor.mean)
min, max, var, std = _function(Tensor.min), _function(Tensor.max), _function(Tensor.var), _function(Tensor.std)
any, all = _function(Tensor.any), _function(Tensor.all)
argmin, argmax, argsort = _function(Tensor.argmin), _function(Tensor.argmax), _function(Tensor.argsort)
cumsum, cumprod, take = _function(Tensor.cumsum), _function(Tensor.cumprod), _function(Tensor.take)
round, ravel = _function(Tensor.round), _function(Tensor.ravel)

concatenate, transpose, conjugate, around = concat, f.permute_dims, f.conj, round
absolute, power, mod, true_divide, amin, amax = f.abs, f.pow, f.remainder, f.divide, min, max
invert, left_shift, right_shift = f.bitwise_invert, f.bitwise_left_shift, f.bitwise_right_shift
bitwise_not = invert
arcsin, arccos, arctan, arctan2 = f.asin, f.acos, f.atan, f.atan2
arcsinh, arccosh, arctanh = f.asinh, f.acosh, f.atanh
