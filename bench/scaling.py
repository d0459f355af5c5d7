"""Shows that ten times the input costs about ten times the time and the memory, for parsers and functions."""

import json
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy

WGX = Path(__file__).absolute().parent.parent / "build/bin/wgx"
# Timing is rough, and a quadratic step would give 100.
MOST_GROWTH = 25
# A child's peak memory starts from its parent's, so a small interpreter stands between.
MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"""


def npy(n: int) -> list[str]:
    numpy.save("x.npy", numpy.ones(n * 300, "f8"))
    return ["eval", "sum(x)", "x=x.npy"]


def npz_members(n: int) -> list[str]:
    numpy.savez_compressed("x.npz", *[numpy.ones(1)] * n)
    return ["eval", "x", "x=x.npz:arr_0"]


def safetensors_header(n: int) -> list[str]:
    header = json.dumps({f"t{i}": {"dtype": "U8", "shape": [1], "data_offsets": [i, i + 1]} for i in range(n)}).encode()
    Path("x.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bytes(n))
    return ["eval", "x", "x=x.safetensors:t0"]


def formula(n: int) -> list[str]:
    return ["eval", "x=ones(1);" + "x=x+1;" * (n // 10) + "x"]


def shader(n: int) -> list[str]:
    functions = "".join(f"fn step{i}(v: f32) -> f32 {{ let w = v * x[{i}]; return w + 1; }}\n" for i in range(n // 30))
    main = "@compute @workgroup_size(1) fn main() { x[0] = step0(1); }"
    Path("x.wgsl").write_text(f"@group(0) @binding(0) var<storage, read_write> x: array<f32>;\n{functions}{main}")
    return ["kernel", "x.wgsl", "x=1,2", "--device", "gpu"]


def y4m_frames(n: int) -> list[str]:
    Path("x.y4m").write_bytes(b"YUV4MPEG2 W2 H2\n" + b"FRAME\n123456" * (n // 20))
    return ["filter", "copy", "-i", "x.y4m", "-o", "y.y4m", "--device", "gpu"]


# Of a vector x of n floats.
FUNCTIONS = {
    "fft": "fft.fft(x)",
    "fft_of_any_length": "fft.fft(x, n + 3)",
    "quantile": "quantile(x, [0.1, 0.5])",
    "unique": "unique(x)",
    "isin": "isin(x, x[::2])",
    "lexsort": "lexsort([x, round(x * 9)])",
    "interp": "interp(x, linspace(0, 1, n), x)",
    "convolve": "convolve(x, x[:31])",
    "gradient": "gradient(x, cumsum(x + 1))",
    "repeat": "repeat(x, astype(x * 3, int32))",
    "insert": "insert(x, arange(0, n, 2), 0)",
    "histogram2d": "histogram2d(x, flip(x))[0]",
    "einsum": "einsum('ij,ik->jk', [x.reshape(-1, 10), x.reshape(-1, 10)])",
    "polyfit": "polyfit(x, x * x, 2)",
    "solve_many": "linalg.solve(x.reshape(-1, 5, 5) + 9 * eye(5), ones(5))",
    "attention": "k = x.reshape(1, -1, 50); scaled_dot_product_attention(k[:, :64], k, k)",
}


def function(name: str) -> Callable[[int], list[str]]:
    return lambda n: ["eval", f"n = {n * 50}; x = uniform(n, 1); {FUNCTIONS[name]}"]


def cost(make: Callable[[int], list[str]], n: int) -> tuple[float, float]:
    """The least seconds of three runs, and their MiB."""
    command = [sys.executable, "-S", "-c", MEASURE, str(WGX), *make(n)]
    runs = [subprocess.check_output(command).split() for _ in range(3)]
    return min((float(seconds), float(memory)) for seconds, memory in runs)


def main() -> int:
    print("| input | ms | for ten times it | MiB | for ten times it |", "| --- " * 5 + "|", sep="\n")
    growths = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["WGX_DEVICE"] = "cpu"
        parsers = {each.__name__: each for each in (npy, npz_members, safetensors_header, formula, shader, y4m_frames)}
        for name, make in (parsers | {name: function(name) for name in FUNCTIONS}).items():
            small, large = cost(make, 10_000), cost(make, 100_000)
            growths += [large[0] / small[0], large[1] / small[1]]
            print(f"| {name} | {small[0] * 1e3:.0f} | {large[0] * 1e3:.0f} | {small[1]:.0f} | {large[1]:.0f} |")
    return int(max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
