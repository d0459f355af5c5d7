"""Whether what a compiled function can read without being given it is still as it was."""

from __future__ import annotations

import operator
import queue
import random
import sys
import types
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from typing import Any

import numpy

from ._floats import Float
from ._native import Cell
from ._search import MISSING, MOST_OBJECTS, PLAIN, Search, is_users, state_of

_THREADS = {"Thread", "ThreadPool", "ThreadPoolExecutor"}


def _is_same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) and type(a) is not Float and isinstance(a, PLAIN) and repr(a) == repr(b))


def _is_consumed(value: Any) -> bool:
    """Any open file is an iterator."""
    consoles = (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)
    return isinstance(value, Iterator) and not any(value is each for each in consoles)


def shared_random_state() -> list[str]:
    """That of Python's and NumPy's own functions, whose numbers a trace would keep for good."""
    return [state_of(random), state_of(numpy.random)]


class Watch:
    """What a search has found, with the values that it had then."""

    def __init__(self, function: Any, objects: Iterable[Any]) -> None:
        search = Search(function, objects)
        self._reads = search.reads
        names = search.names
        met = search.seen.values()
        obstacles = {
            "it uses an iterator or an open file": any(map(_is_consumed, met)),
            "it uses a queue": any(isinstance(x, (queue.Queue, queue.SimpleQueue)) for x in met),
            **dict.fromkeys(search.obstacles, True),
            "it uses an object of a library that is too large to watch": search.library_objects > MOST_OBJECTS,
            "it uses other threads": names & _THREADS or any(isinstance(x, Executor) for x in met),
            "it catches LinAlgError, which a replay raises only at its end": "LinAlgError" in names,
            "it calls id(), and a trace has other tensors": "id" in search.globals,
        }
        # Why no trace could do what the function does.
        self.obstacle = next((reason for reason, holds in obstacles.items() if holds), None)
        self.asks_for_float_type = search.asks_for_float_type
        # The function gets stand-ins for its arguments, which it could tell from these.
        self.arrays = [x for x in met if type(x) is numpy.ndarray]
        kinds = (list, dict, Cell) if search.compares_identity else (list, dict)
        self._reached = set(search.seen)
        self._codes, self._home = search.codes, search.home
        self.ids = {id(x) for x in met if isinstance(x, kinds)}

    def holds(self) -> bool:
        # It runs before each call's first launch, and a generator would take twice as long.
        for read, then in self._reads:
            now = read()
            if len(now) != len(then) or not (all(map(operator.is_, now, then)) or all(map(_is_same, now, then))):
                return False
        return True

    def unread(self, entered: Mapping[types.CodeType, str]) -> list[types.CodeType]:
        """The user's code that a trace has entered, and that no name led to."""
        return [code for code, module in entered.items() if code not in self._codes and is_users(module, self._home)]

    def is_past(self, newer: Watch) -> bool:
        """Whether it holds an object that has been replaced. A flag, a function or a swapped buffer may come back."""
        pairs = (pair for read, then in self._reads for pair in zip(then, [*read(), MISSING], strict=False))
        replaced = (old for old, new in pairs if old is not new and id(old) not in newer._reached)
        return not all(old is None or isinstance(old, (*PLAIN, types.FunctionType)) for old in replaced)
