"""Times calls on a small tensor from Python, beside the same from C++: the rows tiny and round_trip of `wgx bench`."""

import json
import subprocess
import sys
import timeit

import wgx

TARGET = 2e-6


def main() -> int:
    command = [sys.executable, "-m", "wgx", "bench", "--json", "--only", "tiny,round_trip"]
    results = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["results"]
    x = wgx.contiguous(wgx.uniform(1024))
    # Each is two calls: the product, and what computes or reads it.
    rows = {"tiny": lambda: wgx.compute(x * 2), "round_trip": lambda: (x * 2).numpy()}
    print("| row | C++, µs | Python, µs | added to each call, µs |", "| --- " * 4 + "|", sep="\n")
    added = []
    for result in results:
        ours = sorted(timeit.repeat(rows[result["id"]], wgx.synchronize, number=1000, repeat=31))[15] / 1000
        added.append((ours - result["seconds"]) / 2)
        print(f"| `{result['id']}` | {result['seconds'] * 1e6:.2f} | {ours * 1e6:.2f} | {added[-1] * 1e6:.2f} |")
    return int(max(added) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
