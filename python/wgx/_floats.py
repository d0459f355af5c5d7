"""The floats among a compiled function's arguments, which can change without a new trace."""

from __future__ import annotations

import math
import operator
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy

from ._native import Cell

Function = Callable[..., Any]
_FREE = object()


def is_float(value: Any) -> bool:
    return type(value) is float or isinstance(value, numpy.floating) and value.itemsize <= 8


def _digits(value: Any) -> str:
    """Unlike ==, it tells -0 from 0, and takes NaN for itself."""
    return float(value).hex()


class Arithmetic:
    """What a function has done with its floats on the host, and the outcomes that its trace rests on."""

    def __init__(self, given: Sequence[Any]) -> None:
        self.values = list(given)
        self.is_open = True
        self.made: list[weakref.ref[Float]] = []
        self._steps: list[tuple[Function, list[tuple[int | None, Any]], Any]] = []

    def _evaluate(self, function: Function, operands: Sequence[Any]) -> Any:
        try:
            return function(*map(_value_of, operands))
        except Exception:
            # The function may catch it, and go another way.
            for operand in operands:
                pinned(operand)
            raise

    def apply(self, function: Function, *operands: Any) -> Any:
        result = self._evaluate(function, operands)
        if not self.is_open:
            return result
        if not is_float(result):
            return function(*map(pinned, operands))
        self._note(function, operands, _FREE)
        self.values.append(result)
        return Float(self, len(self.values) - 1)

    def decide(self, function: Function, *operands: Any) -> Any:
        """The trace then serves only calls in which this comes out the same."""
        result = self._evaluate(function, operands)
        if self.is_open:
            self._note(function, operands, result)
        return result

    def _note(self, function: Function, operands: Sequence[Any], outcome: Any) -> None:
        places = [(x.place, None) if self.owns(x) else (None, pinned(x)) for x in operands]
        self._steps.append((function, places, outcome))

    def owns(self, value: Any) -> bool:
        return type(value) is Float and value.arithmetic is self

    def repeat(self, given: Sequence[Any]) -> list[Any] | None:
        """The values for another call, or None if that needs another trace."""
        values = list(given)
        for function, operands, outcome in self._steps:
            try:
                result = function(*[constant if place is None else values[place] for place, constant in operands])
            except (ArithmeticError, ValueError):
                return None
            if outcome is _FREE and is_float(result):
                values.append(result)
            elif result != outcome:
                return None
        return values


def _value_of(operand: Any) -> Any:
    return operand.arithmetic.values[operand.place] if type(operand) is Float else operand


def pinned(value: Any) -> Any:
    """The plain value. If it is a traced float, another one will need another trace."""
    if type(value) is Float:
        value.arithmetic.decide(_digits, value)
    return _value_of(value)


def is_weak(value: Any) -> bool:
    """Whether it stands for a Python float, which takes the dtype of the tensor that it meets."""
    return type(value) is Float and type(_value_of(value)) is float


def _is_real(value: Any) -> bool:
    return type(value) in (Float, bool, int, float) or isinstance(value, (numpy.floating, numpy.integer))


def _binary(function: Function, method: str, is_reversed: bool = False) -> Function:
    def apply(self: Float, other: Any) -> Any:
        if isinstance(other, Cell):
            return NotImplemented
        operands = (other, self) if is_reversed else (self, other)
        return (
            getattr(self.arithmetic, method)(function, *operands)
            if _is_real(other)
            else function(*map(pinned, operands))
        )

    return apply


def _both_ways(function: Function, method: str = "apply") -> tuple[Function, Function]:
    return _binary(function, method), _binary(function, method, True)


def _unary(function: Function, method: str) -> Function:
    return lambda self, *more: getattr(self.arithmetic, method)(function, self, *more)


def _on_value(function: Any) -> Function:
    return lambda self, *more, **named: function(pinned(self), *map(pinned, more), **named)


class Float:
    """Stands for one while a function is traced. It is no subclass of float, whose value C code would read unseen."""

    __slots__ = ("__weakref__", "arithmetic", "place")

    def __init__(self, arithmetic: Arithmetic, place: int) -> None:
        self.arithmetic, self.place = arithmetic, place
        arithmetic.made.append(weakref.ref(self))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(_value_of(self))

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __divmod__, __rdivmod__ = _both_ways(divmod)
    __lt__, __gt__ = _both_ways(operator.lt, "decide")
    __le__, __ge__ = _both_ways(operator.le, "decide")
    __eq__, __ne__ = _binary(operator.eq, "decide"), _binary(operator.ne, "decide")
    __neg__, __pos__, __abs__ = (_unary(function, "apply") for function in (operator.neg, operator.pos, abs))
    __bool__, __int__ = _unary(bool, "decide"), _unary(int, "decide")
    __floor__, __ceil__, __trunc__ = (_unary(function, "decide") for function in (math.floor, math.ceil, math.trunc))
    __float__, __complex__, __round__, __hash__ = map(_on_value, (float, complex, round, hash))
    __str__, __repr__, __format__, __getattr__ = (_on_value(each) for each in (str, repr, format, getattr))
    __array__ = _on_value(numpy.array)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.__class__, (pinned(self),)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(x, Cell) for x in inputs):
            return NotImplemented
        if method == "__call__" and not options and all(map(_is_real, inputs)):
            return self.arithmetic.apply(ufunc, *inputs)
        return getattr(ufunc, method)(*map(pinned, inputs), **options)
