"""What happens when one of NumPy's own functions is given a tensor."""

from __future__ import annotations

import contextlib
import functools
import inspect
import logging
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy

from ._dtypes import NUMBER_OF
from ._errors import ArgumentError, ShapeError
from ._floats import Float, pinned
from ._native import Cell

_log = logging.getLogger("wgx")


@functools.cache
def _counterparts() -> dict[Any, Callable[..., Any]]:
    """By NumPy's object, since another library's function may have the same name and another meaning."""
    wgx = sys.modules["wgx"]
    # These of NumPy's take or give something else.
    others = {"load", "save", "savez", "savetxt", "result_type", "can_cast", "ndenumerate"}
    return {
        getattr(theirs, name): getattr(ours, name)
        for ours, theirs in (
            (wgx, numpy),
            (wgx.fft, numpy.fft),
            (wgx.linalg, numpy.linalg),
            (wgx.lib, numpy.lib.stride_tricks),
        )
        for name in set(ours.__all__) & set(dir(theirs)) - others
        if inspect.isfunction(getattr(ours, name))
    }


def _leaves(value: Any) -> Iterator[Any]:
    """But for those of lists of plain numbers, which may be long."""
    if isinstance(value, (list, tuple)):
        for item in () if set(map(type, value)) <= {bool, int, float} else value:
            yield from _leaves(item)
    else:
        yield value


def _is_plain(value: Any) -> bool:
    """Not an array that a tensor cannot stand for: of dates, with a mask, with units."""
    if type(value) is not Float and isinstance(value, (numpy.ndarray, numpy.generic)):
        return value.dtype in NUMBER_OF and (type(value) is numpy.ndarray or isinstance(value, numpy.generic))
    return True


@functools.cache
def _signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function)


def _counterpart(
    function: Any, arguments: Sequence[Any], options: Mapping[str, Any], method: str = "__call__"
) -> Callable[..., Any] | None:
    """wgx's function, if it has one that takes these."""
    ours = _counterparts().get(function)
    ours = ours if method == "__call__" else getattr(ours, method, None)
    if ours is None or not all(map(_is_plain, _leaves([*arguments, *options.values()]))):
        return None
    try:
        _signature(ours).bind(*arguments, **options)
    except TypeError:
        return None
    return ours


def _on_host(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_on_host, value))
    if not isinstance(value, Cell):
        return pinned(value)
    copy = numpy.array(value)
    copy.flags.writeable = False
    return copy


def _refuse_write(name: str) -> ArgumentError:
    return ArgumentError(f"[{name}] wgx lacks this, and NumPy would only write to a copy; assign a result instead")


def on_copies(name: str, function: Callable[..., Any], arguments: Sequence[Any], options: Mapping[str, Any]) -> Any:
    _log.info("%s runs in NumPy, on a copy", name)
    try:
        return function(*_on_host(arguments), **{key: _on_host(value) for key, value in options.items()})
    except ValueError as error:
        if "read-only" in str(error) or "writ" in str(error):
            raise _refuse_write(name) from None
        raise


def _is_foreign(kind: type, protocol: str) -> bool:
    return getattr(kind, protocol, None) is not None and not issubclass(kind, (Cell, Float, numpy.ndarray))


def array_ufunc(ufunc: Any, method: str, inputs: Sequence[Any], options: Mapping[str, Any]) -> Any:
    if any(_is_foreign(type(x), "__array_ufunc__") for x in inputs):
        return NotImplemented
    ours = _counterpart(ufunc, inputs, options, method)
    if ours is not None and (method != "at" or isinstance(inputs[0], Cell)):
        return ours(*inputs, **options)
    # NumPy's `at` writes even to a read-only array.
    if method == "at" and isinstance(inputs[0], Cell):
        raise _refuse_write(f"{ufunc.__name__}.at")
    return on_copies(ufunc.__name__, getattr(ufunc, method), inputs, options)


def array_function(function: Any, kinds: Sequence[type], arguments: Sequence[Any], options: Mapping[str, Any]) -> Any:
    if any(_is_foreign(kind, "__array_function__") for kind in kinds):
        return NotImplemented
    ours = _counterpart(function, arguments, options)
    if ours is not None:
        # NumPy may take an argument that wgx refuses, and otherwise raises its own error.
        with contextlib.suppress(ArgumentError, ShapeError):
            return ours(*arguments, **options)
    return on_copies(function.__name__, function, arguments, options)
