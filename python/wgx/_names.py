"""The names that a function's code uses."""

from __future__ import annotations

import dis
import functools
import itertools
import re
import types
from dataclasses import dataclass, field

_LITERALS = ("LOAD_CONST", "LOAD_SMALL_INT")


@dataclass
class Uses:
    """Names of one kind, by what is done with them."""

    read: set[str] = field(default_factory=set)
    # A list that only gets constants is a log, as one that counts traces is.
    logged_to: set[str] = field(default_factory=set)
    # A number that shares a method's name is not meant.
    called: set[str] = field(default_factory=set)

    def add(self, other: Uses) -> None:
        self.read |= other.read
        self.logged_to |= other.logged_to
        self.called |= other.called

    def mean(self, name: str, value: object) -> bool:
        is_logged_to = name in self.logged_to and type(value) is not list
        return name in self.read or is_logged_to or (name in self.called and not isinstance(value, (int, float, str)))


def attributes_in(template: str) -> list[str]:
    """Those that str.format would read."""
    return [name for slot in re.findall(r"\{[^{}:!]*", template) for name in re.findall(r"\.(\w+)", slot)]


def _is_method(step: dis.Instruction) -> bool:
    return step.opname == "LOAD_METHOD" or (step.opname == "LOAD_ATTR" and "NULL|self" in step.argrepr)


def _appends_constant(steps: list[dis.Instruction]) -> bool:
    if len(steps) < 3 or not _is_method(steps[0]) or steps[0].argval != "append":
        return False
    return steps[1].opname in _LITERALS and "CALL" in steps[2].opname


@dataclass
class Names:
    globals: Uses = field(default_factory=Uses)
    closure: Uses = field(default_factory=Uses)
    attributes: Uses = field(default_factory=Uses)
    strings: set[str] = field(default_factory=set)
    codes: set[types.CodeType] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    # Whether it has an `is` with something that is no literal.
    compares_identity: bool = False
    # The same for `==`, `!=` and `in`.
    compares_values: bool = False

    def _uses_for(self, operation: str) -> Uses | None:
        kind = operation.rpartition("_")[2]
        if kind in ("ATTR", "METHOD", "FROM"):
            return self.attributes
        return self.closure if kind.endswith("DEREF") else self.globals if kind in ("GLOBAL", "NAME") else None

    def add(self, code: types.CodeType) -> None:
        self.codes.add(code)
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for at, (step, following) in enumerate(itertools.pairwise(steps)):
            if step.opname not in _LITERALS:
                self.compares_identity |= following.opname == "IS_OP"
                self.compares_values |= following.opname == "CONTAINS_OP" or following.argval in ("==", "!=")
            if step.opname == "IMPORT_NAME":
                self.imports.add(step.argval)
            elif isinstance(step.argval, str) and (uses := self._uses_for(step.opname)) is not None:
                is_log = _appends_constant(steps[at + 1 : at + 4])
                (uses.logged_to if is_log else uses.called if _is_method(step) else uses.read).add(step.argval)
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                self.add(constant)
            elif isinstance(constant, str):
                self.strings.add(constant)


@functools.lru_cache(maxsize=1024)
def names_in(code: types.CodeType) -> Names:
    """With those of the functions inside it."""
    names = Names()
    names.add(code)
    return names
