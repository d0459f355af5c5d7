"""Times `wgx filter edges` beside `cat`, each between the same two programs, and prints a table."""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = {"1080p": (1920, 1080), "4K": (3840, 2160)}
TARGET = 0.9
FRAMES_IN_FILE = 4


def frames_a_second(middle: str, file: Path, repeats: int) -> tuple[float, float]:
    """From the first byte that comes out to the last; and from start to exit, so with the device's opening."""
    end = "{ head -c 1 >/dev/null; echo; wc -c; }"
    command = f"set -o pipefail; cat {' '.join([file.name] * repeats)} | {middle} | {end}"
    start = time.perf_counter()
    with subprocess.Popen(["bash", "-c", command], cwd=file.parent, stdout=subprocess.PIPE) as process:
        (_, first), (count, last) = ((line, time.perf_counter()) for line in process.stdout or ())
    seconds = time.perf_counter() - start
    if process.returncode != 0 or int(count) + 1 != repeats * file.stat().st_size:
        sys.exit(f"{middle} lost frames")
    return repeats * FRAMES_IN_FILE / (last - first), repeats * FRAMES_IN_FILE / seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wgx", default=Path(__file__).absolute().parent.parent / "build/bin/wgx", help="the tool")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--gigabytes", type=float, default=10, help="of BGRA frames for each run")
    parser.add_argument("--turns", type=int, default=3, help="runs of each side, in turn; the medians count")
    arguments = parser.parse_args()
    tool = shlex.join([str(arguments.wgx), "filter", "edges", "--device", arguments.device])
    print(
        "| row | frames | wgx, fps | `cat`, fps | ratio | target | ratio with start-up |", "| --- " * 7 + "|", sep="\n"
    )
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for name, (width, height) in SIZES.items():
            file = Path(folder) / "frames"
            file.write_bytes(os.urandom(FRAMES_IN_FILE * width * height * 4))
            repeats = max(1, round(arguments.gigabytes * 1e9 / file.stat().st_size))
            turns = [
                frames_a_second("cat", file, repeats)
                + frames_a_second(f"{tool} --size {width}x{height}", file, repeats)
                for _ in range(arguments.turns)
            ]
            theirs, theirs_whole, ours, ours_whole = map(statistics.median, zip(*turns, strict=True))
            verdict = f"{TARGET}" if ours >= TARGET * theirs else f"{TARGET}, **missed**"
            missed = missed or "missed" in verdict
            cells = [repeats * FRAMES_IN_FILE, f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}", verdict]
            cells.append(f"{ours_whole / theirs_whole:.2f}")
            print(f"| `pipe_{name}` | {' | '.join(map(str, cells))} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
