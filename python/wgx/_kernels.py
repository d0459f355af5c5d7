"""Running your own WGSL."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy

from . import _native
from ._convert import ShapeLike, to_input, to_sizes
from ._devices import DeviceLike, handle_of
from ._dtypes import DTYPES
from ._errors import ArgumentError
from ._outside import FILE, note
from ._sharing import Place, overlap
from ._tensor import Tensor

__all__ = ["Kernel", "run_kernel"]

CpuFunction: TypeAlias = Callable[[dict[str, Any]], object]
Bounds: TypeAlias = Literal["raise", "clamp"]
OVERLAP = "[shader] two arrays are both written, and overlap"


def native_cpu_function(function: CpuFunction | None) -> Any:
    if function is None:
        return None

    def call(variables: dict[str, tuple[bytearray, int | None, bool, bool]]) -> None:
        values = {}
        for name, (memory, dtype, writable, is_scalar) in variables.items():
            array = numpy.frombuffer(memory, "uint8" if dtype is None else DTYPES[dtype])
            array.flags.writeable = writable
            values[name] = array.item() if is_scalar and not writable else array
        function(values)

    return call


def _refuse_overlap(base_size: int, a: Place, b: Place) -> None:
    if overlap(base_size, a, b):
        raise ArgumentError(OVERLAP)


def _launch(
    kernel: Any,
    arguments: tuple[Any, ...],
    named: dict[str, Any],
    threads: ShapeLike | None,
    workgroups: ShapeLike | None,
    entry: str,
    device: DeviceLike | None,
    cpu: CpuFunction | None,
    bounds: Any,
) -> None:
    # A shader may have a variable of that name, whose value is never text.
    if not isinstance(bounds, str):
        named["bounds"], bounds = bounds, ""
    options = to_sizes(threads), to_sizes(workgroups), entry, handle_of(device), native_cpu_function(cpu), bounds
    given: list[tuple[Any, Any]] = []
    for argument in arguments:
        given += argument.items() if isinstance(argument, dict) else [(None, argument)]
    pairs = []
    stand_ins: list[tuple[Any, Any, Any]] = []
    for name, value in (*given, *named.items()):
        converted = to_input(value)
        # An array that had to be packed gets back the elements that the shader changes.
        if isinstance(value, numpy.ndarray) and not numpy.may_share_memory(value, converted[0]):
            twins = [own for array, own, _ in stand_ins if array.__array_interface__ == value.__array_interface__]
            if twins:
                converted = twins[0]
            else:
                stand_ins.append((value, converted, converted[0].copy()))
                converted[0].flags.writeable = value.flags.writeable
        pairs.append((name, converted))
    _native.launch(kernel, pairs, *options, _refuse_overlap)
    for array, (after, *_), before in stand_ins:
        bits = f"V{after.itemsize}"
        changed = after.view(bits) != before.view(bits)
        if changed.any():
            if (array[changed].astype(before.dtype).view(bits) != before[changed].view(bits)).any():
                raise ArgumentError(OVERLAP)
            array[changed] = after[changed]


def run_kernel(
    source: str,
    /,
    *arguments: Any,
    threads: ShapeLike | None = None,
    workgroups: ShapeLike | None = None,
    entry: str = "",
    device: DeviceLike | None = None,
    cpu: CpuFunction | None = None,
    bounds: Any = "",
    **named: Any,
) -> None:
    """Runs a shader once: see Kernel.__call__. Text that has run before is not compiled again."""
    _launch(source, arguments, named, threads, workgroups, entry, device, cpu, bounds)


class Kernel:
    """A compiled compute shader.

    `constants` are values for its overrides. `cpu` does its work on the device "cpu", and as a fallback: it gets a dict
    of the shader's variables, as numbers and as flat NumPy arrays that it writes in place. An index outside an array
    raises IndexError when a result is read, unless `bounds` is "clamp".
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        *,
        entry: str = "",
        constants: Mapping[str, float] | None = None,
        device: DeviceLike | None = None,
        cpu: CpuFunction | None = None,
        name: str = "",
        bounds: Bounds = "raise",
    ) -> None:
        if not isinstance(source, str):
            note(FILE)
        self._handle = _native.compile(
            source, entry, dict(constants or {}), handle_of(device), native_cpu_function(cpu), name, bounds
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Any) -> Kernel:
        """From a file."""
        return cls(Path(path), **options)

    def __call__(
        self,
        /,
        *arguments: Any,
        threads: ShapeLike | None = None,
        workgroups: ShapeLike | None = None,
        entry: str = "",
        device: DeviceLike | None = None,
        cpu: CpuFunction | None = None,
        bounds: Any = "",
        **named: Any,
    ) -> None:
        """Launches it, by default with a thread for each element of the largest array.

        Arguments bind in the order of declaration, by keyword, or from a dict of names or (group, binding) pairs.
        Tensors and NumPy arrays that the shader writes change in place.
        """
        _launch(self._handle, arguments, named, threads, workgroups, entry, device, cpu, bounds)

    @property
    def variables(self) -> list[dict[str, Any]]:
        """Each one's name, kind, type, group and binding, and whether it is used and written."""
        return self._handle.variables()

    def zeros(self, name: str, count: int) -> Tensor:
        """Zeros for that many WGSL elements of an array, with their padding."""
        return self._handle.zeros(name, count)
