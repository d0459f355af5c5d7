"""Video frames through shaders."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy
from numpy.typing import NDArray

from . import _native
from ._convert import described, host_array, to_inputs, to_sizes
from ._devices import DeviceLike, choice, handle_of
from ._errors import ArgumentError, DTypeError, ShapeError
from ._kernels import Bounds
from ._outside import VIDEO, note

__all__ = ["FrameFilter", "FrameFormat", "PendingFrame", "filter_stream", "filters"]

Shader: TypeAlias = "str | os.PathLike[str]"
Matrix: TypeAlias = Literal["bt601", "bt709"]

_CHANNELS = {"bgra": (4,), "rgba": (4,), "rgb24": (3,), "ya8": (2,), "gray": (), "gray9le": (), "gray10le": ()}
_CHANNELS |= {"rgba64le": (4,), "rgb48le": (3,), "ya16le": (2,), "gray16le": ()}


def _shaders(shaders: Shader | Sequence[Shader]) -> list[Shader]:
    listed = [shaders] if isinstance(shaders, (str, os.PathLike)) else shaders
    return [
        Path(each) if isinstance(each, str) and each.endswith(".wgsl") and "\n" not in each else each for each in listed
    ]


def _matrix(matrix: Matrix | None) -> int | None:
    return choice("matrix", matrix, ["bt601", "bt709"])


def _size(size: tuple[int, int] | None) -> list[int]:
    if size is not None and len(to_sizes(size)) != 2:
        raise ArgumentError(f"[filter] a size is (width, height), not {size!r}")
    return to_sizes(size)


@dataclass(frozen=True)
class FrameFormat:
    """How a frame lies in memory. `pixels` is ffmpeg's name, such as "rgb24", "nv12" or "yuv420p10le"."""

    width: int
    height: int
    pixels: str = "bgra"
    matrix: Matrix | None = None
    full_range: bool | None = None
    siting: Literal["center", "left", "top_left"] = "center"
    interlaced: bool = False

    def _handle(self) -> Any:
        chroma = choice("siting", self.siting, ["center", "left", "top_left"]), self.interlaced
        return _native.frame_format(
            self.width, self.height, self.pixels, _matrix(self.matrix), self.full_range, *chroma
        )

    def empty(self) -> NDArray[Any]:
        """An array for one frame: (height, width, channels), or flat for planes."""
        handle = self._handle()
        flat = numpy.empty(handle.bytes(), "uint8").view("uint8" if handle.bits == 8 else "<u2")
        return flat.reshape(self.height, self.width, *_CHANNELS[self.pixels]) if self.pixels in _CHANNELS else flat

    def _checked(self, frame: Any) -> Any:
        array = host_array(numpy.frombuffer(frame, "uint8") if isinstance(frame, bytes) else frame)
        if array.dtype not in ("uint8", "uint16"):
            raise DTypeError(f"[filter] a frame is uint8, or uint16 for more bits, and this is {array.dtype}")
        if self.pixels in _CHANNELS and array.ndim > 1 and array.shape[0] != self.height:
            raise ShapeError(
                f"[filter] the frames are {self.width} wide and {self.height} high, and this has shape {array.shape}"
            )
        return described(array)


class PendingFrame:
    """A frame that the device is working on."""

    def __init__(self, handle: Any, format: FrameFormat) -> None:
        self._handle, self._format, self._lock = handle, format, threading.Lock()

    def take(self, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Waits, and gives it, in `out` or a new array. It can be taken once."""
        out = self._format.empty() if out is None else out
        if not (
            isinstance(out, numpy.ndarray) and out.flags.c_contiguous and out.flags.writeable and out.dtype.isnative
        ):
            raise ArgumentError("[filter] `out` must be a NumPy array, dense and writable")
        note(VIDEO)
        with self._lock:
            self._handle.take(self._format._checked(out))
        return out


class FrameFilter:
    """A chain of shaders over one stream of frames. Each is a shipped one's name, a .wgsl file, or WGSL text.

    `values` are for uniforms and overrides: "NAME" for each shader that has it, "2.NAME" for the second alone.
    """

    def __init__(
        self,
        shaders: Shader | Sequence[Shader],
        format: FrameFormat,
        *,
        values: Mapping[str, Any] | None = None,
        out_size: tuple[int, int] | None = None,
        fps: float = 25,
        second: FrameFormat | None = None,
        device: DeviceLike | None = None,
        bounds: Bounds = "raise",
    ) -> None:
        note(VIDEO)
        self._handle = _native.frame_filter(
            _shaders(shaders),
            format._handle(),
            to_inputs(values),
            _size(out_size),
            fps,
            second and second._handle(),
            handle_of(device),
            bounds,
        )
        width, height = out_size or (format.width, format.height)
        self.input_format = format
        self.output_format = replace(format, width=width, height=height)
        # The new size might suggest another matrix.
        if self.output_format != format and self.output_format.pixels not in _CHANNELS:
            self.output_format = replace(self.output_format, matrix="bt709" if self._handle.has_bt709() else "bt601")
        self._second = second or format

    def submit(self, frame: Any) -> PendingFrame:
        """Copies the next frame, an array or bytes, and queues its work. Keep two or three pending for speed."""
        note(VIDEO)
        return PendingFrame(self._handle.submit(self.input_format._checked(frame)), self.output_format)

    def __call__(self, frame: Any, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Filters the next frame, and waits for it."""
        return self.submit(frame).take(out)

    def set_second(self, frame: Any) -> None:
        """What `second` holds for the frames that follow."""
        note(VIDEO)
        self._handle.set_second(self._second._checked(frame))

    def set(self, values: Mapping[str, Any] | None = None, /, **named: Any) -> None:
        """Changes these values for the frames that follow."""
        note(VIDEO)
        self._handle.set(to_inputs(values, named))


def filters() -> list[dict[str, Any]]:
    """The name, summary and parameters of each shader that wgx ships."""
    return _native.filters()


def filter_stream(
    shaders: Shader | Sequence[Shader],
    input: str | os.PathLike[str] = "",
    output: str | os.PathLike[str] = "",
    *,
    second: str | os.PathLike[str] = "",
    size: tuple[int, int] | None = None,
    format: str = "",
    matrix: Matrix | None = None,
    full_range: bool | None = None,
    fps: float | None = None,
    values: Mapping[str, Any] | None = None,
    out_size: tuple[int, int] | None = None,
    device: DeviceLike | None = None,
    bounds: Bounds = "raise",
    progress: Callable[[int], object] | None = None,
) -> int:
    """What `wgx filter` does, between two files or stdin and stdout. It gives the number of frames written."""
    note(VIDEO)
    stream = input, output, second, _size(size), format, _matrix(matrix), full_range, fps
    report = progress or (lambda count: None)
    return _native.filter_stream(
        _shaders(shaders), *stream, to_inputs(values), _size(out_size), handle_of(device), bounds, report
    )
