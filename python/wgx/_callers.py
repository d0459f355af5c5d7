"""Callers that would lose a write or read past an end, since they take a tensor for a NumPy array and never ask wgx."""

from __future__ import annotations

import dis
import opcode
from types import FrameType

from ._native import Cell


def module_of_frame(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _is_calling_nditer(caller: FrameType) -> bool:
    if "nditer" not in caller.f_code.co_names:
        return False
    spans = [range(start, end) for start, end, line in caller.f_code.co_lines() if line == caller.f_lineno]
    steps = dis.get_instructions(caller.f_code)
    return any(step.argval == "nditer" and step.offset in span for step in steps for span in spans)


def is_as_strided(caller: FrameType | None) -> bool:
    return caller is not None and caller.f_code.co_name == "as_strided" and module_of_frame(caller).startswith("numpy.")


def writes_through(caller: FrameType | None, x: Cell) -> bool:
    """Whether that expects a write to its array of x to reach x: as_strided, nditer, or SciPy with it as an output."""
    if caller is None:
        return False
    code, module = caller.f_code, module_of_frame(caller)
    if module.startswith("scipy."):
        names = {"out", "output"}.intersection(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        return any(caller.f_locals.get(name) is x for name in names)
    return is_as_strided(caller) or _is_calling_nditer(caller)


def passes_over_output(caller: FrameType | None) -> bool:
    """Whether that is a distance transform of SciPy's, with a tensor to fill. It would take that for no argument."""
    if caller is None or not caller.f_code.co_name.startswith("distance_transform"):
        return False
    is_scipys = module_of_frame(caller).startswith("scipy.")
    return is_scipys and any(isinstance(caller.f_locals.get(name), Cell) for name in ("distances", "indices"))


def is_shuffling(caller: FrameType | None, x: Cell, row: Cell) -> bool:
    """Whether compiled code is moving a row within x. NumPy's shuffle swaps views of rows, which loses one."""
    if caller is None or "CALL" not in opcode.opname[caller.f_code.co_code[caller.f_lasti]]:
        return False
    is_own = row.base is (x if x.base is None else x.base)
    return is_own and {"setitem", "__setitem__"}.isdisjoint(caller.f_code.co_names)
