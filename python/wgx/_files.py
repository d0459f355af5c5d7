"""Tensors in files."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from . import _native
from ._convert import TensorLike, to_tensors
from ._devices import DeviceLike, handle_of
from ._errors import ArgumentError
from ._outside import FILE, note
from ._tensor import Tensor

__all__ = ["load", "load_all", "load_metadata", "save", "savez"]

_EXTENSIONS = (".npy", ".npz", ".safetensors", ".png", ".jpg", ".jpeg")


class Archive(dict[str, Tensor]):
    """The arrays of a .npz, with the members that NumPy's has. Its file is closed already."""

    @property
    def files(self) -> list[str]:
        return list(self)

    def close(self) -> None:
        pass

    def __enter__(self) -> Archive:
        return self

    def __exit__(self, *_: object) -> None:
        pass


def _name_of(path: str | os.PathLike[str], function: str) -> str:
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise ArgumentError(f"[{function}] it takes a path, not {type(path).__name__}; numpy.{function} takes a file")
    return os.fsdecode(path)


def load(
    path: str | os.PathLike[str],
    key: str | None = None,
    *,
    mmap_mode: str | None = None,
    allow_pickle: bool = False,
    device: DeviceLike | None = None,
) -> Any:
    """Reads .npy, a PNG or JPEG as (height, width, channels), or one array of .npz or .safetensors.

    With no key, a .npz gives all its arrays by name, as in NumPy. It always reads a copy, and never a pickle.
    """
    if mmap_mode not in (None, "r", "c"):
        raise ArgumentError(f"[load] mmap_mode={mmap_mode!r} would write to the file, and a tensor is a copy; use save")
    if _name_of(path, "load").lower().endswith(".npz") and key is None:
        return Archive(load_all(path, device=device))
    note(FILE)
    return _native.load(path, key, handle_of(device))


def load_all(path: str | os.PathLike[str], *, device: DeviceLike | None = None) -> dict[str, Tensor]:
    """Reads every array of .npz or .safetensors, or of the shards that a .safetensors.index.json names."""
    note(FILE)
    return _native.load_all(path, handle_of(device))


def load_metadata(path: str | os.PathLike[str]) -> dict[str, str]:
    """The `__metadata__` of a .safetensors file."""
    note(FILE)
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

    As in NumPy, a name gets .npy unless it ends in a format's extension. With `keep_others`, an archive that is there
    keeps its other arrays. A .safetensors file keeps its metadata, unless `metadata` takes its place. A PNG gets the
    colour profile, Exif data and text of the picture `like`.
    """
    if not (name := _name_of(path, "save")).lower().endswith(_EXTENSIONS) and not isinstance(x, Mapping):
        path = f"{name}.npy"
    names, arrays = (list(x), list(x.values())) if isinstance(x, Mapping) else (None, [x])
    notes = None if metadata is None else dict(metadata)
    if not all(isinstance(each, str) for each in (*(names or ()), *(notes or ()), *(notes or {}).values())):
        raise ArgumentError("[save] the names of arrays, and the keys and values of metadata, are strings")
    note(FILE)
    _native.save(path, list(to_tensors(arrays)), names, keep_others, notes, like)


def savez(file: str | os.PathLike[str], *arrays: TensorLike, allow_pickle: bool = False, **named: TensorLike) -> None:
    """NumPy's form of save, for .npz. Arrays with no name are arr_0, arr_1 and so on."""
    path, unnamed = _name_of(file, "savez"), {f"arr_{number}": x for number, x in enumerate(arrays)}
    if unnamed.keys() & named.keys():
        raise ArgumentError(f"[savez] the name {min(unnamed.keys() & named.keys())} is given twice")
    save(path if path.endswith(".npz") else f"{path}.npz", unnamed | named)
