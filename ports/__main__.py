"""./dev port windows|arm|macos|web [build]: with `build`, it runs no test."""

import subprocess
import sys

from . import arm, macos, web, windows

PORTS = {"windows": windows, "arm": arm, "macos": macos, "web": web}

if sys.argv[2:] not in ([], ["build"]) or "".join(sys.argv[1:2]) not in PORTS:
    sys.exit(__doc__)
try:
    PORTS[sys.argv[1]].build()
    if not sys.argv[2:]:
        PORTS[sys.argv[1]].test()
except subprocess.CalledProcessError as error:
    sys.exit(f"The port failed: {error}")
