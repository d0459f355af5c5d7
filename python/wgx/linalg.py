"""NumPy's linear algebra. docs/science.md says what runs where."""

from __future__ import annotations

import math
import string
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
from numpy.typing import DTypeLike

from . import _functions as f
from . import _linalg
from ._array_api import finfo, matrix_transpose
from ._convert import TensorLike, as_tensor, to_tensors
from ._errors import ArgumentError, LinAlgError, ShapeError
from ._functions import cross, matmul, tensordot, vecdot
from ._linalg import (
    cholesky,
    det,
    eigvalsh,
    inv,
    lstsq,
    matrix_norm,
    matrix_power,
    norm,
    solve,
    solve_triangular,
    svdvals,
    vector_norm,
)
from ._tensor import Tensor

__all__ = [
    "LinAlgError", "cholesky", "cond", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh", "inv", "lstsq",
    "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "multi_dot", "norm", "outer", "pinv",
    "qr", "slogdet", "solve", "solve_triangular", "svd", "svdvals", "tensordot", "trace", "vecdot", "vector_norm",
]  # fmt: skip


class EigResult(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor


class QRResult(NamedTuple):
    Q: Tensor
    R: Tensor


class SlogdetResult(NamedTuple):
    sign: Tensor
    logabsdet: Tensor


class SVDResult(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor


# An older NumPy's results are real if all the eigenvalues are.
_IS_ALWAYS_COMPLEX = numpy.lib.NumpyVersion(numpy.__version__) >= "2.5.0"


def _as_numpys(x: Tensor) -> Tensor:
    return x.astype(numpy.promote_types(x.dtype, "complex64"), copy=False) if _IS_ALWAYS_COMPLEX else x


def eigvals(a: TensorLike) -> Tensor:
    """The eigenvalues of square matrices."""
    return _as_numpys(_linalg.eigvals(a))


def eig(a: TensorLike) -> EigResult:
    """The eigenvalues of square matrices, and a column for each one's vector."""
    return EigResult(*map(_as_numpys, _linalg.eig(a)))


def eigh(a: TensorLike, UPLO: str = "L") -> EigResult:
    """The same, from one triangle of symmetric or Hermitian ones. The values rise."""
    return EigResult(*_linalg.eigh(a, UPLO))


def qr(a: TensorLike, mode: str = "reduced") -> Any:
    """(Q, R), "reduced" or "complete"; or with "r" just R."""
    return _linalg.qr(a, mode) if mode == "r" else QRResult(*_linalg.qr(a, mode))


def slogdet(a: TensorLike) -> SlogdetResult:
    """The sign of the determinant, and the logarithm of its size."""
    return SlogdetResult(*_linalg.slogdet(a))


def _mirrored(a: TensorLike, hermitian: bool) -> Tensor:
    """As in NumPy, only the lower triangle of a Hermitian matrix is read."""
    x = as_tensor(a)
    if not hermitian:
        return x
    below = f.tril(x, -1)
    return below + below.conj().mT + f.triu(f.tril(x.real))


def svd(a: TensorLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """(U, S, Vh), or just the singular values S."""
    a = _mirrored(a, hermitian)
    return SVDResult(*_linalg.svd(a, full_matrices)) if compute_uv else svdvals(a)


def pinv(a: TensorLike, rcond: TensorLike | None = None, hermitian: bool = False, *, rtol: Any = ...) -> Tensor:
    """The pseudo-inverse. With rtol=None the cut-off is that of matrix_rank."""
    if rcond is not None and rtol is not ...:
        raise ArgumentError("[linalg.pinv] give rcond or rtol, not both")
    a = _mirrored(a, hermitian)
    if rtol is None:
        rtol = max(a.shape[-2:], default=0) * float(finfo(a * 1.0).eps)
    return _linalg.pinv(a, rcond if rcond is not None else 1e-15 if rtol is ... else rtol)


def matrix_rank(
    A: TensorLike, tol: TensorLike | None = None, hermitian: bool = False, *, rtol: TensorLike | None = None
) -> Tensor:
    """How many singular values are above tol, or above rtol times the largest."""
    if tol is not None and rtol is not None:
        raise ArgumentError("[linalg.matrix_rank] give tol or rtol, not both")
    A = _mirrored(A, hermitian)
    if tol is None or A.ndim < 2:
        return _linalg.matrix_rank(A, rtol)
    values, least = to_tensors([svdvals(A), tol])
    return f.count_nonzero(values > least[..., None], -1)


def cond(x: TensorLike, p: Any = None) -> Tensor:
    """The condition number in a norm, by default the largest singular value over the smallest."""
    x = as_tensor(x)
    if p in (None, 2, -2):
        values = svdvals(x)
        ratio = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
        return f.where(f.isnan(ratio), math.inf, ratio)
    is_singular = slogdet(x).sign == 0
    invertible = f.where(is_singular[..., None, None], f.eye(x.shape[-1], dtype=x.dtype, device=x.device), x)
    return f.where(is_singular, math.inf, matrix_norm(x, ord=p) * matrix_norm(inv(invertible), ord=p))


def multi_dot(arrays: Sequence[TensorLike]) -> Tensor:
    """The product of matrices, in a good order. The first and the last may be vectors."""
    factors = to_tensors(arrays)
    if not 2 <= len(factors) < len(string.ascii_letters):
        raise ArgumentError(f"[linalg.multi_dot] it takes from 2 to 51 arrays, not {len(factors)}")
    terms = [string.ascii_letters[i : i + 2] for i in range(len(factors))]
    terms[0], terms[-1] = terms[0][-factors[0].ndim :], terms[-1][: factors[-1].ndim]
    return f.einsum(f"{','.join(terms)}->{terms[0][:-1]}{terms[-1][1:]}", factors)


def diagonal(x: TensorLike, /, *, offset: int = 0) -> Tensor:
    """That of the last two axes."""
    return f.diagonal(x, offset, -2, -1)


def trace(x: TensorLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Tensor:
    """Its sum."""
    return f.trace(x, offset, -2, -1, dtype)


def outer(x1: TensorLike, x2: TensorLike, /) -> Tensor:
    """Of two vectors."""
    a, b = to_tensors([x1, x2])
    if (a.ndim, b.ndim) != (1, 1):
        raise ShapeError(f"[linalg.outer] takes vectors, and was given shapes {a.shape} and {b.shape}")
    return f.outer(a, b)
