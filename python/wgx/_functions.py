"""The tensor functions, made from the library's list. `./dev generate` writes their stubs."""

from typing import Any

from . import _convert, _native, _table
from ._devices import handle_of

__all__ = [function.name for function in _table.PUBLIC]


def _source(function: _table.Function) -> str:
    device = "handle_of(device)" if function.family == "make" else "None"
    result = f"call({function.number}, {device}, {', '.join(function.parameters)})"
    if function.name.endswith("_like"):
        result = f"to_tensor({result}, None, {device})"
    return f"{function.header()}    return {result}\n"


def _make() -> dict[str, Any]:
    kinds = ["".join("a" if each.takes_array(name) else "p" for name in each.parameters) for each in _table.ALL]
    _native.set_conversions(_convert.convert, kinds)
    names = {"__name__": __name__, "call": _native.call, "handle_of": handle_of, "to_tensor": _convert.to_tensor}
    source = "from __future__ import annotations\n" + "".join(map(_source, _table.PUBLIC))
    exec(compile(source, "<wgx functions>", "exec"), names)
    return {name: names[name] for name in __all__}


globals().update(_make())
