"""NumPy's names that need no device: questions about types and shapes, and readers that run on the host."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy
from numpy import (
    broadcast_shapes,
    cdouble,
    complexfloating,
    csingle,
    double,
    euler_gamma,
    floating,
    generic,
    half,
    index_exp,
    inexact,
    int_,
    intc,
    integer,
    intp,
    issubdtype,
    ndindex,
    number,
    printoptions,
    promote_types,
    s_,
    set_printoptions,
    signedinteger,
    single,
    uint,
    uintp,
    unsignedinteger,
)

from . import _native
from ._dispatch import on_copies
from ._errors import ArgumentError
from ._makers import asarray
from ._tensor import Tensor

__all__ = [
    "asanyarray", "broadcast_shapes", "can_cast", "cdouble", "complexfloating", "csingle", "double", "errstate",
    "euler_gamma", "floating", "frombuffer", "fromfile", "fromiter", "generic", "genfromtxt", "half", "index_exp",
    "inexact", "int_", "intc", "integer", "intp", "iscomplexobj", "isrealobj", "isscalar", "issubdtype", "loadtxt",
    "ndenumerate", "ndim", "ndindex", "number", "printoptions", "promote_types", "s_", "savetxt", "set_printoptions",
    "seterr", "shape", "signedinteger", "single", "size", "uint", "uintp", "unsignedinteger", "vectorize",
]  # fmt: skip

asanyarray = asarray


def _stand_in(x: Any) -> Any:
    """An array of a tensor's shape and dtype, which takes no memory."""
    return numpy.broadcast_to(numpy.zeros((), x.dtype), x.shape) if isinstance(x, Tensor) else x


def _question(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function, ("__name__", "__qualname__", "__doc__"), ())
    def ask(x: Any, /, *more: Any, **options: Any) -> Any:
        return function(_stand_in(x), *more, **options)

    return ask


def _reader(function: Callable[..., Any]) -> Callable[..., Tensor]:
    @functools.wraps(function, ("__name__", "__qualname__", "__doc__"), ())
    def read(*arguments: Any, **options: Any) -> Tensor:
        return asarray(function(*arguments, **options))

    return read


def _without_traps(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function, ("__name__", "__qualname__", "__doc__"), ())
    def choose(*arguments: Any, **options: Any) -> Any:
        if any(choice in ("raise", "call") for choice in (*arguments, *options.values())):
            raise ArgumentError(f"[{function.__name__}] tensors cannot trap; test the result with isfinite")
        return function(*arguments, **options)

    return choose


errstate, seterr = _without_traps(numpy.errstate), _without_traps(numpy.seterr)
shape, ndim, size = _question(numpy.shape), _question(numpy.ndim), _question(numpy.size)
can_cast = _question(numpy.can_cast)
iscomplexobj, isrealobj = _question(numpy.iscomplexobj), _question(numpy.isrealobj)
fromfile = _reader(numpy.fromfile)
frombuffer, fromiter = _reader(numpy.frombuffer), _reader(numpy.fromiter)
loadtxt, genfromtxt = _reader(numpy.loadtxt), _reader(numpy.genfromtxt)


def advice_for(ours: str, theirs: str) -> Callable[[str], Any]:
    """A module's __getattr__."""

    def missing(name: str) -> Any:
        if (theirs, name) == ("numpy", "testing"):  # It is slow to load, and takes tensors as they are.
            return importlib.import_module("numpy.testing")
        if name.startswith("_") or name not in dir(importlib.import_module(theirs)):
            raise AttributeError(f"module {ours!r} has no attribute {name!r}")
        raise AttributeError(
            f"{ours} has no {name} yet. Use {theirs}.{name}, which runs on the host: give it x.numpy() for a tensor x, "
            "and take its result back with wgx.asarray"
        )

    return missing


def savetxt(fname: Any, X: Any, *arguments: Any, **options: Any) -> None:
    """NumPy's, of a copy."""
    numpy.savetxt(fname, numpy.asarray(X), *arguments, **options)


def ndenumerate(arr: Any) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Each index, with its element."""
    x = asarray(arr)
    return ((index, x[index]) for index in ndindex(x.shape))


def vectorize(pyfunc: Callable[..., Any], *arguments: Any, **options: Any) -> Callable[..., Any]:
    """NumPy's: it calls the function for each element, on the host. wgx.map makes a kernel of one."""
    on_host = numpy.vectorize(pyfunc, *arguments, **options)

    @functools.wraps(pyfunc, ("__name__", "__doc__"), ())  # So compile sees what it reads.
    def vectorized(*given: Any, **named: Any) -> Any:
        result = on_copies("vectorize", on_host, given, named)
        return tuple(map(asarray, result)) if isinstance(result, tuple) else asarray(result)

    return vectorized


def isscalar(element: Any) -> bool:
    """Whether it is a number, or a tensor that stands for one of NumPy's scalars."""
    return _native.is_scalar(element) if isinstance(element, Tensor) else numpy.isscalar(element)
