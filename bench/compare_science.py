"""Times fft and linalg in single precision beside CuPy, and prints a Markdown table.

The peer of the CPU back end is NumPy. A wrong result gives status 1.
"""

import argparse
import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy
from compare_programs import Library, agree, measure, own_libraries, plain
from programs import Arrays, Program

import wgx

random = numpy.random.default_rng(0)


def noise(*shape: int) -> Any:
    return random.standard_normal(shape, "float32")


def waves(*shape: int) -> Arrays:
    return (noise(*shape) + 1j * noise(*shape),)


def positive(*shape: int) -> Any:
    a = noise(*shape)
    return a @ a.mT / shape[-1] + numpy.eye(shape[-1], dtype="float32")


# Each has its inputs for a side of n, which is 4096 unless it only checks.
ROWS: dict[str, tuple[Callable[[int], Arrays], Callable[..., Any]]] = {
    "fft_rows": (lambda n: waves(n, n), lambda np, x: np.fft.fft(x)),
    "fft2": (lambda n: waves(n, n), lambda np, x: np.fft.fft2(x)),
    "fft_long": (lambda n: waves(n * n), lambda np, x: np.fft.fft(x)),
    "rfft_1000": (lambda n: (noise(16000 * n // 4096, 1000),), lambda np, x: np.fft.rfft(x)),
    "cholesky": (lambda n: (positive(n, n),), lambda np, a: np.linalg.cholesky(a)),
    "solve": (lambda n: (positive(n, n), noise(n, 16)), lambda np, a, b: np.linalg.solve(a, b)),
    "inv_small": (lambda n: (positive(16 * n, 8, 8),), lambda np, a: np.linalg.inv(a)),
}


def peer_of(device: wgx.Device, only_checks: bool) -> Library:
    if only_checks or device.info["backend"] == "cpu":
        return Library("NumPy", plain(numpy), numpy.asarray, lambda _: None)
    cupy = importlib.import_module("cupy")
    return Library("CuPy", plain(cupy), cupy.asarray, lambda _: cupy.cuda.Device().synchronize(), cupy.asnumpy)


def with_one_result(run: Callable[..., Any]) -> Program:
    return Program("science", lambda _: (), lambda *given: (run(*given),))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--check", action="store_true", help="only compare with NumPy, on small inputs")
    arguments = parser.parse_args()
    wgx.set_default_device(arguments.device)
    peer = peer_of(wgx.default_device(), arguments.check)
    print(f"| row | wgx, ms | {peer.name}, ms | ratio |\n{'| --- ' * 4}|")
    wrong = []
    for name in arguments.only:
        make, run = ROWS[name]
        inputs = make(64 if arguments.check else 4096)
        ours, theirs = (
            measure(each, with_one_result(run), inputs, arguments.check) for each in (own_libraries()[0], peer)
        )
        wrong += [] if agree(ours.results, theirs.results) else [name]
        print(
            f"| `{name}` | {ours.steady * 1e3:.3g} | {theirs.steady * 1e3:.3g} | {theirs.steady / ours.steady:.2f} |",
            flush=True,
        )
    if wrong:
        print("These results differ:", ", ".join(wrong), file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
