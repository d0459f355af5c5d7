"""The trace that this thread is in, and how its floats meet tensors."""

from __future__ import annotations

import math
import threading
import types
import weakref
from collections.abc import Sequence
from typing import Any

import numpy

from . import _native
from ._dtypes import DTYPES, NUMBER_OF, get_default_dtype, kind_of
from ._errors import ArgumentError
from ._floats import Arithmetic, Float, is_weak, pinned
from ._native import Cell

_ARITHMETIC = ("add", "subtract", "multiply", "divide")


class _Thread(threading.local):
    trace: Trace | None = None


thread = _Thread()


def is_refusal(error: BaseException) -> bool:
    """Whether it says that a traced tensor has no value."""
    return isinstance(error, ArgumentError) and "compiled function is traced" in str(error)


def _note_refusal(error: ArgumentError) -> None:
    if thread.trace and is_refusal(error):
        thread.trace.refusal = str(error)


ArgumentError._on_creation = _note_refusal  # type: ignore[assignment,method-assign]


def refuse_in_trace(function: str) -> None:
    """For what depends on the work so far, which a trace has only noted."""
    if thread.trace:
        raise ArgumentError(f"[{function}] no work has run while a compiled function is traced; do this outside")


def stands_for_array(x: Any) -> bool:
    """Whether the plain function would have one of NumPy's arrays in its place."""
    trace = thread.trace
    return trace is not None and any(each() is x or each() is x.base for each in trace.arrays)


def _fits(value: float, largest: float) -> bool:
    """A larger one would make an operation work in a wider dtype."""
    return abs(value) <= largest or not math.isfinite(value)


def _is_small_power(value: float) -> bool:
    """Those are a root, or multiplied out."""
    return value in (0.5, 2, 3)


def _dtype_met(function: str, arguments: Sequence[Any]) -> numpy.dtype[Any] | None:
    """That of a 0-d tensor which does just what a Python float would in this call, if there is one."""
    others = arguments[1:] if function == "where" else arguments
    if function.startswith("logical") or (function in ("where", "clip") and type(arguments[0]) is Float):
        return None
    if not all(isinstance(x, Cell) or is_weak(x) or x is None or type(x) in (bool, int, float) for x in others):
        return None
    dtypes = {DTYPES[_native.dtype_of(x)] for x in others if isinstance(x, Cell)}
    if len(dtypes) != 1:
        return None if dtypes else get_default_dtype()
    (dtype,) = dtypes
    if dtype.kind in "biu" and function in _ARITHMETIC:
        return numpy.dtype("float64") if dtype.itemsize == 8 else get_default_dtype()
    if dtype.kind == "c" and function in _ARITHMETIC:
        return numpy.finfo(dtype).dtype
    return dtype if kind_of(dtype) == "f" else None


class Trace:
    def __init__(self, floats: Sequence[Any]) -> None:
        self.arithmetic = Arithmetic(floats)
        # Generators that it has made give the same numbers in each call.
        self.own_generators: list[Any] = []
        # Why no replay could do what the function has done.
        self.obstacle: str | None = None
        # The code that it has run, but for wgx's, NumPy's and Python's, with the name of its module.
        self.entered: dict[types.CodeType, str] = {}
        self.refusal: str | None = None
        self.arrays: list[weakref.ref[Any]] = []
        self._numbers: dict[tuple[int, int, int], Any] = {}
        self.native = _native.Tracing(_without_floats)
        thread.trace = self

    def stop(self, results: list[Any], keeps_writes: bool) -> None:
        thread.trace = None
        self.arithmetic.is_open = False
        self._numbers.clear()
        self.native.set_results(results, keeps_writes)

    def has_survivors(self) -> bool:
        """Whether a tensor or a float of its own is still about."""
        return self.native.has_survivors() or any(each() is not None for each in self.arithmetic.made)

    def as_tensor(self, value: Any, dtype: numpy.dtype[Any] | None, device: Any, beside: Any = None) -> Any:
        """None unless a tensor of that dtype can stand for it. One that goes `beside` a tensor may be shared."""
        if not self.arithmetic.owns(value) or dtype is None or kind_of(dtype) != "f":
            return None
        largest = {"float16": 65504.0, "float64": math.inf}.get(dtype.name, 3e38)
        if not self.arithmetic.decide(_fits, value, largest):
            return None
        if beside is None:
            return self.native.add_number(value.place, NUMBER_OF[dtype], device)
        key = value.place, NUMBER_OF[dtype], _native.opening_of(beside)
        if key not in self._numbers:
            self._numbers[key] = self.native.add_number(value.place, NUMBER_OF[dtype], _native.device_of(beside))
        return self._numbers[key]


def _without_floats(function: str, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    trace = thread.trace
    if trace is None or Float not in map(type, arguments):
        return arguments
    beside = next((x for x in arguments if isinstance(x, Cell)), None)
    met = _dtype_met(function, arguments)
    if function == "pow" and type(arguments[1]) is Float and trace.arithmetic.decide(_is_small_power, arguments[1]):
        met = None

    def stand_in(value: Any) -> Any:
        if type(value) is not Float:
            return value
        tensor = trace.as_tensor(value, met if is_weak(value) else numpy.dtype(value.__class__), None, beside)
        return pinned(value) if tensor is None else tensor

    return tuple(map(stand_in, arguments))
