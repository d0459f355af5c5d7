"""Finds what a function can read without being given it, and a way to read each part again."""

from __future__ import annotations

import argparse
import array
import collections.abc
import contextlib
import contextvars
import ctypes
import dataclasses
import functools
import gc
import operator
import os
import random
import sys
import sysconfig
import threading
import types
import weakref
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy

from ._floats import Float
from ._names import Uses, attributes_in, names_in
from ._native import Cell
from ._operations import Pipe, defined
from ._outside import PLAIN_PACKAGES, reason_against

Read = Callable[[], Sequence[Any]]
Get = Callable[[str, Any], Any]

MISSING = object()
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")})
PLAIN = (bool, int, float, complex, str, bytes, numpy.generic)
_SEQUENCES = (collections.abc.MutableSequence, collections.abc.MutableSet, array.array)
_GENERATORS = (numpy.random.Generator, numpy.random.RandomState, numpy.random.SeedSequence, random.Random)
_RECORDS = (types.SimpleNamespace, argparse.Namespace)
_CACHE = type(functools.cache(int))
_STATES = (numpy.ndarray, numpy.void, *_GENERATORS)
# SciPy's distributions hold it, and its use shows in shared_random_state.
_SHARED_GENERATOR = numpy.random.rand.__self__  # type: ignore[attr-defined]
# Of installed libraries. To read more in each call would take longer than the plain function.
MOST_OBJECTS = 1000
# These name much that a call does not use, so they are read only once a trace has entered them.
_SELDOM_CALLED = {"__init__", "__post_init__", "__repr__", "__str__", "__hash__", "__eq__"}
# These reach attributes whose names are not in the code.
_REFLECTION = set("getattr setattr hasattr vars globals __dict__ astuple asdict attrgetter methodcaller".split())
_BY_NAME = {"run", "eval", "map", "then", "run_many", "run_batch"}


def _content_of(cell: types.CellType, missing: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return missing


def _checksum(view: memoryview) -> int:
    return zlib.crc32(view if view.c_contiguous else view.tobytes())


def state_of(source: Any) -> str:
    if isinstance(source, numpy.random.SeedSequence):
        return str(source.state)
    if isinstance(source, (numpy.ndarray, numpy.void)):
        return f"{source.shape} {source.dtype} {zlib.crc32(source.tobytes())}"
    if isinstance(source, numpy.random.Generator):
        return str(source.bit_generator.state)
    if isinstance(source, random.Random) or source is random:
        return str(hash(source.getstate()))
    _, words, *rest = source.get_state()
    return f"{zlib.crc32(words)} {rest}"


def _parts_of(value: Any) -> list[Any]:
    """What an object holds in any way, but for the names of a module, which a compiled function would lead to."""
    return [each for each in gc.get_referents(value) if not (type(each) is dict and "__spec__" in each)]


def is_users(module: str | None, home: str) -> bool:
    """`home` is the package of the compiled function, which may be an installed one."""
    package = str(module).partition(".")[0]
    if package in ("wgx", "numpy") or package in sys.stdlib_module_names or package.startswith("namedtuple_"):
        return False
    path = getattr(sys.modules.get(str(module)), "__file__", None)
    return package == home or not str(path).startswith(_LIBRARIES)


def _is_foreign_code(value: Any) -> bool:
    """A trace does not show the calls of these."""
    if type(value).__name__ == "cython_function_or_method":
        return str(value.__module__).partition(".")[0] not in PLAIN_PACKAGES
    return isinstance(value, (ctypes.CDLL, ctypes._CFuncPtr))  # type: ignore[attr-defined]


class Search:
    """It goes through the user's other functions, objects and containers."""

    def __init__(self, function: Any, objects: Iterable[Any]) -> None:
        self.reads: list[tuple[Read, Sequence[Any]]] = []
        self.globals: set[str] = set()
        self.attributes = Uses()
        self.codes: set[types.CodeType] = set()
        self.compares_identity = self._compares_values = self.asks_for_float_type = False
        self.obstacles: list[str] = []
        self.library_objects = 0
        self.seen: dict[int, Any] = {}
        self.home = str(getattr(function, "__module__", "")).partition(".")[0]
        # Each has a way to get an attribute, and the names that it has and that are not yet watched.
        self._holders: list[tuple[Get, set[str]]] = []
        self._namespaces: list[Mapping[str, Any]] = []
        # Objects that compare all their fields in code that is not read, by those. Only two with the same can be equal.
        self._records: collections.Counter[frozenset[str]] = collections.Counter()
        self._pending = [function, *objects]
        while self._pending:
            value = self._pending.pop()
            try:
                self._visit(value)
            except Exception:  # A proxy may raise anything, even when it is asked for its class.
                self.obstacles.append("it reaches an object that cannot be watched")
            if not self._pending:
                self._add_attributes()
        self._add_absences()

    def _visit(self, value: Any) -> None:
        if type(value) is str:
            self.attributes.read.update(attributes_in(value))
        can_change = isinstance(value, _STATES) or not (type(value) is Float or isinstance(value, PLAIN))
        if can_change and id(value) not in self.seen and hasattr(value, "__class__"):
            self.seen[id(value)] = value
            self._count_record(value)
            self._follow(value)

    def _count_record(self, value: Any) -> None:
        if isinstance(value, _RECORDS):
            self._records[frozenset(vars(value))] += 1
        elif dataclasses.is_dataclass(value) and not is_users(value.__module__, self.home):
            self._records[frozenset(field.name for field in dataclasses.fields(value))] += 1

    def _add(self, read: Read) -> None:
        self.reads.append((read, list(read())))
        self._pending += self.reads[-1][1]

    def _add_names(self, get: Get, names: Iterable[str], uses: Uses) -> set[str]:
        """Those that are used, but for logs."""
        wanted = {name for name in names if uses.mean(name, get(name, None))}
        if wanted:
            missing = [MISSING] * len(wanted)
            self._add(lambda: list(map(get, wanted, missing)))
        return wanted

    @property
    def names(self) -> set[str]:
        return self.globals | self.attributes.read | self.attributes.called

    def _add_attributes(self) -> None:
        names = self.names
        makes_one = any(kind.__name__ in names for kind in _RECORDS)
        for fields, count in self._records.items():
            if self._compares_values and count + makes_one > 1:
                self.attributes.read |= fields
        for get, left in self._holders:
            if names & _REFLECTION:
                left -= self._add_names(get, left, Uses({name for name in left if not name.startswith("__")}))
            left -= self._add_names(get, left, self.attributes)
        if names & _BY_NAME and id(defined) not in self.seen:
            self._pending.append(defined)

    def _add_absences(self) -> None:
        """An attribute that is set later hides that of the class, or ends a default."""
        if self.names & _REFLECTION:
            spaces = self._namespaces
            self._add(lambda: [len(space) - ("__slotnames__" in space) for space in spaces])
        else:
            keys = [space.keys() for space in self._namespaces]
            absent = [(self.attributes.read | self.attributes.called) - each for each in keys]
            self._add(lambda: [all(own.isdisjoint(names) for own, names in zip(keys, absent, strict=True))])

    def _add_namespace(self, space: Mapping[str, Any]) -> None:
        self._holders.append((space.get, set(space)))
        self._namespaces.append(space)

    def _follow(self, value: Any) -> None:
        if isinstance(value, types.FunctionType):
            self._follow_function(value)
        elif isinstance(value, types.MethodType):
            self._pending += [value.__func__, value.__self__]
        elif isinstance(value, (types.BuiltinMethodType, types.MethodWrapperType)):
            self._pending.append(value.__self__)
        elif isinstance(value, (operator.attrgetter, operator.methodcaller)):
            self.globals.add("getattr")
        elif isinstance(value, (functools.partial, functools.partialmethod)):
            self._pending += [value.func, *value.args, *value.keywords.values()]
            # No Python code makes that call, so a trace would not show it.
            if isinstance(value.func, types.BuiltinFunctionType) and (reason := reason_against(value.func)):
                self.obstacles.append(reason)
        elif isinstance(value, _CACHE):
            # A hit changes their order.
            self._add(lambda: sorted(_parts_of(value), key=id))
        elif isinstance(value, property):
            self._pending += [value.fget, value.fset, value.fdel]
        elif isinstance(value, (staticmethod, classmethod)):
            self._pending.append(value.__func__)
        elif isinstance(value, functools.singledispatchmethod):
            self._pending.append(value.dispatcher)
        elif isinstance(value, functools.cached_property):
            self._pending.append(value.func)
        elif _is_foreign_code(value):
            self.obstacles.append("it reaches native code, by ctypes or Cython")
        elif isinstance(value, Pipe):
            self._pending += [defined, *value._operations]
        elif isinstance(value, numpy.ndarray) and value.dtype == object:
            self._add(lambda: [*value.shape, *value.flat])
        elif isinstance(value, _STATES):
            if value is not _SHARED_GENERATOR:
                self._add(lambda: [state_of(value)])
        elif isinstance(value, threading.Event):
            self._add(lambda: [value.is_set()])
        elif isinstance(value, (weakref.ref, contextvars.ContextVar)):
            self._add(lambda: [value() if isinstance(value, weakref.ref) else value.get(MISSING)])
        elif isinstance(value, types.ModuleType):
            if is_users(value.__name__, self.home) or value.__name__.partition(".")[0] not in PLAIN_PACKAGES:
                self._add_namespace(vars(value))
        elif isinstance(value, type):
            self._follow_class(value)
            self._pending += [vars(each).get(name) for each in value.__mro__ for name in ("__init__", "__post_init__")]
        elif not isinstance(value, Cell):
            self._follow_object(value)

    def _follow_function(self, function: types.FunctionType) -> None:
        # The second is that of singledispatch.
        self._pending += [vars(function).get(name) for name in ("__wrapped__", "registry")]
        for cell in function.__closure__ or ():
            if isinstance(manager := _content_of(cell, None), contextlib.ContextDecorator):
                self._pending += [manager, *(getattr(manager, name, None) for name in ("func", "args", "kwds"))]
        # A decorator gives its wrapper the module of what it wraps.
        if not any(is_users(each, self.home) for each in (function.__module__, function.__globals__.get("__name__"))):
            return
        code, space = function.__code__, function.__globals__
        names = names_in(code)
        own = names.globals.read | names.attributes.read | names.attributes.called
        self.globals |= names.globals.read
        self.attributes.add(names.attributes)
        self.codes |= names.codes
        self.compares_identity |= names.compares_identity
        self._compares_values |= names.compares_values
        self.asks_for_float_type |= {"type", "float"} <= own
        self._add_names(space.get, names.globals.read | names.globals.logged_to, names.globals)
        if "globals" in own:
            self._add_names(space.get, names.strings, Uses(names.strings))
        if own & {"environ", "getenv"}:
            self._pending.append(os.environ)
        if "argv" in own:
            self._add(lambda: [sys.argv])
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        self._add_names(lambda name, missing: _content_of(cells[name], missing), cells, names.closure)
        for name in names.imports:
            self._add_import(name, space.get("__package__"))
        self._pending += [function.__defaults__, function.__kwdefaults__, *names.strings]
        self._holders.append((vars(function).get, set(vars(function))))

    def _add_import(self, name: str, package: str | None) -> None:
        """It may be relative, and may not have happened yet."""
        found = {name, name.partition(".")[0], f"{package}.{name}".rstrip(".")}
        self._add_names(sys.modules.get, found, Uses(found))

    def _follow_class(self, kind: type) -> None:
        for each in kind.__mro__:
            if is_users(each.__module__, self.home) and id(each.__mro__) not in self.seen:
                self.seen[id(each.__mro__)] = each.__mro__
                self._add_namespace(vars(each))
                # Operators and calls reach these without their names.
                special = {name for name in vars(each) if name.startswith("__")} - _SELDOM_CALLED
                self._pending += [x for x in map(vars(each).get, special) if isinstance(x, types.FunctionType)]

    def _follow_object(self, value: Any) -> None:
        is_own = is_users(type(value).__module__, self.home)
        # Reading one of an installed library's containers could mean reading a file.
        package = type(value).__module__.partition(".")[0]
        is_known = is_own or (package in sys.stdlib_module_names and package != "multiprocessing")
        if isinstance(value, dict) or (isinstance(value, Mapping) and is_known):
            self._add(lambda: [*value, *value.values()])
        elif isinstance(value, list) or (isinstance(value, _SEQUENCES) and is_known):
            self._add(lambda: list(value))
        elif isinstance(value, collections.abc.ItemsView):
            self._add(lambda: [part for item in value for part in item])
        elif isinstance(value, collections.abc.MappingView):
            self._add(lambda: [*value])  # type: ignore[misc]
        elif isinstance(value, (tuple, frozenset)):
            self._pending += value
        self._follow_class(type(value))
        if isinstance(value, threading.local):
            self._add(lambda: [*vars(value), *vars(value).values()])
        elif isinstance(own := getattr(value, "__dict__", None), dict):
            self._add_namespace(own)
            self._pending.append(own.get("__wrapped__"))
        # An installed library's code is not read, so its methods may use anything that it holds.
        if not is_known and package != "wgx":
            self.library_objects += 1
            if hasattr(type(value), "__dlpack__"):
                self.obstacles.append("it reaches an array of another library; make that a tensor outside")
            if self.library_objects <= MOST_OBJECTS:
                self._add(lambda: _parts_of(value))
        with contextlib.suppress(TypeError, ValueError, BufferError), memoryview(value):
            self._add(lambda: [_checksum(memoryview(value))])
        if is_own:
            members = {name: member for each in type(value).__mro__ for name, member in vars(each).items()}
            if slots := {name for name, member in members.items() if isinstance(member, types.MemberDescriptorType)}:
                self._holders.append((functools.partial(getattr, value), slots))
