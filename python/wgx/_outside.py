"""Notices when a traced function reaches past what a watch can read: to the clock, to files, or into native code."""

from __future__ import annotations

import functools
import gc
import sys
from collections.abc import Callable
from types import BuiltinFunctionType, FrameType, ModuleType
from typing import Any

from . import _native
from ._callers import module_of_frame
from ._trace import thread

_UNKNOWN = "a library"
_HEAP_TYPE = 1 << 9
FILE = "it uses a file"
RANDOM = "it seeds or draws random numbers on the host"
VIDEO = "it filters video"
OPERATIONS = "it defines or lists operations"
_CLOCK = "it reads the clock"
_EVAL = "it calls eval or exec"
_SYSTEM = """posix nt select mmap resource fcntl pwd grp winreg sqlite3 _sqlite3 _dbm _gdbm _socket _ssl _uuid _winapi
_posixsubprocess _multiprocessing""".split()
_BY_PACKAGE = {"time": _CLOCK, "io": FILE, "_io": FILE, **dict.fromkeys(_SYSTEM, "it asks the operating system")}
# These go before their packages, and None lets one pass.
_BY_FUNCTION = {
    **dict.fromkeys("time.sleep posix.fspath nt.fspath".split()),
    **dict.fromkeys("datetime.now datetime.today datetime.utcnow".split(), _CLOCK),
    **dict.fromkeys("builtins.input numpy.fromfile numpy.tofile _csv.writerow _csv.writerows".split(), FILE),
    # A text file calls these, even where no Python code opens or reads it.
    **dict.fromkeys("_codecs.utf_8_decode _codecs.charmap_decode".split(), FILE),
    **dict.fromkeys("builtins.eval builtins.exec".split(), _EVAL),
    **dict.fromkeys("posix.urandom nt.urandom _random.seed".split(), RANDOM),
    **dict.fromkeys("_ctypes.dlopen _ctypes.LoadLibrary".split(), "it loads native code"),
}
# What these give follows from what they are given, but for the functions above.
PLAIN_PACKAGES = {"wgx", "numpy", "scipy", "ml_dtypes", *sys.stdlib_module_names}
# What these do has no part in a result.
_BYSTANDERS = {"logging", "warnings", "_py_warnings", "importlib._bootstrap", "_frozen_importlib"}


def _module_of(function: BuiltinFunctionType) -> str:
    if function.__module__ is not None:
        return function.__module__
    # A static method holds its class, but does not show it.
    owner = function.__self__ if function.__self__ is not None else next(iter(gc.get_referents(function)), None)
    if owner is None or isinstance(owner, ModuleType):
        return getattr(owner, "__name__", _UNKNOWN)
    kinds = reversed((owner if isinstance(owner, type) else type(owner)).__mro__)
    kind = next((each for each in kinds if function.__name__ in vars(each)), type)
    # An extension's class that names no module claims to be built in.
    return _UNKNOWN if kind.__module__ == "builtins" and kind.__flags__ & _HEAP_TYPE else kind.__module__


@functools.cache
def _reason_for(module: str, name: str) -> str | None:
    package = module.partition(".")[0]
    usual = _BY_PACKAGE.get(package) if package in PLAIN_PACKAGES else f"it calls native code of {package}, {name}()"
    return _BY_FUNCTION.get(f"{package}.{name}", usual)


def reason_against(function: BuiltinFunctionType) -> str | None:
    """Why a replay could not stand for a call of it."""
    return _reason_for(_module_of(function), function.__name__)


def _is_bystander(frame: FrameType | None) -> bool:
    # In a notebook, print runs Python code.
    methods = [getattr(stream, name, None) for stream in (sys.stdout, sys.stderr) for name in ("write", "flush")]
    printing = [getattr(method, "__code__", None) for method in methods]
    while frame is not None and frame.f_code is not call_observed.__code__:
        if module_of_frame(frame) in _BYSTANDERS or frame.f_code in printing:
            return True
        frame = frame.f_back
    return False


def _on_builtin(function: BuiltinFunctionType, caller: FrameType) -> None:
    reason = reason_against(function)
    # That is how namedtuple, dataclass and SciPy's distributions make their methods.
    if reason == _EVAL and module_of_frame(caller).partition(".")[0] in PLAIN_PACKAGES:
        return
    if reason is not None and not _is_bystander(caller):
        note(reason)


def _on_code(frame: FrameType) -> bool:
    """Whether there is nothing more to learn of that code."""
    module = module_of_frame(frame)
    if module.partition(".")[0] in PLAIN_PACKAGES or thread.trace is None:
        return True
    if _is_bystander(frame):
        return False
    thread.trace.entered[frame.f_code] = module
    return True


def note(reason: str) -> None:
    """wgx's own functions call this themselves, since their native calls are not observed."""
    if thread.trace and thread.trace.obstacle is None:
        thread.trace.obstacle = reason


def call_observed(work: Callable[[], Any]) -> Any:
    """Calls it, and notes in this thread's trace why a replay could not do the same."""
    result, has_seen_all = _native.call_observed(work, _on_builtin, _on_code)
    if not has_seen_all:
        note("a debugger or a profiler hides what it calls")
    return result
