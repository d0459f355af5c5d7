"""Writes the files that follow from the library's list of functions. With --check, it only says which are stale."""

import subprocess
import sys
from pathlib import Path

from wgx import _table

ROOT = Path(__file__).parent.parent.parent

STUB_HEADER = """# Written by ./dev generate.
from typing import Any, SupportsFloat, SupportsIndex

from numpy.typing import DTypeLike

from ._convert import Axes, ShapeLike, TensorLike
from ._devices import DeviceLike
from ._tensor import Tensor

"""


def stubs() -> str:
    names = [function.name for function in _table.PUBLIC]
    return f"{STUB_HEADER}__all__ = {names}\n\n" + "".join(function.header() for function in _table.PUBLIC)


def reference(page: str) -> str:
    listing = subprocess.run([ROOT / "build/bin/wgx", "ops"], check=True, stdout=subprocess.PIPE, text=True).stdout
    return f"{page.partition('```')[0]}```\n{listing}```\n"


def main() -> int:
    page = ROOT / "docs/functions.md"
    wanted = {ROOT / "python/wgx/_functions.pyi": stubs(), page: reference(page.read_text())}
    stale = [path for path, text in wanted.items() if not path.exists() or path.read_text() != text]
    for path in stale:
        print(path.relative_to(ROOT))
        if "--check" not in sys.argv:
            path.write_text(wanted[path])
    return int(bool(stale) and "--check" in sys.argv)


if __name__ == "__main__":
    sys.exit(main())
