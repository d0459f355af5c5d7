"""Where the extra `dawn` has put its library."""

import importlib.util
import os
from pathlib import Path

# Another version need not hold Dawn, and may be there for its own sake.
VERSION = "0.18.1"


def library() -> str | None:
    """None if it is not installed, or if the user names another."""
    spec = None if "WGX_DAWN_LIBRARY" in os.environ else importlib.util.find_spec("litert_lm")
    if spec is None or spec.origin is None:
        return None
    folder = Path(spec.origin).parent
    if not (folder.parent / f"litert_lm_api-{VERSION}.dist-info").exists():
        return None
    return next(map(str, folder.glob("liblitert-lm.*")), None)
