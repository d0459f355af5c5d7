"""Brings any object into one of the few forms that the native module takes."""

from __future__ import annotations

import numbers
import operator
from array import array as python_array
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._dtypes import DTYPES, NAMES, NUMBER_OF, as_dtype, get_default_dtype, kind_of, number_of
from ._errors import ArgumentError, AxisError, DTypeError, Error, IndexError, ShapeError
from ._floats import Float, is_weak, pinned
from ._native import Cell
from ._trace import thread


class HasArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


TensorLike: TypeAlias = Cell | ArrayLike | HasArrayInterface
ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
Axes: TypeAlias = ShapeLike | None

NUMBERS = (bool, int, float, complex)
FUNCTIONS = {name: number for number, (name, *_) in enumerate(_native.signatures())}


def call(name: str, *arguments: Any) -> Any:
    """With a value for each of the function's parameters."""
    return _native.call(FUNCTIONS[name], None, *arguments)


def is_array_like(value: object) -> bool:
    if isinstance(value, (Cell, numbers.Number, numpy.generic, list, tuple, range, memoryview, python_array)):
        return True
    return any(hasattr(type(value), protocol) for protocol in ("__array__", "__array_interface__", "__dlpack__"))


def host_array(value: Any, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Dense and in the host's byte order. `dtype` is for lists, whose numbers must fit it."""
    if isinstance(value, numpy.ma.MaskedArray) and numpy.ma.is_masked(value):
        raise ArgumentError("[asarray] a tensor has no mask; call filled() first")
    try:
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            value = numpy.from_dlpack(value)
        array = numpy.asarray(value, dtype if isinstance(value, (list, tuple, range)) else None)
    except Error:
        raise
    except OverflowError as error:
        raise DTypeError(f"[asarray] {error}") from None
    except (ValueError, TypeError) as error:
        raise (ShapeError if "inhomogeneous" in str(error) else DTypeError)(f"[asarray] {error}") from None
    if array.dtype in NUMBER_OF and array.flags.c_contiguous and array.flags.aligned:
        return array
    kind = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
    if kind not in NUMBER_OF and dtype is not None and kind.kind in "fcO":
        kind = numpy.dtype(dtype)
    if kind not in NUMBER_OF and (kind.names is None or kind.hasobject):
        advice = "; give a dtype" if kind.kind in "fcO" else ""
        raise DTypeError(f"[asarray] wgx has no {kind.name}, which this {type(value).__name__} holds{advice}")
    try:
        return numpy.require(array, kind, ["C", "A"])
    except (ValueError, TypeError, OverflowError) as error:
        raise DTypeError(f"[asarray] {error}") from None


def _with_narrow_defaults(array: NDArray[Any]) -> NDArray[Any]:
    """A list's numbers in 32 bits, unless those cannot give their digits back."""
    if array.dtype.name not in ("int64", "float64", "complex128"):
        return array
    with numpy.errstate(over="ignore"):
        narrow = array.astype(f"{array.dtype.kind}{array.itemsize // 2}")
    differs = (narrow != array) & ~numpy.isnan(array)
    spelt = narrow[differs].astype(str).astype(array.dtype)
    return narrow if (spelt == array[differs]).all() else array


def described(array: NDArray[Any]) -> tuple[NDArray[Any], int | None]:
    return array, NUMBER_OF.get(array.dtype)


def device_among(values: Iterable[Any]) -> Any:
    """The native handle of the first tensor's device, or None."""
    return next((_native.device_of(value) for value in values if isinstance(value, Cell)), None)


def _holds_tensors(value: Any) -> bool:
    if not isinstance(value, (list, tuple)):
        return isinstance(value, Cell)
    kinds = set(map(type, value))
    is_nested = any(issubclass(kind, (list, tuple)) for kind in kinds)
    return any(issubclass(kind, Cell) for kind in kinds) or (is_nested and _holds_tensors(value[0]))


def laid_out_like(tensor: Any, model: Any) -> Any:
    """A new tensor, with NumPy's order="K"."""
    if model.ndim > 1:
        _native.order_like(tensor, _native.strides_of(model) if isinstance(model, Cell) else model.strides)
    return tensor


def to_tensor(value: Any, dtype: int | None = None, device: Any = None) -> Any:
    """A new array. `dtype` is its number, and `device` its native handle."""
    name = None if dtype is None else NAMES[dtype]
    if isinstance(value, Cell):
        is_same = dtype in (None, _native.dtype_of(value))
        tensor = _native.copy(value, False) if is_same else call("asarray", value, name)
        return laid_out_like(tensor if device is None else _native.to_device(tensor, device), value)
    if type(value) is Float:
        own = get_default_dtype() if is_weak(value) else numpy.dtype(value.__class__)
        traced = thread.trace and thread.trace.as_tensor(value, own if dtype is None else DTYPES[dtype], device)
        return to_tensor(pinned(value), dtype, device) if traced is None else traced
    if isinstance(value, numpy.generic) and value.dtype in NUMBER_OF and dtype is None:
        value, name = value.item(), NAMES[NUMBER_OF[value.dtype]]
    if type(value) is float and dtype is not None and DTYPES[dtype].kind in "iu":
        value = host_array([value], name).item()  # A cast would make an ordinary integer of NaN.
    if type(value) in NUMBERS:
        return _native.call(FUNCTIONS["asarray"], device, value, name)
    if _holds_tensors(value):
        place = device_among(value) if device is None else device
        items = to_tensors(value) if dtype is None else [to_tensor(item, dtype, place) for item in value]
        return to_tensor(call("stack", items, 0), dtype, device)
    # NumPy is slow to spell a dtype.
    if not isinstance(value, numpy.ndarray) and str(getattr(value, "dtype", "")) == "torch.bfloat16":
        return to_tensor(_native.from_bfloat16(value, device), dtype)
    array = host_array(value, None if dtype is None else DTYPES[dtype])
    if dtype is None and isinstance(value, (list, tuple, range)) and not _native.has_wide_defaults():
        array = _with_narrow_defaults(array)
    # An array's integers wrap, as in a cast.
    wraps = dtype is not None and array.dtype.kind in "iu" and DTYPES[dtype].kind in "iu"
    tensor = _native.from_host(described(array.astype(name, copy=False) if wraps else array), dtype, device)
    return laid_out_like(tensor, value) if isinstance(value, numpy.ndarray) else tensor


def as_tensor(value: Any) -> Any:
    """A tensor is given back as it is."""
    return value if isinstance(value, Cell) else to_tensor(value)


def as_assigned(value: Any, target: Any) -> Any:
    """A list takes the target's dtype at once, so that a number which does not fit raises. An array would be cast."""
    if not isinstance(value, (list, tuple)):
        return value
    return to_tensor(value, _native.dtype_of(target), _native.device_of(target))


def common_dtype(items: Iterable[Any]) -> numpy.dtype[Any]:
    """What dtypes and plain numbers promote to. As in NumPy, their order does not matter."""
    given = list(items)
    dtypes = [as_dtype(item) for item in given if type(item) not in NUMBERS]
    cpu = _native.named_device("cpu")
    result = to_tensor(False, None, cpu)
    for dtype in sorted(dtypes, key=lambda each: kind_of(each) not in "fc"):
        result = call("add", result, to_tensor(0, NUMBER_OF[dtype], cpu))
    for kind in (type(item) for item in given if type(item) in NUMBERS):
        result = call("add", result, kind(0))
    return DTYPES[_native.dtype_of(result)]


def _holds_doubles(x: Any) -> bool:
    return isinstance(x, Cell) and NAMES[_native.dtype_of(x)] in ("float64", "complex128")


def with_digits_for(value: Any, others: Iterable[Any]) -> Any:
    """Under the narrow defaults too, Python's floats keep 64 bits beside a tensor that has them."""
    if _native.has_wide_defaults() or not isinstance(value, (list, tuple, float, complex)) or _holds_tensors(value):
        return value
    if not any(map(_holds_doubles, others)):
        return value
    array = host_array(value)
    return array if array.dtype.kind in "fc" else value


def to_tensors(values: Iterable[Any]) -> list[Any]:
    """Those that are not yet tensors go where the others are."""
    values = list(values)
    device = device_among(values)
    doubles = [] if _native.has_wide_defaults() else list(filter(_holds_doubles, values))
    return [
        value if isinstance(value, Cell) else to_tensor(with_digits_for(value, doubles), None, device)
        for value in values
    ]


def convert(value: Any, form: str, device: Any) -> Any:
    """The native module's last resort for an argument. `form` is the letter of a wgx::detail::Form."""
    value = pinned(value)
    if form == "t":
        return NAMES[number_of(value)]
    if form == "p":
        if isinstance(value, type):  # Such as numpy.float32, which has a tolist too.
            return value.__name__
        if hasattr(value, "tolist"):
            return value.tolist()
        return tuple(value) if isinstance(value, range) else _plain_number(value)
    if form == "i" and not isinstance(value, numpy.ndarray) and hasattr(value, "__index__"):
        return operator.index(value)
    if isinstance(value, numbers.Complex) and not isinstance(value, numpy.generic):
        return _plain_number(value)
    if not is_array_like(value):
        raise (IndexError if form == "i" else ArgumentError)(f"[wgx] {type(value)} is not an array")
    return to_tensor(value, None, device)


def _plain_number(value: Any) -> Any:
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    return complex(value) if isinstance(value, numbers.Complex) else value


def to_input(value: Any) -> Any:
    """For an operation or a kernel. Arrays stay on the host."""
    value = [pinned(item) for item in value] if thread.trace and type(value) in (list, tuple) else pinned(value)
    if isinstance(value, Cell) or type(value) in NUMBERS:
        return value
    if isinstance(value, (list, tuple)) and all(type(item) in NUMBERS for item in value):
        return list(value)
    if isinstance(value, numpy.generic) and value.dtype.names is None:
        return value.item()
    return described(host_array(value))


def to_inputs(*mappings: Mapping[str, Any] | None) -> dict[str, Any]:
    if not all(mapping is None or isinstance(mapping, Mapping) for mapping in mappings):
        raise ArgumentError("[wgx] give the arguments by name, as in run('abs', data=x)")
    return {name: to_input(value) for mapping in mappings for name, value in (mapping or {}).items()}


def to_sizes(shape: ShapeLike | None) -> list[int]:
    """None gives no sizes."""
    if shape is None:
        return []
    sizes: Any = shape
    is_one = not isinstance(shape, Iterable) or getattr(shape, "ndim", 1) == 0
    return [operator.index(size) for size in ([sizes] if is_one else sizes)]


def to_axes(axes: ShapeLike, ndim: int) -> list[int]:
    if not all(-ndim <= axis < ndim for axis in to_sizes(axes)):
        raise AxisError(f"[wgx] axis {axes} is out of range for {ndim} dimensions")
    return [axis % ndim for axis in to_sizes(axes)]


_native.set_conversion(convert, with_digits_for)
