"""NumPy's forms of the numerical functions, and the small ones that it has beside them."""

from __future__ import annotations

import math
import string
from collections.abc import Sequence
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from . import _functions as f
from . import _native
from ._convert import Axes, TensorLike, as_tensor, to_axes, to_tensors
from ._errors import ArgumentError, DTypeError
from ._makers import asarray, linspace
from ._outputs import Out, deliver, working_dtype
from ._tensor import Tensor

__all__ = [
    "angle", "cross", "degrees", "diff", "divmod", "dot", "ediff1d", "einsum", "fabs", "fix", "float_power", "gcd",
    "geomspace", "gradient", "iscomplex", "isneginf", "isposinf", "isreal", "lcm", "matvec", "modf", "outer",
    "piecewise", "radians", "unwrap", "vdot", "vecmat",
]  # fmt: skip

degrees, radians, fix = f.rad2deg, f.deg2rad, f.trunc


def dot(a: TensorLike, b: TensorLike, out: Out = None) -> Tensor:
    """Sums over the last axis of a and the last but one of b."""
    return deliver("dot", f.dot(a, b), out)


def vdot(a: TensorLike, b: TensorLike, /) -> Tensor:
    """The sum of conj(a) * b, of all elements."""
    return f.vecdot(*(x.reshape(-1) for x in to_tensors([a, b])))


def outer(a: TensorLike, b: TensorLike, out: Out = None) -> Tensor:
    """Each element of a times each of b."""
    return deliver("outer", f.outer(a, b), out)


def cross(
    a: TensorLike, b: TensorLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Tensor:
    """The cross product of vectors of 3, which lie along these axes of a, b and the result, or along `axis` of all."""
    if axis is not None:
        axisa = axisb = axisc = axis
    x, y = to_tensors([a, b])
    return f.moveaxis(f.cross(f.moveaxis(x, axisa, -1), f.moveaxis(y, axisb, -1)), -1, axisc).copy("K")


def _spelt(labels: Sequence[Any]) -> str:
    letters = string.ascii_uppercase + string.ascii_lowercase
    if not all(label is ... or 0 <= label < len(letters) for label in labels):
        raise ArgumentError(f"[einsum] subscripts are from 0 to {len(letters) - 1}, and these are {labels}")
    return "".join("..." if label is ... else letters[label] for label in labels)


def _as_view(subscripts: str, x: Tensor) -> Tensor | None:
    """As in NumPy, one operand that is not summed over gives a view."""
    given, arrow, wanted = subscripts.replace(" ", "").partition("->")
    unnamed = string.digits[: x.ndim - len(given) + 3] if "..." in given else ""
    given = given.replace("...", unnamed)
    wanted = wanted.replace("...", unnamed) if arrow else "".join(sorted(c for c in given if given.count(c) == 1))
    if set(wanted) != set(given) or x.ndim == 0:
        return None
    return _native.restride(x, [[axis for axis, label in enumerate(given) if label == each] for each in wanted])


def einsum(*operands: Any, out: Out = None, dtype: DTypeLike | None = None, optimize: Any = False) -> Tensor:
    """Sums of products, as in einsum("ij,jk->ik", a, b). It always looks for a good order."""
    if operands and isinstance(operands[0], str):
        subscripts, tensors = operands[0], to_tensors(operands[1:])
    else:
        subscripts = ",".join(map(_spelt, operands[1::2])) + (f"->{_spelt(operands[-1])}" if len(operands) % 2 else "")
        tensors = to_tensors(operands[:-1:2])
    dtype = working_dtype(dtype, out, *tensors)
    result = f.einsum(subscripts, tensors if dtype is None else [x.astype(dtype, casting="safe") for x in tensors])
    view = _as_view(subscripts, tensors[0]) if len(tensors) == 1 and dtype is None else None
    return deliver("einsum", result if view is None else view, out, "safe")


def diff(
    a: TensorLike,
    n: SupportsIndex = 1,
    axis: int = -1,
    prepend: TensorLike | None = None,
    append: TensorLike | None = None,
) -> Tensor:
    """The differences of neighbours, n times over, with values put before and after first."""
    a = as_tensor(a)
    if n == 0:
        return a
    if prepend is not None or append is not None:
        (axis,) = to_axes(axis, a.ndim)
        parts = to_tensors(part for part in (prepend, a, append) if part is not None)
        edge = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
        a = f.concat([part if part.ndim else f.broadcast_to(part, edge) for part in parts], axis)
    return f.diff(a, n, axis)


def gradient(y: TensorLike, /, *spacings: TensorLike, axis: Axes = None, edge_order: int = 1) -> Any:
    """The slope along each axis. A spacing is a distance, or a vector of places."""
    y = as_tensor(y)
    axes = to_axes(range(y.ndim) if axis is None else axis, y.ndim)
    if not spacings or (len(spacings) == 1 and as_tensor(spacings[0]).ndim == 0):
        spacings = (spacings or (1,)) * len(axes)
    if len(spacings) != len(axes):
        raise ArgumentError(f"[gradient] there are {len(spacings)} spacings for {len(axes)} axes")
    slopes = tuple(f.gradient(y, spacing, each, edge_order) for spacing, each in zip(spacings, axes, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


def angle(z: TensorLike, deg: bool = False) -> Tensor:
    """The angle of a complex number."""
    radian = f.angle(as_tensor(z))
    return f.rad2deg(radian) if deg else radian


def unwrap(p: TensorLike, discont: float | None = None, axis: int = -1, *, period: float = 2 * math.pi) -> Tensor:
    """With whole periods added, so that no step is larger than half of one."""
    p = as_tensor(p)
    if p.dtype.kind == "u":
        raise DTypeError(f"[unwrap] steps of {p.dtype} cannot be negative; cast it to a signed dtype")
    is_whole = p.dtype.kind == "i" and isinstance(period, int)
    half, steps = period // 2 if is_whole else period / 2, f.diff(p, 1, axis)
    wrapped = (steps + half) % period - half
    changes = f.where((wrapped == -half) & (steps > 0) & (2 * half == period), half, wrapped) - steps
    result = p + f.pad(
        f.cumsum(f.where(abs(steps) < (period / 2 if discont is None else discont), 0, changes), axis),
        [(int(each == axis % p.ndim), 0) for each in range(p.ndim)],
    )
    return result.astype(p.dtype) if is_whole else result


def geomspace(
    start: float, stop: float, num: int = 50, endpoint: bool = True, dtype: DTypeLike | None = None
) -> Tensor:
    """Values with one ratio between neighbours."""
    if not (min(start, stop) > 0 or max(start, stop) < 0):
        raise ArgumentError(f"[geomspace] {start} and {stop} must have one sign, and neither be 0")
    powers = linspace(math.log10(abs(start)), math.log10(abs(stop)), num, endpoint, dtype="float64")
    values = f.copysign(10.0**powers, start)
    values[num - 1 if endpoint else num :] = stop
    values[:1] = start
    return asarray(values, float if dtype is None else dtype)


def ediff1d(ary: TensorLike) -> Tensor:
    """diff of all the elements."""
    return f.diff(as_tensor(ary).reshape(-1))


def matvec(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """Each matrix times each vector."""
    a, b = to_tensors([x1, x2])
    return (a @ b[..., None]).squeeze(-1).copy()


def vecmat(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """The conjugate of each vector times each matrix."""
    a, b = to_tensors([x1, x2])
    return matvec(b.mT, a.conj())


def piecewise(x: TensorLike, condlist: Any, funclist: Sequence[Any]) -> Tensor:
    """Where a condition holds, its constant, or its function of those elements. One more is for the rest."""
    x = as_tensor(x)
    given = to_tensors([x, condlist])[1].astype(bool)
    masks = [given] if given.ndim <= min(x.ndim, 1) else list(given)
    if len(funclist) == len(masks) + 1:
        masks.append(~f.any(f.stack(masks), 0))
    if len(funclist) != len(masks):
        raise ArgumentError(f"[piecewise] there are {len(funclist)} pieces for {len(masks)} conditions")
    result = f.zeros_like(x)
    for mask, piece in zip(masks, funclist, strict=True):
        result[mask] = piece(x[mask]) if callable(piece) else piece
    return result


def float_power(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """x1 ** x2, with 64 bits."""
    return f.pow(*(x.astype("complex128" if x.dtype.kind == "c" else "float64") for x in to_tensors([x1, x2])))


def gcd(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """The greatest common divisor."""
    nothing = f.bitwise_and(f.bitwise_and(x1, x2), 0)
    a, b = f.compute(nothing + x1), f.compute(nothing + x2)
    # Euclid's takes no more steps than this, so nothing waits.
    for _ in range(12 * a.itemsize + 2):
        a, b = f.compute(f.where(b == 0, a, b)), f.compute(a % b)
    return abs(a)


def lcm(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """The least common multiple."""
    common = gcd(x1, x2)
    # The signs go first, so that a product that overflows wraps as NumPy's does.
    return abs(f.floor_divide(x1, common)) * abs(f.floor_divide(x2, common)) * common


def fabs(x: TensorLike, out: Out = None) -> Tensor:
    """The absolute value, as a float."""
    return f.copysign(x, 1, out)


def modf(x: TensorLike, /) -> tuple[Tensor, Tensor]:
    """The fractional and the whole part, each with the sign of x."""
    values = f.copysign(x := as_tensor(x), x)
    return f.copysign(f.where(f.isinf(values), 0, values - f.trunc(values)), values), f.trunc(values)


def divmod(x1: TensorLike, x2: TensorLike, /) -> tuple[Tensor, Tensor]:
    """(x1 // x2, x1 % x2)"""
    return f.floor_divide(x1, x2), f.remainder(x1, x2)


def _real(name: str, x: TensorLike) -> Tensor:
    x = as_tensor(x)
    if x.dtype.kind == "c":
        raise DTypeError(f"[{name}] takes real numbers, and was given {x.dtype}")
    return x


def isposinf(x: TensorLike) -> Tensor:
    """Whether it is infinity."""
    return _real("isposinf", x) == math.inf


def isneginf(x: TensorLike) -> Tensor:
    """Whether it is minus infinity."""
    return _real("isneginf", x) == -math.inf


def isreal(x: TensorLike) -> Tensor:
    """Whether the imaginary part is 0."""
    return f.imag(x) == 0


def iscomplex(x: TensorLike) -> Tensor:
    """Whether it is not."""
    return f.imag(x) != 0
