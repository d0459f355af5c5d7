"""Tensors in files."""

from __future__ import annotations

import os
from collections.abc import Mapping

from . import _native
from ._convert import TensorLike, to_tensors
from ._devices import DeviceLike, handle_of
from ._tensor import Tensor

__all__ = ["load", "load_all", "save"]


def load(path: str | os.PathLike[str], key: str | None = None, *, device: DeviceLike | None = None) -> Tensor:
    """Reads .npy, a PNG or JPEG as (height, width, channels), or one array of .npz or .safetensors."""
    return _native.load(path, key, handle_of(device))


def load_all(path: str | os.PathLike[str], *, device: DeviceLike | None = None) -> dict[str, Tensor]:
    """Reads every array of .npz or .safetensors."""
    return _native.load_all(path, handle_of(device))


def save(path: str | os.PathLike[str], x: TensorLike | Mapping[str, TensorLike]) -> None:
    """Writes .npy or .png, or arrays by name to .npz or .safetensors. The file appears whole or not at all."""
    if isinstance(x, Mapping):
        _native.save_all(path, dict(zip(x, to_tensors(x.values()), strict=True)))
    else:
        _native.save(path, to_tensors([x])[0])
