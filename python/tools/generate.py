"""Writes the list in docs/functions.md again, from the registry. With --check, it only says if that is stale."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def main() -> int:
    page = ROOT / "docs/functions.md"
    listing = subprocess.run([ROOT / "build/bin/wgx", "ops"], check=True, stdout=subprocess.PIPE, text=True).stdout
    wanted = f"{page.read_text().partition('```')[0]}```\n{listing}```\n"
    if page.read_text() == wanted:
        return 0
    print(page.relative_to(ROOT))
    if "--check" in sys.argv:
        return 1
    page.write_text(wanted)
    return 0


if __name__ == "__main__":
    sys.exit(main())
