"""Taking a compiled function's arguments and results apart, and putting them together again."""

from __future__ import annotations

import dataclasses
import enum
import math
import operator
import types
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy

from ._devices import Device
from ._dtypes import NUMBER_OF
from ._floats import Arithmetic, Float, is_float, pinned
from ._tensor import Tensor

_USUAL_CONSTANTS = frozenset({bool, int, str, bytes, type(None), type(...)})
_OTHER_CONSTANTS = (enum.Enum, numpy.dtype, numpy.integer, numpy.bool_, Device)
# Code may ask for these with `is`.
_NAMED_FLOATS = {id(math.inf), id(math.nan), id(numpy.inf), id(numpy.nan)}


def _is_variable(value: Any) -> bool:
    return is_float(value) and id(value) not in _NAMED_FLOATS


def _is_plain(value: Any) -> bool:
    """Whether it never changes, and its repr tells it from any other."""
    if type(value) in (tuple, frozenset):
        return all(map(_is_plain, value))
    if type(value) is slice:
        return _is_plain((value.start, value.stop, value.step))
    return type(value) in _USUAL_CONSTANTS or type(value) in (float, complex, range)


def _fields_of(value: Any) -> tuple[Any, ...] | None:
    """Those of a frozen dataclass that has nothing else."""
    if not getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False):
        return None
    names = [field.name for field in dataclasses.fields(value)]
    return tuple(getattr(value, name) for name in names) if set(getattr(value, "__dict__", ())) <= set(names) else None


def _is_tuple(value: Any) -> bool:
    return type(value) is tuple or (isinstance(value, tuple) and hasattr(value, "_make"))


def _tuple_of(kind: Any, items: Iterable[Any]) -> Any:
    return tuple(items) if kind is tuple else kind._make(items)


def _contents(container: Any) -> list[Any]:
    return [*container, *container.values()] if type(container) is dict else list(container)


def _refill(container: Any, contents: list[Any]) -> Any:
    container.clear()
    half = len(contents) // 2
    if type(container) is dict:
        container.update(zip(contents[:half], contents[half:], strict=True))
    else:
        container.extend(contents)
    return container


class Arguments:
    """The leaves of a call. `key` is equal for calls that differ only in which tensors and floats these are."""

    __slots__ = ("_places", "containers", "floats", "key", "objects", "tensors")

    def __init__(self, positional: tuple[Any, ...], named: dict[str, Any]) -> None:
        # Some may be NumPy's arrays.
        self.tensors: list[Any] = []
        self.floats: list[Any] = []
        # The lists and dicts, which the function may change.
        self.containers: list[Any] = []
        self.objects: list[Any] = []
        self._places: dict[int, int] = {}
        self.key = (*map(self._key, positional), named and (*named, *map(self._key, named.values())) or None)

    def _place(self, value: Any, known: list[Any]) -> int:
        place = self._places.setdefault(id(value), len(known))
        if place == len(known):
            known.append(value)
        return place

    def _key(self, value: Any) -> Any:
        kind = type(value)
        if kind is Tensor or (kind is numpy.ndarray and value.dtype in NUMBER_OF):
            return self._place(value, self.tensors)
        if kind is Float:
            return self._key(pinned(value))
        if _is_variable(value):
            self.floats.append(value)
            return kind
        if kind in _USUAL_CONSTANTS:
            return kind, value
        if kind in (list, dict):
            if id(value) in self._places:
                return "again", self._places[id(value)]
            self._place(value, self.containers)
            if kind is list:
                return kind, *map(self._key, value)
            # 2 and 2.0 are equal.
            names = (
                name if type(name) is str else (name, type(name), _is_plain(name) and repr(name)) for name in value
            )
            return kind, *names, *map(self._key, value.values())
        if _is_tuple(value):
            return kind, *map(self._key, value)
        if isinstance(value, _OTHER_CONSTANTS):
            return kind, value
        if _is_plain(value) or isinstance(value, numpy.complexfloating):
            return kind, repr(value), kind is float and id(value)
        if (fields := _fields_of(value)) is not None and _is_plain(fields):
            self.objects.append(kind)
            return kind, repr(fields)
        self.objects.append(value)
        return kind, value if kind is types.MethodType else id(value)

    def place_of(self, value: Any) -> int | None:
        return self._places.get(id(value))

    def has_any(self, ids: set[int]) -> bool:
        return not ids.isdisjoint(self._places)


class StandIns:
    """What the function gets while it is traced: the same structure, with other tensors, floats, lists and dicts."""

    def __init__(self, given: Arguments, tensors: Sequence[Any], arithmetic: Arithmetic, pins: bool) -> None:
        self._given, self._tensors, self._arithmetic, self._pins = given, tensors, arithmetic, pins
        self._floats = 0
        self.containers: dict[int, Any] = {}
        self._first_contents: dict[int, list[Any]] = {}

    def of(self, value: Any) -> Any:
        place = self._given.place_of(value)
        if place is not None and type(value) not in (list, dict):
            return self._tensors[place]
        if place is not None:
            if place not in self.containers:
                own = self.containers[place] = type(value)()
                keys, items = (list(value), value.values()) if type(value) is dict else ([], value)
                self._first_contents[place] = _contents(_refill(own, keys + [self.of(item) for item in items]))
            return self.containers[place]
        if _is_variable(pinned(value)):
            self._floats += 1
            stand_in = Float(self._arithmetic, self._floats - 1)
            return pinned(stand_in) if self._pins else stand_in
        return _tuple_of(type(value), map(self.of, value)) if _is_tuple(value) else value

    def changed(self) -> list[int]:
        """The places of the lists and dicts that the function has changed."""
        contents = {place: _contents(container) for place, container in self.containers.items()}
        return [
            place
            for place, first in self._first_contents.items()
            if len(first) != len(contents[place]) or any(map(operator.is_not, first, contents[place]))
        ]


class Made(NamedTuple):
    """What a call has, to put its result together from."""

    tensors: list[Any]
    floats: list[Any]
    containers: list[Any]


Recipe = Callable[[Made], Any]


def _constant(value: Any) -> Recipe:
    return lambda _: value


class _Recipes:
    """Makes them, for values of one trace."""

    def __init__(self, given: Arguments, stand_ins: StandIns, arithmetic: Arithmetic, known: set[int]) -> None:
        self.tensors: dict[int, tuple[int, Any]] = {}
        self.is_opaque = False
        self._objects, self._arithmetic, self._known = given.objects, arithmetic, known
        self._containers = {id(container): place for place, container in stand_ins.containers.items()}

    def of(self, value: Any) -> Recipe:
        kind = type(value)
        if kind is Tensor:
            place = self.tensors.setdefault(id(value), (len(self.tensors), value))[0]
            return lambda made: made.tensors[place]
        if self._arithmetic.owns(value):
            place = value.place
            return lambda made: made.floats[place]
        if id(value) in self._containers:
            place = self._containers[id(value)]
            return lambda made: made.containers[place]
        if id(value) in self._known:
            return _constant(value)
        if kind in (list, dict):
            contents = list(map(self.of, _contents(value)))
            return lambda made: _refill(kind(), [each(made) for each in contents])
        if _is_tuple(value):
            items = list(map(self.of, value))
            return lambda made: _tuple_of(kind, [each(made) for each in items])
        is_known = isinstance(value, (*_OTHER_CONSTANTS, float, complex, numpy.number, type)) or _is_plain(value)
        self.is_opaque |= not (is_known or any(value is each for each in self._objects))
        return _constant(value)


class Outcome:
    """A trace's result, and its changes to the lists and dicts among its arguments."""

    def __init__(
        self, result: Any, given: Arguments, stand_ins: StandIns, arithmetic: Arithmetic, known: set[int]
    ) -> None:
        """`known` has the ids of the lists and dicts that it captures."""
        recipes = _Recipes(given, stand_ins, arithmetic, known)
        self._result = recipes.of(result)
        self._changes = [
            (place, list(map(recipes.of, _contents(stand_ins.containers[place])))) for place in stand_ins.changed()
        ]
        # The trace's own, which it takes away.
        self.tensors = [tensor for _, tensor in recipes.tensors.values()]
        # Whether it holds an object that cannot be made again.
        self.is_opaque = recipes.is_opaque

    def build(self, made: Made) -> Any:
        for place, contents in self._changes:
            _refill(made.containers[place], [each(made) for each in contents])
        return self._result(made)
