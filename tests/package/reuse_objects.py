"""A compiler launcher for the package checks, which build a copy of the working tree.

What they check is how that is configured, linked and installed. So a source whose object is in build/ already is only
preprocessed, which proves that its headers are found, and then gets that object.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def contents(source):
    """The text of each file of a unit, by its path in the project."""
    files = [source]
    if source.parent.name == "Unity":
        files = [Path(name) for name in re.findall(r'#include "(.*)"', source.read_text())]
    root = next((folder for folder in files[0].parents if (folder / "cmake/pins.ini").exists()), None)
    return root and {file.relative_to(root): file.read_bytes() for file in files}


def built_object(source):
    if not (wanted := contents(source)):
        return None
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        if Path(entry["file"]).name == source.name and contents(Path(entry["file"])) == wanted:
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
