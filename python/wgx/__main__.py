"""The wgx command, which is a native program inside the package."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from . import _dawn


def main() -> None:
    if library := _dawn.library():
        os.environ["WGX_DAWN_LIBRARY"] = library
    program = Path(__file__).parent / "bin/wgx"
    if sys.platform == "win32":
        # Its exec would return to the shell at once. Ctrl-C reaches the program by itself.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call([program, *sys.argv[1:]]))
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(program, ["wgx", *sys.argv[1:]])


if __name__ == "__main__":
    main()
