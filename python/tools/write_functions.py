"""Run by the build: writes Python's functions and Tensor's methods, with their types, from the library's registry.

write_functions.py NATIVE_MODULE FOLDER
"""

import importlib.util
import sys
from pathlib import Path
from typing import NamedTuple

# _numpy.py gives these more of NumPy's forms, and Python has its own slice.
NOT_EXPORTED = {"asarray", "compute", "round", "where", "slice"}
METHODS = """all any argmax argmin argsort astype clip cumprod cumsum max mean min nonzero prod searchsorted squeeze
std sum take var""".split()

HEADER = """# Written by the build, from the library's registry.
from __future__ import annotations

from collections.abc import Iterable
from typing import Any, SupportsFloat, SupportsIndex, TypeVar

from numpy.typing import DTypeLike

from ._convert import Axes, ShapeLike, TensorLike, to_tensors
from ._devices import DeviceLike, handle_of
from ._native import Cell, call
"""


class Parameter(NamedTuple):
    name: str
    default: str | None
    annotation: str
    form: str

    def declaration(self) -> str:
        return f"{self.name}: {self.annotation}" + (f" = {self.default}" if self.default else "")

    def argument(self) -> str:
        return {"s": f"to_tensors({self.name})", "d": f"{self.name} is not None"}.get(self.form, self.name)


class Function(NamedTuple):
    number: int
    name: str
    summary: str
    parameters: list[Parameter]
    positional: int
    result: str

    def source(self, as_method: bool = False) -> str:
        declared = [parameter.declaration() for parameter in self.parameters]
        arguments = [parameter.argument() for parameter in self.parameters]
        if self.positional < len(declared):
            declared.insert(self.positional, "*")
        if as_method:
            declared[0], arguments[0] = "self: T", "self"
        result = self.result.replace("Tensor", "T") if as_method else self.result
        device = next((f"handle_of({each.name})" for each in self.parameters if each.form == "d"), "None")
        lines = [
            f"def {self.name}({', '.join(declared)}) -> {result}:",
            f"    {self.summary!r}",
            f"    return call({self.number}, {device}, {', '.join(arguments)})",
        ]
        return "\n\n" + "".join(f"{'    ' * as_method}{line}\n" for line in lines)


def read_registry(module_path: str) -> list[Function]:
    spec = importlib.util.spec_from_file_location("_native", module_path)
    assert spec is not None and spec.loader is not None
    native = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(native)
    return [
        Function(number, name, summary, [Parameter(*each) for each in parameters], positional, result)
        for number, (name, summary, parameters, positional, result) in enumerate(native.signatures())
    ]


def main(module_path: str, folder: Path) -> None:
    functions = read_registry(module_path)
    exported = [function.name for function in functions if function.name not in NOT_EXPORTED]
    (folder / "_functions.py").write_text(
        f"{HEADER}from ._tensor import Tensor\n\n__all__ = {exported}\n"
        + "".join(function.source() for function in functions if function.name != "slice")
    )
    (folder / "_methods.py").write_text(
        f'{HEADER}\nT = TypeVar("T", bound="Methods")\n\n\nclass Methods(Cell):\n    __slots__ = ()\n'
        + "".join(function.source(as_method=True) for function in functions if function.name in METHODS)
    )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
