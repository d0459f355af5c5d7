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
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar

import numpy

from . import _native
from ._convert import device_among, to_tensors
from ._devices import wrap
from ._errors import ArgumentError, Error
from ._floats import Arithmetic
from ._outside import call_observed
from ._sharing import same_view
from ._structures import Arguments, Made, Outcome, StandIns
from ._tensor import Tensor
from ._trace import Trace, is_refusal, thread
from ._tuning import profile
from ._watch import Watch, shared_random_state

__all__ = ["compile", "explain"]

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

MOST_TRACES = 32

_log = logging.getLogger("wgx")
_LIBRARIES = (os.path.dirname(__file__) + os.sep, os.path.dirname(numpy.__file__) + os.sep, contextlib.__file__)


_OVERLAP = "it writes to a tensor that overlaps another that it uses"
_ONLY_A_COPY = "[compile] a compiled function cannot {}, since it gets a copy; pass wgx.asarray(array)"
_SECOND_NAME = "it reaches one of its arguments by another name too"


@dataclass(eq=False)
class _Entry:
    """A trace, and what must hold for it to serve a call."""

    key: Hashable
    call: Any
    outcome: Outcome
    arithmetic: Arithmetic
    watch: Watch
    # Each gives an object whose id is in the key, or None once that is gone.
    objects: list[Callable[[], Any]]
    last_use: int = 0

    def holds(self) -> bool:
        return all(each() is not None for each in self.objects) and self.watch.holds() and self.call.is_usable()


@dataclass
class _Rest:
    """For a key whose traces could not be kept. Each time it waits for more calls before it tries again."""

    failures: int = 0
    calls_left: int = 0


def _name_the_line(error: BaseException) -> None:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_LIBRARIES)]
    if is_refusal(error) and frames:
        error.args = (f"{error}\n  at {frames[-1].filename}, line {frames[-1].lineno}: {frames[-1].line}",)


def _has_survivors(trace: Trace) -> bool:
    if trace.has_survivors():
        gc.collect()
    return trace.has_survivors()


def _has_second_name(given: Arguments, watch: Watch) -> bool:
    arrays = [each for each in given.tensors if type(each) is numpy.ndarray]
    return given.has_any(watch.ids) or any(numpy.may_share_memory(a, b) for a in arrays for b in watch.arrays)


def _arrays_overlap(given: list[Any]) -> bool:
    arrays = [each for each in given if type(each) is numpy.ndarray]
    return any(itertools.starmap(numpy.may_share_memory, itertools.combinations(arrays, 2)))


def _in_array(x: Any, array: Any) -> Any:
    """The same view of the array that x's base is a copy of."""
    if not array.flags.c_contiguous:
        raise ArgumentError(_ONLY_A_COPY.format("give a view of a NumPy array that is not dense"))
    return same_view(x, array)


def _run(plan: Any, given: list[Any], tensors: list[Any], floats: list[Any]) -> list[Any] | None:
    """None, with nothing done, if it would write to a tensor that overlaps another."""
    if tensors is given:
        return plan.run(tensors, list(map(float, floats)))
    written = [place for place in plan.written() if type(given[place]) is numpy.ndarray]
    # NumPy's ravel of such an array is a copy, and that of its stand-in a view.
    if not all(given[place].flags.c_contiguous for place in written):
        raise ArgumentError(_ONLY_A_COPY.format("write to a NumPy array that is not dense"))
    results = plan.run(tensors, list(map(float, floats)))
    if results is None:
        return None
    for place in written:
        given[place][...] = tensors[place].numpy()
    arrays = {
        id(x if x.base is None else x.base): array for x, array in zip(tensors, given, strict=True) if x is not array
    }
    own = {id(x): array for x, array in zip(tensors, given, strict=True)}
    return [
        own[id(x)] if id(x) in own else _in_array(x, arrays[id(x.base)]) if id(x.base) in arrays else x for x in results
    ]


class Compiled(Generic[Parameters, Result]):
    """What compile gives."""

    def __init__(self, function: Callable[Parameters, Result]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        self._plans = _native.Plans()
        self._entries: dict[Hashable, tuple[_Entry, ...]] = {}
        self._rests: dict[Hashable, _Rest] = {}
        # How many calls in a row no trace has served.
        self._misses = 0
        self._clock = itertools.count()
        self._lock = threading.Lock()
        self._said: set[str] = set()
        # What traces have entered that no name leads to, such as the constructor in `type(self)(x)`.
        self._entered: weakref.WeakSet[types.FunctionType] = weakref.WeakSet()

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> Any:
        is_decorator = getattr(self._function, "__globals__", {}).get(getattr(self, "__qualname__", None)) is self
        return self.__qualname__ if is_decorator else (compile, (self._function,))  # type: ignore[attr-defined]

    def __call__(self, /, *positional: Parameters.args, **named: Parameters.kwargs) -> Result:
        if thread.trace:
            return self._function(*positional, **named)
        given = Arguments(positional, named)
        tensors = given.tensors
        if numpy.ndarray in map(type, tensors):
            if _arrays_overlap(tensors):
                self._say_once("two of its arguments are NumPy arrays that overlap")
                return self._function(*positional, **named)
            tensors = to_tensors(tensors)
        key = given.key, _native.signature(tensors)
        for entry in self._entries.get(key, ()):
            floats = entry.arithmetic.repeat(given.floats)
            if floats is not None and entry.holds():
                entry.last_use, self._misses = next(self._clock), 0
                is_clear = not (entry.watch.ids or entry.watch.arrays) or not _has_second_name(given, entry.watch)
                results = _run(entry.call, given.tensors, tensors, floats) if is_clear else None
                if results is not None:
                    return entry.outcome.build(Made(results, floats, given.containers))
                self._say_once(_OVERLAP if is_clear else _SECOND_NAME)
                return self._function(*positional, **named)

        self._misses += 1
        # Tracing costs far more than a plain call.
        if self._misses > MOST_TRACES and self._misses % 16 != 0:
            if key not in self._rests:
                self._say_once(
                    "each call needs a new trace: an integer, an object or a name that it reads keeps changing"
                )
            return self._function(*positional, **named)
        if (rest := self._rests.get(key)) and rest.calls_left > 0:
            rest.calls_left -= 1
            return self._function(*positional, **named)
        with self._lock:
            entered = list(self._entered)
        watch = Watch(self._function, [*given.objects, *entered])
        if obstacle := _SECOND_NAME if _has_second_name(given, watch) else watch.obstacle:
            self._rest(key, obstacle)
            # It may lie in code that only another key enters, or that the garbage collector ran.
            with self._lock:
                self._entered.clear()
            return self._function(*positional, **named)
        return self._trace(key, watch, given, tensors, positional, named)

    def _trace(
        self, key: Hashable, watch: Watch, given: Arguments, tensors: list[Any], positional: Any, named: Any
    ) -> Any:
        random_state, trace = shared_random_state(), Trace(given.floats)
        try:
            outcome, error = self._record(trace, watch, given, tensors, positional, named)
        except BaseException:
            trace.stop([], False)
            raise
        # After a refusal the caller may well run the plain function, so nothing is written.
        goes_on = error is None or not is_refusal(error)
        trace.stop(outcome.tensors, goes_on)
        outcome.tensors.clear()
        keeps_values, overlaps = _has_survivors(trace), trace.native.writes_overlap()
        floats = trace.arithmetic.values
        if error is not None:
            with contextlib.suppress(Error):
                results = _run(trace.native.finish(self._plans), given.tensors, tensors, floats)
                if goes_on:
                    outcome.build(Made(results or [], floats, given.containers))
            raise error

        plan = trace.native.finish(self._plans)
        if unread := watch.unread(trace.entered):
            self._learn(unread)
        reasons = {
            _OVERLAP: overlaps,
            "it gives an object that is no tensor, number, tuple, list or dict": outcome.is_opaque,
            "it stores a result outside; write in place, as in `state[...] = new`, or return it": keeps_values,
            "it draws from the generator that NumPy or `random` shares": random_state != shared_random_state(),
            "it changes a name or an object that it reads": not watch.holds(),
            **{f"it runs code that no name leads to, {code.co_name}": True for code in unread},
        }
        if why_not := trace.obstacle or next((reason for reason, holds in reasons.items() if holds), None):
            self._rest(key, why_not)
        try:
            results = _run(plan, given.tensors, tensors, floats)
        finally:
            if why_not is None:
                objects = [self._reference(each, key) for each in given.objects]
                self._keep(_Entry(key, plan, outcome, trace.arithmetic, watch, objects, next(self._clock)))
        if keeps_values and any(each() is not None for each in trace.arrays):
            raise ArgumentError(_ONLY_A_COPY.format("keep a NumPy array that it is given"))
        return outcome.build(Made(results or [], floats, given.containers))

    def _record(
        self, trace: Trace, watch: Watch, given: Arguments, tensors: list[Any], positional: Any, named: Any
    ) -> tuple[Outcome, BaseException | None]:
        proxies = [trace.native.add_argument(each) for each in tensors]
        trace.arrays = [
            weakref.ref(x) for x, own in zip(proxies, given.tensors, strict=True) if type(own) is not Tensor
        ]
        stand_ins = StandIns(given, proxies, trace.arithmetic, watch.asks_for_float_type)
        arguments, options = list(map(stand_ins.of, positional)), {name: stand_ins.of(x) for name, x in named.items()}
        result, error = None, None
        try:
            result = call_observed(lambda: self._function(*arguments, **options))
            # Had it got the value, it would not have caught that.
            if trace.refusal is not None:
                raise ArgumentError(trace.refusal)
        except Exception as caught:
            result, error = None, caught
        outcome = Outcome(result, given, stand_ins, trace.arithmetic, watch.ids)
        if error is not None:
            _name_the_line(error)
            traceback.clear_frames(error.__traceback__)
        return outcome, error

    def _learn(self, unread: list[types.CodeType]) -> None:
        """Has the next watch read that code."""
        functions = [each for each in gc.get_referrers(*unread) if type(each) is types.FunctionType]
        with self._lock:
            self._entered.update(functions)

    def _reference(self, value: Any, key: Hashable) -> Callable[[], Any]:
        """Its traces go with it. A bound method is made anew each time, and the key holds it."""
        with contextlib.suppress(TypeError):
            if type(value) is not types.MethodType:
                return weakref.ref(value, lambda _: self._entries.pop(key, None))
        return lambda: value

    def _keep(self, new: _Entry) -> None:
        with self._lock:
            self._rests.pop(new.key, None)
            kept = [
                each
                for entries in list(self._entries.values())
                for each in entries
                if not each.watch.is_past(new.watch)
            ]
            entries: dict[Hashable, tuple[_Entry, ...]] = {}
            for each in sorted([new, *kept], key=lambda each: -each.last_use)[:MOST_TRACES]:
                entries[each.key] = (*entries.get(each.key, ()), each)
            self._entries = entries

    def _rest(self, key: Hashable, reason: str) -> None:
        with self._lock:
            failures = self._rests.pop(key, _Rest()).failures + 1
            rest = _Rest(failures, 4 ** min(failures - 1, 5) - 1)
            self._rests = {**dict(list(self._rests.items())[-MOST_TRACES:]), key: rest}
        # Once may be a table that it makes on first use.
        if failures == 2:
            self._say_once(reason)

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
