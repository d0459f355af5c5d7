"""Formulas, and map."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import DTypeLike

from . import _native
from ._convert import NUMBERS, TensorLike, device_among, to_tensor, to_tensors
from ._dtypes import optional_number
from ._errors import ArgumentError
from ._floats import pinned
from ._tensor import Tensor

__all__ = ["Wgsl", "eval", "map"]


def one_or_tuple(tensors: list[Tensor]) -> Any:
    return tensors[0] if len(tensors) == 1 else tuple(tensors)


def _argument(value: Any, device: Any) -> Any:
    value = pinned(value)
    return value if isinstance(value, Tensor) or type(value) in NUMBERS else to_tensor(value, None, device)


def eval(formula: str, /, **values: TensorLike) -> Any:
    """The result of a formula, such as eval("x @ w + 1", x=a, w=b): a tensor, or a tuple of several."""
    device = device_among(values.values())
    return one_or_tuple(_native.eval(formula, {name: _argument(value, device) for name, value in values.items()}))


@dataclass(frozen=True)
class Wgsl:
    """An expression in WGSL, for map. By default the result has the first tensor's dtype."""

    expression: str
    dtype: DTypeLike | None = None


def map(function: Callable[..., TensorLike] | str | Wgsl, /, *tensors: TensorLike) -> Tensor:
    """Applies a function of elements, as one kernel.

    A function is called once, with tensors that stand for the elements, so it branches with `where`.
    A formula or WGSL names the elements a to h, or x, y and z, and their index i.
    """
    if not tensors or not (callable(function) or isinstance(function, (str, Wgsl))):
        raise ArgumentError("[map] give a function, a formula or Wgsl, and then at least one tensor")
    inputs = to_tensors(tensors)
    if isinstance(function, str):
        return _native.map_formula(inputs, function)
    if isinstance(function, Wgsl):
        return _native.map_wgsl(inputs, function.expression, optional_number(function.dtype))
    return _native.map_function(inputs, lambda: _argument(function(*inputs), device_among(inputs)))
