"""Tuning and profiling."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from . import _native
from ._convert import ShapeLike, to_inputs
from ._devices import DeviceLike, chosen, handle_of
from ._operations import Operation, Progress, native_operation, native_options, reporter
from ._outside import FILE, note
from ._trace import refuse_in_trace

__all__ = ["Profile", "TuneResult", "autotune", "profile", "tune"]


class TuneResult(NamedTuple):
    """A setting's name, the seconds for each value (None if the device cannot take it), and the winner."""

    name: str
    seconds: dict[int, float | None]
    best: int


def autotune(
    operation: Operation,
    arguments: Mapping[str, Any] | None = None,
    /,
    *,
    workgroup_sizes: Sequence[int] = (32, 64, 128, 256, 512),
    runs: int = 10,
    shape: ShapeLike | None = None,
    device: DeviceLike | None = None,
    progress: Progress | None = None,
    **named: Any,
) -> TuneResult:
    """Times a declared operation with each workgroup size. The winner is used from then on, and kept on disk."""
    refuse_in_trace("autotune")
    inputs, options = to_inputs(arguments, named), native_options(shape=shape, device=device)
    return TuneResult(
        *_native.autotune(native_operation(operation), inputs, list(workgroup_sizes), runs, options, reporter(progress))
    )


def tune(
    *routines: str, runs: int = 10, device: DeviceLike | None = None, progress: Progress | None = None
) -> list[TuneResult]:
    """The same for the settings of these built-in routines, or of all."""
    refuse_in_trace("tune")
    return [TuneResult(*row) for row in _native.tune(list(routines), runs, handle_of(device), reporter(progress))]


class Profile:
    """Where a device's time went. It is empty until its `with` block ends."""

    def __init__(self) -> None:
        self._handle = _native.Profile()

    @property
    def kernels(self) -> list[dict[str, Any]]:
        """Each one's name, source, launches, bytes and seconds."""
        return self._handle.kernels()

    @property
    def steps(self) -> list[dict[str, Any]]:
        """The same for operations and the steps of pipes."""
        return self._handle.steps()

    def table(self) -> str:
        """A line of text for each."""
        return self._handle.table()

    __str__ = table

    def save_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes the launches as a trace that Perfetto opens."""
        note(FILE)
        self._handle.save_trace(path)


@contextlib.contextmanager
def profile(device: DeviceLike | None = None) -> Iterator[Profile]:
    """`with wgx.profile() as p:` records what the device launches. Tensors that stay pending have not run."""
    refuse_in_trace("profile")
    handle = chosen(device)._handle
    result = Profile()
    handle.start_profile()
    try:
        yield result
    finally:
        result._handle = handle.stop_profile()
