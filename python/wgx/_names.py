"""The names that a function's code uses."""

from __future__ import annotations

import dis
import functools
import itertools
import types
from dataclasses import dataclass, field


@dataclass
class Uses:
    """Names of one kind. Those that are only appended to are apart, since such a list is a log."""

    read: set[str] = field(default_factory=set)
    appended: set[str] = field(default_factory=set)


@dataclass
class Names:
    globals: Uses = field(default_factory=Uses)
    closure: Uses = field(default_factory=Uses)
    attributes: Uses = field(default_factory=Uses)
    strings: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    # Whether it has an `is` with something that is no literal.
    compares_identity: bool = False

    def _uses_for(self, operation: str) -> Uses | None:
        kind = operation.rpartition("_")[2]
        if kind in ("ATTR", "METHOD", "FROM"):
            return self.attributes
        return self.closure if kind.endswith("DEREF") else self.globals if kind in ("GLOBAL", "NAME") else None

    def add(self, code: types.CodeType) -> None:
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for step, following in itertools.pairwise(steps):
            self.compares_identity |= following.opname == "IS_OP" and step.opname != "LOAD_CONST"
            if step.opname == "IMPORT_NAME":
                self.imports.add(step.argval)
            elif isinstance(step.argval, str) and (uses := self._uses_for(step.opname)) is not None:
                is_append = following.opname in ("LOAD_ATTR", "LOAD_METHOD") and following.argval == "append"
                (uses.appended if is_append else uses.read).add(step.argval)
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
