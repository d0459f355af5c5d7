"""Whether what a compiled function can read without being given it is still as it was."""

from __future__ import annotations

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
import queue
import random
import sys
import sysconfig
import threading
import types
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy

from ._floats import Float
from ._names import Uses, names_in
from ._native import Cell
from ._operations import Pipe, defined
from ._outside import PLAIN_PACKAGES, reason_against

Read = Callable[[], Sequence[Any]]
Get = Callable[[str, Any], Any]

_MISSING = object()
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")})
_PLAIN = (bool, int, float, complex, str, bytes, numpy.generic)
_SEQUENCES = (collections.abc.MutableSequence, collections.abc.MutableSet, array.array)
_GENERATORS = (numpy.random.Generator, numpy.random.RandomState, numpy.random.SeedSequence, random.Random)
_CACHE = type(functools.cache(int))
_STATES = (numpy.ndarray, numpy.void, *_GENERATORS)
# SciPy's distributions hold it, and its use shows in shared_random_state.
_SHARED_GENERATOR = numpy.random.rand.__self__  # type: ignore[attr-defined]
# Of installed libraries. To read more in each call would take longer than the plain function.
_MOST_OBJECTS = 1000
_NOT_IN_A_CALL = {"__init__", "__post_init__", "__repr__", "__str__", "__hash__"}
# These reach attributes whose names are not in the code.
_REFLECTION = set("getattr setattr hasattr vars globals __dict__ astuple asdict attrgetter methodcaller".split())
_BY_NAME = {"run", "eval", "map", "then", "run_many", "run_batch"}
_THREADS = {"Thread", "ThreadPool", "ThreadPoolExecutor"}


def _is_same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) and type(a) is not Float and isinstance(a, _PLAIN) and repr(a) == repr(b))


def _content_of(cell: types.CellType, missing: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return missing


def _checksum(view: memoryview) -> int:
    return zlib.crc32(view if view.c_contiguous else view.tobytes())


def _state_of(source: Any) -> str:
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


def _only_compares_fields(method: types.FunctionType, kind: type) -> bool:
    """As the comparison does that a dataclass is given. It names each field, used or not."""
    if method.__name__ != "__eq__" or not dataclasses.is_dataclass(kind):
        return False
    compared = {field.name for field in dataclasses.fields(kind) if field.compare}
    return {*method.__code__.co_names, *method.__code__.co_freevars} == {"__class__", "NotImplemented", *compared}


def _is_foreign_code(value: Any) -> bool:
    """A trace does not show the calls of these."""
    if type(value).__name__ == "cython_function_or_method":
        return str(value.__module__).partition(".")[0] not in PLAIN_PACKAGES
    return isinstance(value, (ctypes.CDLL, ctypes._CFuncPtr))  # type: ignore[attr-defined]


def _is_consumed(value: Any) -> bool:
    """A file that is only printed to is an iterator too."""
    return isinstance(value, Iterator) and getattr(value, "mode", None) not in ("w", "wt", "a", "at")


def shared_random_state() -> list[str]:
    """That of Python's and NumPy's own functions, whose numbers a trace would keep for good."""
    return [_state_of(random), _state_of(numpy.random)]


class Watch:
    """What the code of a function leads to, through the user's other functions, objects and containers."""

    def __init__(self, function: Any, objects: Iterable[Any]) -> None:
        search = _Search(function, objects)
        self._reads = search.reads
        names = search.names
        met = search.seen.values()
        obstacles = {
            "it uses an iterator or an open file": any(map(_is_consumed, met)),
            "it uses a queue": any(isinstance(x, (queue.Queue, queue.SimpleQueue)) for x in met),
            **dict.fromkeys(search.obstacles, True),
            "it uses an object of a library that is too large to watch": search.library_objects > _MOST_OBJECTS,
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
        self.ids = {id(x) for x in met if isinstance(x, kinds)}

    def holds(self) -> bool:
        # It runs before each call's first launch, and a generator would take twice as long.
        for read, then in self._reads:
            now = read()
            if len(now) != len(then) or not (all(map(operator.is_, now, then)) or all(map(_is_same, now, then))):
                return False
        return True

    def is_past(self, newer: Watch) -> bool:
        """Whether it holds an object that has been replaced. A flag, a function or a swapped buffer may come back."""
        pairs = (pair for read, then in self._reads for pair in zip(then, [*read(), _MISSING], strict=False))
        replaced = (old for old, new in pairs if old is not new and id(old) not in newer._reached)
        return not all(old is None or isinstance(old, (*_PLAIN, types.FunctionType)) for old in replaced)


class _Search:
    def __init__(self, function: Any, objects: Iterable[Any]) -> None:
        self.reads: list[tuple[Read, Sequence[Any]]] = []
        self.globals: set[str] = set()
        self.attributes = Uses()
        self.compares_identity = self.asks_for_float_type = False
        self.obstacles: list[str] = []
        self.library_objects = 0
        self.seen: dict[int, Any] = {}
        self._home = str(getattr(function, "__module__", "")).partition(".")[0]
        # Each has a way to get an attribute, and the names that it has and that are not yet watched.
        self._holders: list[tuple[Get, set[str]]] = []
        self._namespaces: list[Mapping[str, Any]] = []
        self._dataclasses: collections.Counter[type] = collections.Counter()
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
        can_change = isinstance(value, _STATES) or not (type(value) is Float or isinstance(value, _PLAIN))
        if can_change and id(value) not in self.seen and hasattr(value, "__class__"):
            self.seen[id(value)] = value
            self._follow(value)

    def _add(self, read: Read) -> None:
        self.reads.append((read, list(read())))
        self._pending += self.reads[-1][1]

    def _add_names(self, get: Get, names: Iterable[str], uses: Uses) -> set[str]:
        """Those that are used, but for logs."""
        wanted = {name for name in names if uses.mean(name, get(name, None))}
        if wanted:
            missing = [_MISSING] * len(wanted)
            self._add(lambda: list(map(get, wanted, missing)))
        return wanted

    @property
    def names(self) -> set[str]:
        return self.globals | self.attributes.read | self.attributes.called

    def _add_attributes(self) -> None:
        names = self.names
        # Two dataclasses may be compared, field by field.
        for kind, count in self._dataclasses.items():
            if count + (id(kind) in self.seen) > 1:
                self.attributes.read.update(field.name for field in dataclasses.fields(kind))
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
                self._add(lambda: [_state_of(value)])
        elif isinstance(value, threading.Event):
            self._add(lambda: [value.is_set()])
        elif isinstance(value, (weakref.ref, contextvars.ContextVar)):
            self._add(lambda: [value() if isinstance(value, weakref.ref) else value.get(_MISSING)])
        elif isinstance(value, types.ModuleType):
            if self._is_users(value.__name__) or value.__name__.partition(".")[0] not in PLAIN_PACKAGES:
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
        if not (self._is_users(function.__module__) or self._is_users(function.__globals__.get("__name__"))):
            return
        code, space = function.__code__, function.__globals__
        names = names_in(code)
        own = names.globals.read | names.attributes.read | names.attributes.called
        self.globals |= names.globals.read
        self.attributes.add(names.attributes)
        self.compares_identity |= names.compares_identity
        self.asks_for_float_type |= {"type", "float"} <= own
        self._add_names(space.get, names.globals.read | names.globals.logged_to, names.globals)
        if "globals" in own:
            self._add_names(space.get, names.strings, Uses(names.strings))
        if own & {"environ", "getenv"}:
            self._add_names(os.environ.get, names.strings, Uses(names.strings))
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        self._add_names(lambda name, missing: _content_of(cells[name], missing), cells, names.closure)
        for name in names.imports:
            self._add_import(name, space.get("__package__"))
        self._pending += [function.__defaults__, function.__kwdefaults__]
        self._holders.append((vars(function).get, set(vars(function))))

    def _add_import(self, name: str, package: str | None) -> None:
        """It may be relative, and may not have happened yet."""
        found = {name, name.partition(".")[0], f"{package}.{name}".rstrip(".")}
        self._add_names(sys.modules.get, found, Uses(found))

    def _follow_class(self, kind: type) -> None:
        for each in kind.__mro__:
            if self._is_users(each.__module__) and id(each.__mro__) not in self.seen:
                self.seen[id(each.__mro__)] = each.__mro__
                self._add_namespace(vars(each))
                # Operators and calls reach these without their names.
                special = {name for name in vars(each) if name.startswith("__")} - _NOT_IN_A_CALL
                methods = (x for x in map(vars(each).get, special) if isinstance(x, types.FunctionType))
                self._pending += [method for method in methods if not _only_compares_fields(method, each)]

    def _follow_object(self, value: Any) -> None:
        is_users = self._is_users(type(value).__module__)
        # Reading one of an installed library's containers could mean reading a file.
        package = type(value).__module__.partition(".")[0]
        is_known = is_users or (package in sys.stdlib_module_names and package != "multiprocessing")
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
        if dataclasses.is_dataclass(value):
            self._dataclasses[type(value)] += 1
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
            if self.library_objects <= _MOST_OBJECTS:
                self._add(lambda: _parts_of(value))
        with contextlib.suppress(TypeError, ValueError, BufferError), memoryview(value):
            self._add(lambda: [_checksum(memoryview(value))])
        if is_users:
            members = {name: member for each in type(value).__mro__ for name, member in vars(each).items()}
            if slots := {name for name, member in members.items() if isinstance(member, types.MemberDescriptorType)}:
                self._holders.append((functools.partial(getattr, value), slots))
