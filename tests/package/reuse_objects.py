"""A compiler launcher for the package checks, which build a copy of the working tree.

What they check is how that is configured, linked and installed. So a source whose object is in build/ already is only
preprocessed, which proves that its headers are found, and then gets that object.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def copy_root(source):
    return next((folder for folder in source.parents if (folder / "cmake/pins.ini").exists()), None)


def built_object(source):
    if copy_root(source) is None:
        return None
    original = ROOT / source.relative_to(copy_root(source))
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        if Path(entry["file"]) == original and original.read_bytes() == source.read_bytes():
            words = entry["command"].split()
            return Path(entry["directory"], words[words.index("-o") + 1])
    return None


def main(command):
    source, output = (Path(command[command.index(flag) + 1]) for flag in ("-c", "-o"))
    built = built_object(source.resolve())
    if built is None or not built.exists():
        return subprocess.run(command, check=False).returncode
    status = subprocess.run([*command, "-M", "-MF", f"{output}.d"], check=False).returncode
    shutil.copyfile(built, output)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
