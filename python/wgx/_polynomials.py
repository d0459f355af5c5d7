"""NumPy's polynomials, as vectors of coefficients from the highest power down."""

from __future__ import annotations

from typing import SupportsIndex

from . import _functions as f
from . import _linalg
from ._convert import TensorLike, as_tensor, to_tensors
from ._errors import ArgumentError
from ._tensor import Tensor

__all__ = ["polyadd", "polyder", "polyfit", "polyint", "polymul", "polysub", "roots", "trim_zeros", "vander"]


def polyfit(x: TensorLike, y: TensorLike, deg: SupportsIndex, *, w: TensorLike | None = None) -> Tensor:
    """The coefficients that fit best."""
    return f.polyfit(x, y, deg, w)


def vander(x: TensorLike, N: SupportsIndex | None = None, increasing: bool = False) -> Tensor:
    """A row of N powers for each element."""
    powers = f.vander(x, N)
    return powers[:, ::-1].copy() if increasing else powers


def _of_one_length(a: TensorLike, b: TensorLike) -> list[Tensor]:
    both = [f.atleast_1d(x) for x in to_tensors([a, b])]
    return [f.pad(x, (max(map(len, both)) - len(x), 0)) for x in both]


def polyadd(a1: TensorLike, a2: TensorLike) -> Tensor:
    """Their sum."""
    a, b = _of_one_length(a1, a2)
    return a + b


def polysub(a1: TensorLike, a2: TensorLike) -> Tensor:
    """Their difference."""
    a, b = _of_one_length(a1, a2)
    return a - b


def polymul(a1: TensorLike, a2: TensorLike) -> Tensor:
    """Their product, without leading zeros."""
    a, b = (trim_zeros(x, "f") if x.any() else x[:1] for x in map(f.atleast_1d, to_tensors([a1, a2])))
    return f.convolve(a, b)


def polyder(p: TensorLike, m: int = 1) -> Tensor:
    """The mth derivative."""
    if m < 0:
        raise ArgumentError(f"[polyder] m is {m}, and cannot be negative")
    x = as_tensor(p)
    for _ in range(m):
        x = x[:-1] * f.arange(len(x) - 1, 0, -1, device=x.device)
    return x


def polyint(p: TensorLike, *, k: float = 0) -> Tensor:
    """The integral that is k at 0."""
    x = as_tensor(p)
    return f.pad(x / f.arange(len(x), 0, -1, device=x.device), (0, 1), constant_values=k)


def trim_zeros(filt: TensorLike, trim: str = "fb") -> Tensor:
    """A view of a vector without the zeros at its front, its back, or both."""
    x = as_tensor(filt)
    if x.ndim != 1 or trim.lower() not in ("f", "b", "fb", "bf"):
        raise ArgumentError(f"[trim_zeros] takes a vector and 'f', 'b' or 'fb', not shape {x.shape} and {trim!r}")
    places = f.flatnonzero(x)
    first, last = places[[0, -1]].tolist() if len(places) else (len(x), -1)
    return x[first if "f" in trim.lower() else 0 : last + 1 if "b" in trim.lower() else None]


def roots(p: TensorLike) -> Tensor:
    """As the eigenvalues of its companion matrix."""
    given = trim_zeros(p, "f") * 1.0
    x = trim_zeros(given)
    companion = f.eye(max(len(x) - 1, 0), k=-1, dtype=x.dtype, device=x.device)
    if len(x) > 1:
        companion[0] = -x[1:] / x[0]
    return f.pad(_linalg.eigvals(companion), (0, len(given) - len(x)))
