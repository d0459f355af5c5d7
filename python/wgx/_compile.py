"""compile and explain."""

from __future__ import annotations

import contextlib
import functools
import gc
import itertools
import logging
import os
import threading
import traceback
import types
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar

import numpy

from . import _native
from ._convert import device_among, to_tensors
from ._devices import wrap
from ._errors import ArgumentError, Error
from ._floats import Arithmetic
from ._structures import Arguments, Made, Outcome, StandIns
from ._tensor import Tensor
from ._trace import Trace, thread
from ._tuning import profile
from ._watch import Watch, shared_random_state

__all__ = ["compile", "explain"]

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

MOST_TRACES = 32

_log = logging.getLogger("wgx")
_LIBRARIES = (os.path.dirname(__file__) + os.sep, os.path.dirname(numpy.__file__) + os.sep)


@dataclass(eq=False)
class _Entry:
    """A trace, and what must hold for it to serve a call."""

    key: Hashable
    call: Any
    outcome: Outcome
    arithmetic: Arithmetic
    watch: Watch
    # So that no other object gets an id that is in the key.
    objects: list[Any]
    last_use: int = 0


def _name_the_line(error: BaseException) -> None:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_LIBRARIES)]
    if isinstance(error, ArgumentError) and "is traced" in str(error) and frames:
        error.args = (f"{error}\n  at {frames[-1].filename}, line {frames[-1].lineno}: {frames[-1].line}",)


def _has_survivors(trace: Trace) -> bool:
    if trace.native.has_survivors():
        gc.collect()
    return trace.native.has_survivors()


class Compiled(Generic[Parameters, Result]):
    """What compile gives."""

    def __init__(self, function: Callable[Parameters, Result]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        self._plans = _native.Plans()
        self._entries: dict[Hashable, tuple[_Entry, ...]] = {}
        # How often in a row the trace for a key could not be kept.
        self._failures: dict[Hashable, int] = {}
        self._clock = itertools.count()
        self._lock = threading.Lock()
        self._said: set[str] = set()

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> Any:
        is_decorator = getattr(self._function, "__globals__", {}).get(getattr(self, "__qualname__", None)) is self
        return self.__qualname__ if is_decorator else (compile, (self._function,))  # type: ignore[attr-defined]

    def __call__(self, /, *positional: Parameters.args, **named: Parameters.kwargs) -> Result:
        if thread.trace:
            return self._function(*positional, **named)
        given = Arguments(positional, named)
        tensors = to_tensors(given.tensors) if numpy.ndarray in map(type, given.tensors) else given.tensors
        key = given.key, _native.signature(tensors)
        for entry in self._entries.get(key, ()):
            floats = entry.arithmetic.repeat(given.floats)
            if floats is not None and entry.watch.holds() and entry.call.is_usable():
                entry.last_use = next(self._clock)
                break
        else:
            if self._failures.get(key, 0) >= 2:
                return self._function(*positional, **named)
            entry = self._trace(key, given, tensors, positional, named)
            floats = entry.arithmetic.values

        results = self._run(entry.call, given.tensors, tensors, floats)
        if results is None:
            self._say_once("it writes to a tensor that overlaps another that it uses")
            return self._function(*positional, **named)
        return entry.outcome.build(Made(results, floats, given.containers))

    @staticmethod
    def _run(call: Any, given: list[Any], tensors: list[Any], floats: list[Any]) -> list[Any] | None:
        if tensors is given:
            return call.run(tensors, list(map(float, floats)))
        written = [place for place in call.written() if type(given[place]) is numpy.ndarray]
        arrays = [each for each in given if type(each) is numpy.ndarray]
        if any(sum(numpy.may_share_memory(given[place], each) for each in arrays) > 1 for place in written):
            return None
        results = call.run(tensors, list(map(float, floats)))
        for place in written if results is not None else ():
            given[place][...] = tensors[place].numpy()
        return results

    def _trace(self, key: Hashable, given: Arguments, tensors: list[Any], positional: Any, named: Any) -> _Entry:
        watch, random_state = Watch(self._function, given.objects), shared_random_state()
        trace = Trace(given.floats)
        try:
            outcome = self._record(trace, given, tensors, positional, named)
        except BaseException as error:
            trace.stop([], False)
            _name_the_line(error)
            # What it has stored by now must not be left without a value.
            traceback.clear_frames(error.__traceback__)
            is_needed, call = _has_survivors(trace), trace.native.finish(self._plans)
            if is_needed:
                with contextlib.suppress(Error):
                    self._run(call, tensors, tensors, trace.arithmetic.values)
            raise
        trace.stop(outcome.tensors, True)
        outcome.tensors.clear()
        keeps_tensors = _has_survivors(trace)
        entry = _Entry(key, trace.native.finish(self._plans), outcome, trace.arithmetic, watch, given.objects)

        watch.forget_logs()
        reasons = {
            "it gives an object that is no tensor, number, tuple, list or dict": outcome.is_opaque,
            "it stores a tensor outside; write in place, as in `state[...] = new`, or return it": keeps_tensors,
            "it seeds or draws random numbers on the host": not trace.is_repeatable
            or random_state != shared_random_state(),
            "it changes a name or an object that it reads": watch.has_iterator or not watch.holds(),
        }
        self._keep(entry, next((reason for reason, holds in reasons.items() if holds), None))
        return entry

    def _record(self, trace: Trace, given: Arguments, tensors: list[Any], positional: Any, named: Any) -> Outcome:
        stand_ins = StandIns(given, [trace.native.add_argument(each) for each in tensors], trace.arithmetic)
        arguments = list(map(stand_ins.of, positional))
        result = self._function(*arguments, **{name: stand_ins.of(value) for name, value in named.items()})
        return Outcome(result, given, stand_ins, trace.arithmetic)

    def _keep(self, new: _Entry, why_not: str | None) -> None:
        with self._lock:
            # One whose names hold other things by now would only keep their old tensors alive.
            kept = [each for entries in self._entries.values() for each in entries if each.watch.holds()]
            failures = self._failures.pop(new.key, 0) + 1
            if why_not is None:
                new.last_use = next(self._clock)
                kept.append(new)
            else:
                self._failures = {**dict(list(self._failures.items())[-MOST_TRACES:]), new.key: failures}
            entries: dict[Hashable, tuple[_Entry, ...]] = {}
            for each in sorted(kept, key=lambda each: -each.last_use)[:MOST_TRACES]:
                entries[each.key] = (*entries.get(each.key, ()), each)
            self._entries = entries
        # Once may be a table that it makes on first use.
        if why_not is not None and failures == 2:
            self._say_once(why_not)

    def _say_once(self, reason: str) -> None:
        if reason not in self._said:
            self._said.add(reason)
            _log.warning("[compile] %s runs uncompiled, since %s", getattr(self, "__name__", self._function), reason)


def compile(function: Callable[Parameters, Result], /) -> Compiled[Parameters, Result]:
    """The same function, traced once for each set of shapes, dtypes and devices, fused as a whole, and replayed.

    It gives what the plain one would, or raises. docs/compile.md says what makes it trace again.
    """
    if not callable(function):
        raise ArgumentError(f"[compile] give a function, not {type(function).__name__}")
    return Compiled(function)


def explain(function: Callable[..., Any], /, *positional: Any, **named: Any) -> str:
    """Calls a function, plain or compiled, and gives the kernels that it ran, as the tool's --explain shows them."""

    def tensors_in(*values: Any) -> list[Any]:
        return [each for each in Arguments(values, {}).tensors if type(each) is Tensor]

    inputs = tensors_in(positional, named)
    _native.compute(inputs)
    device = device_among(inputs)
    with profile(None if device is None else wrap(device)) as ran:
        _native.compute(tensors_in(function(*positional, **named), inputs))
    return "".join(
        f"// ---- {each['name']}, {each['launches']} launched ----\n{each['source']}\n" for each in ran.kernels
    )
