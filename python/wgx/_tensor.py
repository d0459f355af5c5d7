"""The Tensor class: its operators, methods and protocols."""

from __future__ import annotations

import contextlib
import operator
import sys
import textwrap
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy
from numpy.typing import DTypeLike, NDArray

from . import _devices, _dispatch, _native
from ._callers import is_as_strided, is_shuffling, passes_over_output, writes_through
from ._convert import FUNCTIONS, TensorLike, as_assigned, call, described, is_array_like, to_tensor
from ._dtypes import DTYPES, NUMBER_OF, as_dtype, bfloat16, optional_number
from ._errors import ArgumentError, DTypeError, Error, NoDeviceError, ShapeError
from ._methods import Methods
from ._sharing import same_view
from ._trace import thread

Operator = Callable[["Tensor", TensorLike], "Tensor"]

_USUAL_PRINTING = numpy.get_printoptions()
_USUAL_OPERANDS: set[type] = {bool, int, float, complex, numpy.ndarray}


def _is_operand(name: str, x: Tensor, other: object) -> bool:
    """A list times a scalar is Python's repeating."""
    return is_array_like(other) and not (name == "multiply" and type(other) in (list, tuple) and _native.is_scalar(x))


def _without_operand(name: str, x: Tensor, other: object) -> Any:
    """No element equals None or a string. Other objects get their own turn."""
    if name not in ("equal", "not_equal") or not (other is None or isinstance(other, (str, bytes))):
        return NotImplemented
    return call("full_like", x, name == "not_equal", "bool", None)


def _operators(name: str) -> tuple[Operator, Operator, Operator]:
    """x op y, y op x, and x op= y."""
    number, run, operate = FUNCTIONS[name], _native.call, _native.operate

    def forward(self: Tensor, other: TensorLike) -> Tensor:
        if type(other) in _USUAL_OPERANDS:
            return operate(number, self, other)
        is_operand = _is_operand(name, self, other)
        return run(number, None, self, other) if is_operand else _without_operand(name, self, other)

    def backward(self: Tensor, other: TensorLike) -> Tensor:
        is_operand = type(other) in _USUAL_OPERANDS or _is_operand(name, self, other)
        return run(number, None, other, self) if is_operand else _without_operand(name, self, other)

    def in_place(self: Tensor, other: TensorLike) -> Tensor:
        return self if _native.update(self, name, other) else forward(self, other)

    return forward, backward, in_place


class Tensor(Methods):
    """An array on a device, or a pending expression that will give one. Nothing waits until a value is read.

    As with NumPy's arrays, a write to a view shows in its base. An expression sees its operands as they were.
    """

    __slots__ = ("__weakref__",)
    __array_priority__ = 100

    def __new__(
        cls, x: TensorLike, dtype: DTypeLike | None = None, *, device: _devices.DeviceLike | None = None
    ) -> Tensor:
        return to_tensor(x, optional_number(dtype), _devices.handle_of(device))

    def __init__(
        self, x: TensorLike, dtype: DTypeLike | None = None, *, device: _devices.DeviceLike | None = None
    ) -> None:
        """As array."""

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
        return call("negative", self)

    def __invert__(self) -> Tensor:
        return call("bitwise_invert", self)

    def __abs__(self) -> Tensor:
        return call("abs", self)

    def __pos__(self) -> Tensor:
        return self.copy("K") if self.ndim else _native.copy(self, True)

    def __divmod__(self, other: TensorLike) -> tuple[Tensor, Tensor]:
        return self // other, self % other

    def __rdivmod__(self, other: TensorLike) -> tuple[Tensor, Tensor]:
        return call("floor_divide", other, self), call("remainder", other, self)

    def __getitem__(self, index: Any) -> Tensor:
        return _native.get_item(self, index)

    def __setitem__(self, index: Any, value: TensorLike) -> None:
        if type(index) is int and type(value) is Tensor and is_shuffling(sys._getframe().f_back, self, value):
            raise ArgumentError("[shuffle] NumPy's own would lose rows of a tensor; use wgx.random.shuffle")
        _native.set_item(self, index, as_assigned(value, self))

    def __len__(self) -> int:
        if self.ndim == 0:
            raise ArgumentError("[len] a 0-d tensor has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: TensorLike) -> bool:
        return bool(call("equal", self, value).any())

    def __hash__(self) -> int:
        if not _native.is_scalar(self):
            raise ArgumentError("[hash] an array can change, so it has no hash")
        return hash(self.item())

    def __copy__(self) -> Tensor:
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> Tensor:
        return self.copy("K")

    def to_device(self, device: _devices.DeviceLike, /, *, stream: None = None) -> Tensor:
        """The same values on another device."""
        return to_tensor(self, None, _devices.handle_of(device))

    def numpy(self) -> NDArray[Any]:
        """Waits, and gives a new NumPy array."""
        return _native.to_numpy(self, numpy.empty, DTYPES)

    def copy_to(self, array: NDArray[Any]) -> None:
        """Reads into a dense array of as many elements. A value that it cannot hold exactly is an error."""
        if not array.flags.c_contiguous or not array.flags.aligned or array.dtype not in NUMBER_OF:
            raise ArgumentError("[copy_to] the array must be dense numbers, in the host's byte order")
        _native.read_into(self, described(array))

    def tolist(self) -> Any:
        """As nested lists."""
        return self.numpy().tolist()

    def tobytes(self) -> bytes:
        """In row-major order."""
        return self.numpy().tobytes()

    __bytes__ = tobytes

    def item(self, *index: Any) -> Any:
        """The only element, or the one at a flat or a full index, as a Python number."""
        if index:
            at = index[0] if len(index) == 1 else index
            return (self if isinstance(at, tuple) else self.reshape(-1))[at].item()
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

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.ndim > 0 or self.dtype.kind not in "iu":
            raise DTypeError("[index] only a 0-d integer tensor is an integer")
        return operator.index(self.item())

    def __round__(self, ndigits: int | None = None) -> Any:
        return round((self if ndigits is None else self.round(ndigits)).item(), ndigits)

    def __trunc__(self) -> int:
        return int(self)

    def __str__(self) -> str:
        # The library knows only NumPy's usual options, and reads no more than it shows.
        return _native.to_string(self) if numpy.get_printoptions() == _USUAL_PRINTING else str(self.numpy())

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __repr__(self) -> str:
        try:
            values = "<traced>" if thread.trace else textwrap.indent(str(self), " " * len("Tensor(")).lstrip()
        except Error as error:
            values = f"<{error}>"
        return f"Tensor({values}, shape={self.shape}, dtype={self.dtype}, device='{self.device}')"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ArgumentError("[asarray] a tensor reaches NumPy only as a copy")
        caller = sys._getframe().f_back
        if passes_over_output(caller):
            raise ArgumentError(
                "[distance_transform] SciPy writes only to NumPy's arrays; use the result that it gives"
            )
        if is_as_strided(caller) and self.size > 0 and (view := self[...]).base is not None:
            array = same_view(view, view.base.numpy())  # The new strides may lead anywhere in the base.
        else:
            array = numpy.asarray(self.numpy(), dtype)
        array.flags.writeable = bool(copy) or not writes_through(caller, self)
        return array

    @property
    def __numpy_dtype__(self) -> Any:
        # NumPy would else take an array for its dtype, and SciPy then never write to one that is given as `output`.
        return self.dtype if _native.is_scalar(self) else None

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return _dispatch.array_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, kinds: Any, arguments: Any, options: Any) -> Any:
        return _dispatch.array_function(function, kinds, arguments, options)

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
        host = _native.as_bfloat16(self.numpy().view("uint16")) if self.dtype == bfloat16 else self.numpy()
        return host.__dlpack__(**({"max_version": max_version} if max_version else {}))

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0

    def __reduce__(self) -> tuple[Any, ...]:
        if _native.is_scalar(self):
            return operator.getitem, (Tensor(self), ())
        data = _little_endian(self.numpy()).tobytes()
        return _unpickle, (1, self.dtype.name, self.shape, data, self.device.info["backend"])


def _little_endian(array: NDArray[Any]) -> NDArray[Any]:
    return array if sys.byteorder == "little" else array.byteswap()


def _unpickle(version: int, *fields: Any) -> Tensor:
    """Stored pickles call this by the name wgx._unpickle. docs/python.md has the format."""
    if version != 1:
        raise ArgumentError(f"[pickle] the tensor is in format {version}, of a later wgx")
    dtype, shape, data, backend = fields
    device = _devices.default_device()
    if device.info["backend"] != backend:
        with contextlib.suppress(NoDeviceError):
            device = _devices.Device("cpu" if backend == "cpu" else "gpu")
    return Tensor(_little_endian(numpy.frombuffer(data, as_dtype(dtype))).reshape(shape), device=device)


_USUAL_OPERANDS.add(Tensor)
_native.set_tensor_class(Tensor)
