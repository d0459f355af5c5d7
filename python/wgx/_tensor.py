"""The Tensor class: its operators, methods and protocols."""

from __future__ import annotations

import contextlib
import operator
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy
from numpy.typing import DTypeLike, NDArray

from . import _devices, _native
from ._convert import FUNCTIONS, TensorLike, described, is_array_like, to_axes, to_tensor, to_tensors
from ._dtypes import DTYPES, HOST_TYPES, optional_number
from ._errors import ArgumentError, DTypeError, Error, NoDeviceError, ShapeError
from ._methods import Methods

Operator = Callable[["Tensor", TensorLike], "Tensor"]

_USUAL_OPERANDS: set[type] = {bool, int, float, numpy.ndarray}


def _call(name: str, *arguments: Any) -> Tensor:
    """With a value for each of the function's parameters."""
    return _native.call(FUNCTIONS[name], None, *arguments)


def _operators(name: str) -> tuple[Operator, Operator, Operator]:
    """x op y, y op x, and x op= y."""
    number, call = FUNCTIONS[name], _native.call

    def forward(self: Tensor, other: TensorLike) -> Tensor:
        return (
            call(number, None, self, other)
            if type(other) in _USUAL_OPERANDS or is_array_like(other)
            else NotImplemented
        )

    def backward(self: Tensor, other: TensorLike) -> Tensor:
        return (
            call(number, None, other, self)
            if type(other) in _USUAL_OPERANDS or is_array_like(other)
            else NotImplemented
        )

    def in_place(self: Tensor, other: TensorLike) -> Tensor:
        if self.ndim == 0:
            return forward(self, other)  # It stands for one of NumPy's scalars, which never change.
        _native.update(self, name, other)
        return self

    return forward, backward, in_place


def _references_to_a_temporary(write: Callable[[Any], None], write_named: Callable[[Any], None]) -> int | None:
    """How many an object has in its own method when nothing else holds it. None if a variable adds none."""
    counts = []

    class Probe:
        def __setitem__(self, *_: Any) -> None:
            counts.append(sys.getrefcount(self))

        fill = __setitem__

    write(Probe)
    write_named(Probe)
    return counts[0] if counts[0] < counts[1] else None


def _assign_to_temporary(make: Any) -> None:
    make()[0] = 0


def _assign_to_named(make: Any) -> None:
    named = make()
    named[0] = 0


_IN_ASSIGNMENT = _references_to_a_temporary(_assign_to_temporary, _assign_to_named)
_IN_METHOD = _references_to_a_temporary(lambda make: make().fill(), lambda make: (_named := make()).fill())


def _warn_of_lost_write() -> None:
    warnings.warn("this writes to a temporary tensor, and is lost: write x[i, j] = v, not x[i][j] = v", stacklevel=3)


class Tensor(Methods):
    """An array on a device, or a pending expression that will give one. Nothing waits until a value is read.

    Tensors are values: no write to one shows through another, or through a view.
    """

    __slots__ = ("__weakref__",)
    __array_priority__ = 100
    __hash__ = None  # type: ignore[assignment]

    def __new__(
        cls, x: TensorLike, dtype: DTypeLike | None = None, *, device: _devices.DeviceLike | None = None
    ) -> Tensor:
        return to_tensor(x, optional_number(dtype), _devices.handle_of(device))

    def __init__(
        self, x: TensorLike, dtype: DTypeLike | None = None, *, device: _devices.DeviceLike | None = None
    ) -> None:
        """As asarray."""

    @property
    def dtype(self) -> numpy.dtype[Any]:
        """One of NumPy's bool, uint8, int32, uint32, float16 and float32."""
        return DTYPES[_native.dtype_of(self)]

    @property
    def device(self) -> _devices.Device:
        """Where it is."""
        return _devices.wrap(_native.device_of(self))

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes of all of them."""
        return self.size * self.itemsize

    @property
    def T(self) -> Tensor:
        """With the axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> Tensor:
        """With the last two axes exchanged."""
        return self.swapaxes(-2, -1)

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("bitwise_right_shift")
    __lt__, __gt__ = _operators("less")[0], _operators("greater")[0]
    __le__, __ge__ = _operators("less_equal")[0], _operators("greater_equal")[0]
    __eq__, __ne__ = _operators("equal")[0], _operators("not_equal")[0]  # type: ignore[assignment]

    def __neg__(self) -> Tensor:
        return _call("negative", self)

    def __invert__(self) -> Tensor:
        return _call("bitwise_invert", self)

    def __abs__(self) -> Tensor:
        return _call("abs", self)

    def __pos__(self) -> Tensor:
        return self.copy()

    def __divmod__(self, other: TensorLike) -> tuple[Tensor, Tensor]:
        return self // other, self % other

    def __rdivmod__(self, other: TensorLike) -> tuple[Tensor, Tensor]:
        return _call("floor_divide", other, self), _call("remainder", other, self)

    def __getitem__(self, index: Any) -> Tensor:
        return _native.get_item(self, index)

    def __setitem__(self, index: Any, value: TensorLike) -> None:
        if sys.getrefcount(self) == _IN_ASSIGNMENT:
            _warn_of_lost_write()
        _native.set_item(self, index, value)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise ArgumentError("[len] a 0-d tensor has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: TensorLike) -> bool:
        return bool(_call("equal", self, value).any())

    def round(self, decimals: int = 0) -> Tensor:
        """Rounded to that many decimals, ties to even."""
        if decimals == 0:
            return _call("round", self)
        if self.dtype.kind != "f":
            if decimals < 0:
                raise ArgumentError("[round] integers cannot be rounded to tens; cast them to float32")
            return self.copy()
        wide, scale = self.astype(float), 10.0 ** abs(decimals)
        return ((wide * scale).round() / scale if decimals > 0 else (wide / scale).round() * scale).astype(self.dtype)

    def dot(self, b: TensorLike) -> Tensor:
        """NumPy's dot, where b has at most two dimensions."""
        other = to_tensors([self, b])[1]
        if other.ndim > 2:
            raise ShapeError(f"[dot] the second array has shape {other.shape}; use matmul")
        return self * other if self.ndim == 0 or other.ndim == 0 else self @ other

    def swapaxes(self, axis1: int, axis2: int) -> Tensor:
        """With two axes exchanged."""
        a, b = to_axes([operator.index(axis1), operator.index(axis2)], self.ndim)
        return self.transpose([{a: b, b: a}.get(axis, axis) for axis in range(self.ndim)])

    def ravel(self) -> Tensor:
        """With one dimension."""
        return self.reshape(-1)

    flatten = ravel

    def reshape(self, *shape: Any) -> Tensor:
        """x.reshape(2, 3) or x.reshape((2, 3))."""
        return _call("reshape", self, shape[0] if len(shape) == 1 else shape, None)

    def transpose(self, *axes: Any) -> Tensor:
        """With the axes in this order, or else reversed."""
        return _call("permute_dims", self, axes[0] if len(axes) == 1 else axes or None)

    def copy(self) -> Tensor:
        """It shares its memory until one of the two is written."""
        return to_tensor(self)

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Tensor:
        return self.copy()

    def fill(self, value: TensorLike) -> None:
        """Sets every element."""
        if sys.getrefcount(self) == _IN_METHOD:
            _warn_of_lost_write()
        _native.set_item(self, ..., value)

    def sort(self, axis: int = -1, *, kind: str | None = None) -> None:
        """Sorts this tensor, as NumPy's method does."""
        if sys.getrefcount(self) == _IN_METHOD:
            _warn_of_lost_write()
        _native.set_item(self, ..., _call("sort", self, axis, False, None, None))

    def to_device(self, device: _devices.DeviceLike, /, *, stream: None = None) -> Tensor:
        """The same values on another device."""
        return to_tensor(self, None, _devices.handle_of(device))

    def numpy(self) -> NDArray[Any]:
        """Waits, and gives a new NumPy array."""
        number = _native.dtype_of(self)
        result = numpy.empty(self.shape, DTYPES[number])
        _native.read_into(self, (result, number))
        return result

    def copy_to(self, array: NDArray[Any]) -> None:
        """Reads into a dense array of as many elements. A value that it cannot hold exactly is an error."""
        if not array.flags.c_contiguous or not array.flags.aligned or array.dtype not in HOST_TYPES:
            raise ArgumentError("[copy_to] the array must be dense real numbers, in the host's byte order")
        _native.read_into(self, described(array))

    def tolist(self) -> Any:
        """As nested lists."""
        return self.numpy().tolist()

    def tobytes(self) -> bytes:
        """In row-major order."""
        return self.numpy().tobytes()

    def item(self) -> Any:
        """The only element, as a Python number."""
        if self.size != 1:
            raise ShapeError(
                f"[item] a tensor of shape {self.shape} is not one value; use any(), all(), where() or wgx's math"
            )
        return self.numpy().item()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __index__(self) -> int:
        if self.ndim > 0 or self.dtype.kind not in "iu":
            raise DTypeError("[index] only a 0-d integer tensor is an integer")
        return operator.index(self.item())

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self.item(), ndigits)

    def __str__(self) -> str:
        return _native.to_string(self)

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __repr__(self) -> str:
        try:
            values = textwrap.indent(str(self), " " * len("Tensor(")).lstrip()
        except Error as error:
            values = f"<{error}>"
        return f"Tensor({values}, shape={self.shape}, dtype={self.dtype}, device='{self.device}')"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArgumentError("[asarray] a tensor reaches NumPy only as a copy")
        return numpy.asarray(self.numpy(), dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        """`array + tensor` and numpy.sin(tensor) run in wgx. For what wgx lacks, NumPy gets copies."""
        ours = getattr(self.__array_namespace__(), ufunc.__name__, None)
        fits = all(getattr(x, "dtype", DTYPES[0]).kind in "biuf" and not isinstance(x, complex) for x in inputs)
        if ours is not None and method == "__call__" and not options and fits:
            return ours(*inputs)
        if any(isinstance(x, Tensor) for x in (inputs[:1] if method == "at" else options.get("out", ()))):
            return NotImplemented

        def on_host(x: Any) -> Any:
            return x.numpy() if isinstance(x, Tensor) else x

        return getattr(ufunc, method)(*map(on_host, inputs), **{name: on_host(x) for name, x in options.items()})

    def __array_namespace__(self, *, api_version: str | None = None) -> ModuleType:
        if api_version not in (None, "2021.12", "2022.12", "2023.12", "2024.12"):
            raise ArgumentError(f"[wgx] version {api_version} of the array API is not known")
        return sys.modules["wgx"]

    def __dlpack__(
        self, *, stream: None = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> Any:
        """DLPack consumers cannot use WebGPU's buffers, so they get a copy in host memory."""
        if copy is False or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("[dlpack] a tensor leaves wgx only as a copy in host memory")
        return self.numpy().__dlpack__(**({"max_version": max_version} if max_version else {}))

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0

    def __reduce__(self) -> tuple[Any, ...]:
        data = self.numpy().astype(self.dtype.newbyteorder("<"), copy=False).tobytes()
        return _unpickle, (1, self.dtype.name, self.shape, data, self.device.info["backend"])


def _unpickle(version: int, *fields: Any) -> Tensor:
    """Stored pickles call this by the name wgx._unpickle. docs/python.md has the format."""
    if version != 1:
        raise ArgumentError(f"[pickle] the tensor is in format {version}, of a later wgx")
    dtype, shape, data, backend = fields
    device = _devices.default_device()
    if device.info["backend"] != backend:
        with contextlib.suppress(NoDeviceError):
            device = _devices.Device("cpu" if backend == "cpu" else "gpu")
    return Tensor(numpy.frombuffer(data, numpy.dtype(dtype).newbyteorder("<")).reshape(shape), device=device)


_USUAL_OPERANDS.add(Tensor)
_native.set_tensor_class(Tensor)
