"""Each error derives from wgx.Error, and from the built-in one that Python code expects."""

import builtins
import concurrent.futures
import sys

import numpy

from . import _native

__all__ = [
    "ArgumentError", "AssertionError", "AxisError", "CancelledError", "DTypeError", "DeviceLostError", "Error",
    "FileError", "IndexError", "LimitError", "LinAlgError", "NoDeviceError", "OutOfMemoryError",
    "ShaderError", "ShapeError",
]  # fmt: skip


class Error(Exception):
    """The base of every error. Its message names the function and the cause."""


class ArgumentError(Error, ValueError, TypeError):
    """An argument, a formula or an environment variable cannot work."""

    def __init__(self, *details: object) -> None:
        super().__init__(*details)
        self._on_creation()

    def _on_creation(self) -> None:
        """compile learns here of a refusal that the function may go on to catch."""


class ShapeError(Error, ValueError):
    """Shapes or axes do not fit together."""


class AxisError(ShapeError, numpy.exceptions.AxisError):
    """An axis is out of range."""


class DTypeError(Error, TypeError, OverflowError):
    """A function does not take this dtype, or a value does not fit it."""


class IndexError(Error, builtins.IndexError):
    """An index is out of range."""


class LinAlgError(Error, numpy.linalg.LinAlgError):
    """A matrix is singular, not positive definite or not square, or an iteration on it did not converge."""


class AssertionError(Error, builtins.AssertionError):
    """An `assert` in a shader failed."""


class ShaderError(Error, RuntimeError):
    """A shader did not compile."""


class FileError(Error, OSError):
    """A file cannot be read or written, or is not what it claims to be."""


class LimitError(Error, ValueError):
    """A limit of wgx or of the device."""


class OutOfMemoryError(Error, MemoryError):
    """The device or the host has no memory left. The device stays usable."""


class NoDeviceError(Error, RuntimeError):
    """The device that was asked for does not exist."""


class DeviceLostError(Error, RuntimeError):
    """The device was lost or closed, or belongs to the process that this one was forked from."""


class CancelledError(Error, concurrent.futures.CancelledError):
    """A stop was requested."""


_native.set_errors(sys.modules[__name__])
