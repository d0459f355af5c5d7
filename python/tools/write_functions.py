"""Run by the build: writes Python's functions, with their types, from the library's registry.

write_functions.py NATIVE_MODULE FOLDER FOLDER_OF_THE_LIBRARY
"""

import importlib.util
import os
import sys
from pathlib import Path
from typing import NamedTuple

# Other modules give these NumPy's forms, and Python has its own slice.
NOT_EXPORTED = """all angle any argmax argmin argsort array_equal array_split asarray astype atleast_1d atleast_2d
atleast_3d average clip compute concat cross cumprod cumsum delete diag diff dot einsum eye full full_like gradient
histogram histogram2d imag indices insert isin linspace max mean median meshgrid min nan_to_num nanargmax nanargmin
nanmax nanmean nanmedian nanmin nanpercentile nanprod nanquantile nanstd nansum nanvar normal outer pad percentile
polyfit prod ptp put_along_axis quantile real reciprocal repeat reshape round slice sort split stack std sum take
uniform vander var where""".split()
# By the first part of a function's name.
MODULES = {"": "_functions.py", "fft": "fft.py", "linalg": "_linalg.py"}

UFUNC_PARAMETERS = [
    "out: Out = None",
    "*",
    "where: TensorLike = True",
    "dtype: DTypeLike | None = None",
    "casting: str = 'same_kind'",
]

HEADER = """# Written by the build, from the library's registry.
from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, SupportsComplex, SupportsFloat, SupportsIndex

from numpy.typing import DTypeLike

from ._convert import Axes, ShapeLike, TensorLike, to_tensors
from ._devices import DeviceLike, handle_of
from ._native import call
from ._outputs import Out, call_ufunc
from ._tensor import Tensor
"""


class Parameter(NamedTuple):
    name: str
    default: str | None
    annotation: str
    form: str

    def declaration(self) -> str:
        return f"{self.name}: {self.annotation}" + (f" = {self.default}" if self.default else "")

    def argument(self) -> str:
        if self.annotation.startswith("Sequence"):  # Its numbers stay plain.
            return f"list({self.name})"
        return {"s": f"to_tensors({self.name})", "d": f"{self.name} is not None"}.get(self.form, self.name)


class Function(NamedTuple):
    number: int
    name: str
    summary: str
    parameters: list[Parameter]
    positional: int
    result: str
    is_ufunc: bool

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    def source(self) -> str:
        declared = [parameter.declaration() for parameter in self.parameters]
        arguments = ", ".join(parameter.argument() for parameter in self.parameters)
        if self.positional < len(declared):
            declared.insert(self.positional, "*")
        body = [repr(self.summary)]
        if self.is_ufunc:
            declared += UFUNC_PARAMETERS
            body += [
                "if out is not None or where is not True or dtype is not None:",
                f"    return call_ufunc({self.name!r}, [{arguments}], out, where, dtype, casting)",
            ]
        device = next((f"handle_of({each.name})" for each in self.parameters if each.form == "d"), "None")
        body.append(f"return call({self.number}, {device}, {arguments})")
        return f"\n\ndef {self.short_name}({', '.join(declared)}) -> {self.result}:\n" + "".join(
            f"    {line}\n" for line in body
        )


def read_registry(module_path: str) -> list[Function]:
    spec = importlib.util.spec_from_file_location("_native", module_path)
    assert spec is not None and spec.loader is not None
    native = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(native)
    return [
        Function(number, name, summary, [Parameter(*each) for each in parameters], *rest)
        for number, (name, summary, parameters, *rest) in enumerate(native.signatures())
    ]


def main(module_path: str, folder: Path) -> None:
    functions = read_registry(module_path)
    for prefix, file in MODULES.items():
        own = [each for each in functions if each.name.rpartition(".")[0] == prefix and each.name != "slice"]
        exported = [each.short_name for each in own if each.name not in NOT_EXPORTED]
        ufuncs = {each.name: len(each.parameters) for each in own if each.is_ufunc}
        lists = f"__all__ = {exported}\n" + (f"UFUNC_ARITIES = {ufuncs}\n" if ufuncs else "")
        (folder / file).write_text(f"{HEADER}\n{lists}" + "".join(each.source() for each in own), encoding="utf-8")


if __name__ == "__main__":
    if sys.platform == "win32":
        os.add_dll_directory(os.path.abspath(sys.argv[3]))
    main(sys.argv[1], Path(sys.argv[2]))
