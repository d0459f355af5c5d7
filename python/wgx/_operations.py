"""Operations by name, pipes and batches."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from numpy.typing import DTypeLike

from . import _native
from ._convert import ShapeLike, device_among, to_input, to_inputs, to_sizes, to_tensor
from ._devices import DeviceLike, handle_of
from ._dtypes import number_of, optional_number
from ._errors import ArgumentError, Error
from ._formulas import one_or_tuple
from ._kernels import Bounds, CpuFunction, Kernel, native_cpu_function
from ._outside import OPERATIONS, note
from ._tensor import Tensor

__all__ = ["Declaration", "Outcome", "Pipe", "define", "operations", "pipe", "run", "run_batch", "run_many", "undefine"]

Operation: TypeAlias = "str | Callable[..., Any] | Declaration | Kernel"
Progress: TypeAlias = Callable[[int, int], object]


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """An operation whose shader wgx writes round `body`, which runs for each element `i` of the outputs.

    Each variable is a name, or a name and a WGSL type: "k", "steps: u32".
    """

    body: str
    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ("result",)
    uniforms: Sequence[str] = ()
    dtype: DTypeLike = "float32"
    workgroup_size: int | None = None
    helpers: str = ""
    cpu: CpuFunction | None = None
    defaults: Mapping[str, float] = field(default_factory=dict)
    summary: str = ""
    bounds: Bounds = "raise"
    _handle: Any = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        names = [_names(each) for each in (self.inputs, self.outputs, self.uniforms)]
        rest = self.body, self.helpers, native_cpu_function(self.cpu), dict(self.defaults), self.summary, self.bounds
        object.__setattr__(
            self, "_handle", _native.declared_operation(*names, number_of(self.dtype), self.workgroup_size, *rest)
        )


def _names(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _from_function(
    function: Callable[..., Any], outputs: Sequence[str], defaults: Mapping[str, float], summary: str
) -> Any:
    # Its inputs are the parameters that need a value, and those whose default is a number.
    parameters = [
        each
        for each in inspect.signature(function).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        and (each.default is each.empty or type(each.default) in (int, float))
    ]
    by_place = sum(each.kind == each.POSITIONAL_ONLY for each in parameters)
    names = [each.name for each in parameters]

    def call(tensors: list[Tensor]) -> list[Tensor]:
        result = function(*tensors[:by_place], **dict(zip(names[by_place:], tensors[by_place:], strict=True)))
        return [to_tensor(x, None, device_among(tensors)) for x in (result if isinstance(result, tuple) else [result])]

    own = {each.name: each.default for each in parameters if each.default is not each.empty}
    return _native.function_operation(call, names, _names(outputs), {**own, **defaults}, summary)


def native_operation(operation: Operation) -> Any:
    if isinstance(operation, str):
        return _native.named_operation(operation)
    if isinstance(operation, Declaration):
        return operation._handle
    if isinstance(operation, Kernel):
        return _native.kernel_operation(operation._handle)
    if not callable(operation):
        raise ArgumentError(f"[run] an operation is a name, a function, a Declaration or a Kernel, not {operation!r}")
    return _from_function(operation, (), {}, "")


def native_options(
    dtype: DTypeLike | None = None,
    shape: ShapeLike | None = None,
    threads: ShapeLike | None = None,
    workgroups: ShapeLike | None = None,
    device: DeviceLike | None = None,
    cpu: CpuFunction | None = None,
) -> Any:
    sizes = None if shape is None else to_sizes(shape)
    return _native.run_options(
        optional_number(dtype),
        sizes,
        to_sizes(threads),
        to_sizes(workgroups),
        handle_of(device),
        native_cpu_function(cpu),
    )


# For compile, which watches what these read.
defined: dict[str, Operation] = {}


def define(
    name: str,
    operation: Operation,
    *,
    outputs: Sequence[str] = (),
    defaults: Mapping[str, float] | None = None,
    summary: str = "",
) -> None:
    """Adds or replaces an operation: a function of tensors, a formula, a Declaration or a Kernel.

    The keywords are for the first two. Their inputs are their parameters or unknown names, and `i` is the index.
    """
    if isinstance(operation, str):
        handle = _native.formula_operation(operation, _names(outputs), dict(defaults or {}), summary)
    elif callable(operation) and not isinstance(operation, Kernel):
        handle = _from_function(operation, outputs, defaults or {}, summary)
    elif outputs or defaults or summary:
        raise ArgumentError("[define] only a function or a formula takes outputs, defaults and a summary here")
    else:
        handle = native_operation(operation)
    note(OPERATIONS)
    _native.define(name, handle)
    defined[name] = operation


def undefine(name: str) -> bool:
    """Removes what define added, which brings back a built-in one that it replaced. Gives whether there was one."""
    note(OPERATIONS)
    defined.pop(name, None)
    return _native.undefine(name)


def operations() -> list[dict[str, Any]]:
    """Each one's name, form, parameters, outputs and summary."""
    note(OPERATIONS)
    return _native.operations()


def run(
    operation: Operation,
    arguments: Mapping[str, Any] | None = None,
    /,
    *,
    dtype: DTypeLike | None = None,
    shape: ShapeLike | None = None,
    threads: ShapeLike | None = None,
    workgroups: ShapeLike | None = None,
    device: DeviceLike | None = None,
    cpu: CpuFunction | None = None,
    **named: Any,
) -> Any:
    """Runs an operation: run("clamp", data=x, minVal=0, maxVal=1). It gives a tensor, or a tuple for several outputs.

    `dtype` and `shape` are the outputs'. An argument that has the name of an option goes in the dict `arguments`.
    """
    options = native_options(dtype, shape, threads, workgroups, device, cpu)
    return one_or_tuple(_native.run(native_operation(operation), to_inputs(arguments, named), options))


class Pipe:
    """A chain of operations, which never changes. Data stays on the device, and elementwise steps fuse."""

    def __init__(self, data: Any = None) -> None:
        self._data = data
        self._handle = _native.Pipe()
        self._operations: tuple[Operation, ...] = ()

    def then(
        self,
        operation: Operation,
        arguments: Mapping[str, Any] | None = None,
        /,
        *,
        dtype: DTypeLike | None = None,
        shape: ShapeLike | None = None,
        threads: ShapeLike | None = None,
        workgroups: ShapeLike | None = None,
        cpu: CpuFunction | None = None,
        **named: Any,
    ) -> Pipe:
        """A pipe with one more step. Each output feeds its input of that name, else `data`, else the first free one."""
        longer = Pipe(self._data)
        options = native_options(dtype, shape, threads, workgroups, None, cpu)
        longer._operations = (*self._operations, operation)
        longer._handle = self._handle.then(native_operation(operation), to_inputs(arguments, named), options)
        return longer

    def run(self, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Any:
        """Runs it on its own data."""
        if self._data is not None:
            return self(self._data, dtype=dtype, device=device)
        return one_or_tuple(self._handle.run(native_options(dtype, device=device)))

    def __call__(self, data: Any, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Any:
        """Runs it on other data."""
        return one_or_tuple(self._handle.run_on(to_input(data), native_options(dtype, device=device)))


def pipe(data: Any = None) -> Pipe:
    """pipe(x).then("abs").then("clamp", minVal=0, maxVal=1).run()"""
    return Pipe(data)


@dataclass(frozen=True)
class Outcome:
    """What became of one item of a batch."""

    error: Error | None
    _value: Any = None

    @property
    def ok(self) -> bool:
        """Whether it has a result."""
        return self.error is None

    def result(self) -> Any:
        """A tensor on the CPU device, or a tuple of them. If the item failed, this raises its error."""
        if self.error is not None:
            raise self.error
        return self._value


def _outcome(handle: Any) -> Outcome:
    try:
        return Outcome(None, one_or_tuple(handle.results()))
    except Error as error:
        return Outcome(error)


def reporter(progress: Progress | None, stop: threading.Event | None = None) -> Callable[[int, int], bool]:
    """For the native module, which also asks with a total of 0 whether to start at all."""

    def report(done: int, total: int) -> bool:
        if progress is not None and total > 0:
            progress(done, total)
        return stop is not None and stop.is_set()

    return report


def run_many(
    jobs: Iterable[tuple[Operation, Mapping[str, Any]]],
    *,
    progress: Progress | None = None,
    stop: threading.Event | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> list[Outcome]:
    """Runs (operation, arguments) pairs with their uploads, kernels and downloads overlapped, and keeps their order.

    One that fails stops no other. `progress(done, total)` is called after each. Setting `stop` cancels the rest.
    """
    pairs = [(native_operation(operation), to_inputs(arguments)) for operation, arguments in jobs]
    return list(map(_outcome, _native.run_many(pairs, native_options(dtype, device=device), reporter(progress, stop))))


def run_batch(
    operation: Operation,
    items: Iterable[Any],
    *,
    progress: Progress | None = None,
    stop: threading.Event | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> list[Outcome]:
    """As run_many, for one operation or pipe. Each item is a dict of arguments, or data as for a pipe."""
    items = list(items)
    if not isinstance(operation, Pipe) and all(isinstance(item, Mapping) for item in items):
        return run_many([(operation, item) for item in items], progress=progress, stop=stop, dtype=dtype, device=device)
    steps = operation if isinstance(operation, Pipe) else pipe().then(operation)
    inputs = [to_input(item) for item in items]
    return list(
        map(_outcome, steps._handle.run_batch(inputs, native_options(dtype, device=device), reporter(progress, stop)))
    )
