"""The wgx command, which is a native program inside the package."""

import os
import signal
import sys
from pathlib import Path

from . import _dawn


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    if library := _dawn.library():
        os.environ["WGX_DAWN_LIBRARY"] = library
    os.execv(Path(__file__).parent / "bin/wgx", ["wgx", *sys.argv[1:]])


if __name__ == "__main__":
    main()
