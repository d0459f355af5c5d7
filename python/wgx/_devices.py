"""Where tensors live and work runs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from . import _dawn, _native
from ._errors import ArgumentError
from ._trace import refuse_in_trace

__all__ = [
    "Device",
    "default_device",
    "devices",
    "inspect",
    "set_default_device",
    "shader_device",
    "stats",
    "synchronize",
]

DeviceLike: TypeAlias = "Device | str"

_STATS = "dispatches submits compiles bytes_uploaded bytes_downloaded peak_bytes fallbacks".split()


if _library := _dawn.library():
    _native.set_dawn_library(_library)


def choice(what: str, given: str | None, names: Sequence[str]) -> int | None:
    """The number of one of wgx's enums."""
    if given is not None and given not in names:
        raise ArgumentError(f"[{what}] it is {given!r}, and must be one of {', '.join(names)}")
    return None if given is None else names.index(given)


class Device:
    """A GPU or the CPU back end: "auto", "gpu", "gpu:N" or "cpu". It opens with its first tensor.

    A name alone gives the one shared device for that hardware. With any option it is a new one.
    """

    __slots__ = ("_handle",)

    def __init__(
        self,
        name: str = "",
        *,
        baseline_limits: bool | None = None,
        max_binding_bytes: int | None = None,
        max_buffer_bytes: int | None = None,
        max_pool_bytes: int | None = None,
        max_memory_bytes: int | None = None,
        power_preference: Literal["high_performance", "low_power"] | None = None,
        graphics_api: Literal["automatic", "vulkan", "metal", "d3d12"] | None = None,
        workgroup_size: int | None = None,
        fallback: Literal["cpu", "never"] | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
        runtime: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(name, str):
            raise ArgumentError(f"[device] a device is a wgx.Device or its name, not {name!r}")
        options = {
            "baseline_limits": baseline_limits,
            "max_binding_bytes": max_binding_bytes,
            "max_buffer_bytes": max_buffer_bytes,
            "max_pool_bytes": max_pool_bytes,
            "max_memory_bytes": max_memory_bytes,
            "power_preference": choice("power_preference", power_preference, ["high_performance", "low_power"]),
            "graphics_api": choice("graphics_api", graphics_api, ["automatic", "vulkan", "metal", "d3d12"]),
            "workgroup_size": workgroup_size,
            "runtime": None if runtime is None else os.fspath(runtime),
            "fallback": choice("fallback", fallback, ["cpu", "never"]),
            "cache_dir": None if cache_dir is None else os.fspath(cache_dir),
        }
        given = {key: value for key, value in options.items() if value is not None}
        self._handle = _native.new_device(name, given) if given else _native.named_device(name)

    @property
    def info(self) -> dict[str, Any]:
        """Its id, name, backend, kind, api, driver, runtime, limits and features, and what hardware it has."""
        return self._handle.info()

    @property
    def status(self) -> str:
        """One of "closed", "open" and "lost"."""
        refuse_in_trace("status")
        return ("closed", "open", "lost")[self._handle.status()]

    def counters(self) -> dict[str, int]:
        """What it has done since it opened or was reset, and the bytes that are live and pooled now."""
        refuse_in_trace("counters")
        return self._handle.counters()

    def reset_counters(self) -> None:
        """Starts the counters again."""
        refuse_in_trace("reset_counters")
        self._handle.reset_counters()

    def synchronize(self) -> None:
        """Waits for the work that has been queued."""
        self._handle.synchronize()

    def close(self) -> None:
        """Its tensors raise from now on, and the next new tensor opens it again."""
        refuse_in_trace("close")
        self._handle.close()

    def __eq__(self, other: object) -> bool:
        return self._handle == other._handle if isinstance(other, Device) else str(self) == other

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return self.info["id"]

    def __repr__(self) -> str:
        return f"<wgx.Device {self}: {self.info['name']}>"


def wrap(handle: Any) -> Device:
    device = Device.__new__(Device)
    device._handle = handle
    return device


def handle_of(device: DeviceLike | None) -> Any:
    """None stays None."""
    return None if device is None else (device if isinstance(device, Device) else Device(device))._handle


def chosen(device: DeviceLike | None) -> Device:
    return default_device() if device is None else wrap(handle_of(device))


def devices() -> list[dict[str, Any]]:
    """Device.info of every WebGPU adapter, the best first, and then of the CPU back end."""
    return _native.devices()


def default_device() -> Device:
    """Where new tensors go unless told: the device that WGX_DEVICE names, else "auto"."""
    return wrap(_native.default_device())


def set_default_device(device: DeviceLike) -> None:
    """Sets it for every thread."""
    _native.set_default_device(handle_of(device))


def shader_device(device: DeviceLike | None = None) -> Device:
    """The device that runs WGSL for this one: itself, or a software adapter where "auto" has chosen the CPU."""
    return wrap(_native.shader_device(handle_of(device)))


def synchronize() -> None:
    """Waits for the work that has been queued on every open device."""
    _native.synchronize()


def stats(device: DeviceLike | None = None) -> dict[str, Any]:
    """What the tool's --stats prints, for this device or the default one."""
    device = chosen(device)
    counters = device.counters()
    return {"device": device.info["name"], "backend": device.info["backend"], **{key: counters[key] for key in _STATS}}


def inspect(device: DeviceLike | None = None) -> dict[str, Any]:
    """A device's info, status and counters, the operations, each one's calls, and the last 100 failures."""
    device = chosen(device)
    return {"device": device.info, "status": device.status, **device._handle.inspect()}
