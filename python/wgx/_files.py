"""Tensors in files."""

from __future__ import annotations

import os
from collections.abc import Mapping

from . import _native
from ._convert import TensorLike, to_tensors
from ._devices import DeviceLike, handle_of
from ._errors import ArgumentError
from ._tensor import Tensor

__all__ = ["load", "load_all", "load_metadata", "save", "savez"]


def load(path: str | os.PathLike[str], key: str | None = None, *, device: DeviceLike | None = None) -> Tensor:
    """Reads .npy, a PNG or JPEG as (height, width, channels), or one array of .npz or .safetensors."""
    return _native.load(path, key, handle_of(device))


def load_all(path: str | os.PathLike[str], *, device: DeviceLike | None = None) -> dict[str, Tensor]:
    """Reads every array of .npz or .safetensors, or of the shards that a .safetensors.index.json names."""
    return _native.load_all(path, handle_of(device))


def load_metadata(path: str | os.PathLike[str]) -> dict[str, str]:
    """The `__metadata__` of a .safetensors file."""
    return _native.load_metadata(path)


def save(
    path: str | os.PathLike[str],
    x: TensorLike | Mapping[str, TensorLike],
    *,
    keep_others: bool = False,
    metadata: Mapping[str, str] | None = None,
    like: str | os.PathLike[str] = "",
) -> None:
    """Writes .npy or .png, or arrays by name to .npz or .safetensors. The file appears whole or not at all.

    With `keep_others`, an archive that is there keeps its other arrays. A .safetensors file keeps its metadata, unless
    `metadata` takes its place. A PNG gets the colour profile, Exif data and text of the picture `like`.
    """
    names, arrays = (list(x), list(x.values())) if isinstance(x, Mapping) else (None, [x])
    notes = None if metadata is None else dict(metadata)
    if not all(isinstance(each, str) for each in (*(names or ()), *(notes or ()), *(notes or {}).values())):
        raise ArgumentError("[save] the names of arrays, and the keys and values of metadata, are strings")
    _native.save(path, list(to_tensors(arrays)), names, keep_others, notes, like)


def savez(file: str | os.PathLike[str], *arrays: TensorLike, **named: TensorLike) -> None:
    """NumPy's form of save, for .npz. Arrays with no name are arr_0, arr_1 and so on."""
    path, unnamed = os.fspath(file), {f"arr_{number}": x for number, x in enumerate(arrays)}
    if unnamed.keys() & named.keys():
        raise ArgumentError(f"[savez] the name {min(unnamed.keys() & named.keys())} is given twice")
    save(path if path.endswith(".npz") else f"{path}.npz", unnamed | named)
