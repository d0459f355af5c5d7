"""Whether a function's code names something whose result no watch can foresee."""

from __future__ import annotations

import builtins
import datetime
import os
import random
import sys
import time
import types
from collections.abc import Iterator, Mapping
from typing import Any

import numpy

from ._names import Names

_CLOCKS = [f"{name}{unit}" for name in ("time", "perf_counter", "monotonic", "process_time") for unit in ("", "_ns")]
_GENERATORS = "default_rng RandomState SeedSequence PCG64 PCG64DXSM MT19937 Philox SFC64".split()
_UNSEEDED = "it makes a generator of random numbers on the host"
_REASONS: dict[str, list[Any]] = {
    "it calls eval or exec": [eval, exec],
    "it reads the clock": [*(getattr(time, name) for name in _CLOCKS), datetime.datetime.now, datetime.date.today],
    "it opens a file": [open, numpy.load, numpy.loadtxt, numpy.genfromtxt, numpy.fromfile],
    _UNSEEDED: [*(getattr(numpy.random, name) for name in _GENERATORS), random.Random, random.SystemRandom, os.urandom],
}
_REASON_FOR = {each: reason for reason, all_of_them in _REASONS.items() for each in all_of_them}
# Objects of other kinds may have no hash.
_KINDS = set(map(type, _REASON_FOR))


def _meaning(path: tuple[str, ...], scope: Mapping[str, Any]) -> Any:
    """It goes only through modules and a class of dates, so none of the user's code runs."""
    value = scope.get(path[0], vars(builtins).get(path[0]))
    for name in path[1:]:
        if isinstance(value, types.ModuleType):
            value = vars(value).get(name)
        else:
            value = getattr(value, name, None) if value is datetime.datetime or value is datetime.date else None
    return value


def reasons_in(names: Names, scope: Mapping[str, Any]) -> Iterator[str]:
    """`scope` has the function's globals and its closure."""
    scope = {**scope, **{name: sys.modules.get(name) for name in names.imports}}
    for path, has_literal in names.paths:
        value = _meaning(path, scope)
        reason = _REASON_FOR.get(value) if type(value) in _KINDS else None
        if reason is not None and not (reason == _UNSEEDED and has_literal and value is not os.urandom):
            yield reason
    if names.attributes.called & {"read_text", "read_bytes"}:
        yield "it opens a file"
