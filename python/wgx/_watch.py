"""Whether what a compiled function can read without being given it is still as it was."""

from __future__ import annotations

import array
import collections
import functools
import operator
import random
import sys
import sysconfig
import types
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy

from ._floats import Float
from ._native import Cell

Read = Callable[[], Sequence[Any]]

_MISSING = object()
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")})
_PLAIN = (bool, int, float, complex, str, bytes, numpy.generic)
_SEQUENCES = (list, set, collections.deque, bytearray, array.array)
_NOT_IN_A_CALL = {"__init__", "__post_init__", "__repr__", "__str__", "__eq__", "__hash__"}


def _is_same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) and type(a) is not Float and isinstance(a, _PLAIN) and repr(a) == repr(b))


def _are_same(now: Sequence[Any], then: Sequence[Any]) -> bool:
    return len(now) == len(then) and (all(map(operator.is_, now, then)) or all(map(_is_same, now, then)))


def _names_in(code: types.CodeType) -> Iterator[str]:
    """With its strings, which getattr may be given."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)
        elif isinstance(constant, str):
            yield constant


def _content_of(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _MISSING


def _state_of(source: Any) -> str:
    if isinstance(source, numpy.ndarray):
        return f"{source.shape} {source.dtype} {zlib.crc32(source.tobytes())}"
    if isinstance(source, numpy.random.Generator):
        return str(source.bit_generator.state)
    if isinstance(source, random.Random) or source is random:
        return str(hash(source.getstate()))
    _, words, *rest = source.get_state()
    return f"{zlib.crc32(words)} {rest}"


def shared_random_state() -> list[str]:
    """That of Python's and NumPy's own functions, whose numbers a trace would keep for good."""
    return [_state_of(random), _state_of(numpy.random)]


class Watch:
    """It follows names from the function's code into the user's other functions, objects and containers."""

    def __init__(self, function: Any, objects: Iterable[Any]) -> None:
        # Whether it has met something that changes when it is used, and shows no state.
        self.has_iterator = False
        self._reads: list[tuple[Read, Sequence[Any], bool]] = []
        self._home = str(getattr(function, "__module__", "")).partition(".")[0]
        self._names: set[str] = set()
        # Each has a way to get an attribute, and the names that it has and that are not yet watched.
        self._holders: list[tuple[Callable[[str, Any], Any], set[str]]] = []
        self._pending = [function, *objects]
        seen: dict[int, Any] = {}
        while self._pending:
            value = self._pending.pop()
            if id(value) not in seen and type(value) is not Float and not isinstance(value, (Cell, *_PLAIN)):
                seen[id(value)] = value
                self._follow(value)
            if not self._pending:
                self._add_attributes()
        self._holders.clear()

    def holds(self) -> bool:
        return all(_are_same(read(), then) for read, then, _ in self._reads)

    def forget_logs(self) -> None:
        """After the trace. A list that it has only added to is a log, which it will not add to again."""
        self._reads = [
            (read, then, is_list)
            for read, then, is_list in self._reads
            if not (is_list and len(read()) > len(then) and _are_same(read()[: len(then)], then))
        ]

    def _add(self, read: Read, is_list: bool = False) -> None:
        self._reads.append((read, list(read()), is_list))
        self._pending += self._reads[-1][1]

    def _add_names(self, get: Callable[[str, Any], Any], names: Iterable[str]) -> None:
        if wanted := list(names):
            missing = [_MISSING] * len(wanted)
            self._add(lambda: list(map(get, wanted, missing)))

    def _add_attributes(self) -> None:
        for get, left in self._holders:
            self._add_names(get, left & self._names)
            left -= self._names

    def _is_users(self, module: str | None) -> bool:
        package = str(module).partition(".")[0]
        if package in ("wgx", "numpy", *sys.stdlib_module_names):
            return False
        path = getattr(sys.modules.get(str(module)), "__file__", None)
        return package == self._home or not str(path).startswith(_LIBRARIES)

    def _follow(self, value: Any) -> None:
        if isinstance(value, types.FunctionType):
            self._follow_function(value)
        elif isinstance(value, types.MethodType):
            self._pending += [value.__func__, value.__self__]
        elif isinstance(value, functools.partial):
            self._pending += [value.func, value.args, value.keywords]
        elif isinstance(value, (property, staticmethod, classmethod)):
            self._pending.append(value.fget if isinstance(value, property) else value.__func__)
        elif isinstance(value, (numpy.ndarray, numpy.random.Generator, numpy.random.RandomState, random.Random)):
            self._add(lambda: [_state_of(value)])
        elif isinstance(value, types.ModuleType):
            if self._is_users(value.__name__):
                self._holders.append((vars(value).get, set(vars(value))))
        elif isinstance(value, type):
            self._follow_class(value)
            self._pending.append(vars(value).get("__init__"))
        else:
            self._follow_object(value)

    def _follow_function(self, function: types.FunctionType) -> None:
        self._pending.append(getattr(function, "__wrapped__", None))
        if not self._is_users(function.__module__):
            return
        names = set(_names_in(function.__code__))
        self._names |= names
        self._add_names(function.__globals__.get, names & function.__globals__.keys())
        if cells := function.__closure__:
            self._add(lambda: list(map(_content_of, cells)))
        self._pending += [function.__defaults__, function.__kwdefaults__]
        self._holders.append((vars(function).get, set(vars(function))))

    def _follow_class(self, kind: type) -> None:
        for each in kind.__mro__:
            if self._is_users(each.__module__):
                self._holders.append((vars(each).get, set(vars(each))))
                # Operators and calls reach these without their names.
                special = {name for name in vars(each) if name.startswith("__")} - _NOT_IN_A_CALL
                self._pending += [
                    method for name in special if isinstance(method := vars(each)[name], types.FunctionType)
                ]

    def _follow_object(self, value: Any) -> None:
        if isinstance(value, dict):
            self._add(lambda: [*value, *value.values()])
        elif isinstance(value, _SEQUENCES):
            self._add(lambda: list(value), isinstance(value, list))
        elif isinstance(value, (tuple, frozenset)):
            self._pending += value
        self.has_iterator |= isinstance(value, Iterator) and not hasattr(value, "write")
        self._follow_class(type(value))
        members = {name: member for each in type(value).__mro__ for name, member in vars(each).items()}
        if isinstance(own := getattr(value, "__dict__", None), dict):
            # One of the class's numbers may yet be set on the object.
            self._holders.append(
                (own.get, {*own, *(name for name, member in members.items() if isinstance(member, (Cell, *_PLAIN)))})
            )
            self._pending.append(own.get("__wrapped__"))
        if self._is_users(type(value).__module__):
            slots = {name for name, member in members.items() if isinstance(member, types.MemberDescriptorType)}
            self._holders.append((functools.partial(getattr, value), slots))
