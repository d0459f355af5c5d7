"""Times the programs of programs.py in wgx and in its peers, compares their results, and prints a Markdown table.

The peers of a GPU are CuPy and jitted JAX, and that of the CPU back end is NumPy. A wrong result gives status 1.
"""

import argparse
import functools
import importlib
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy
from programs import PROGRAMS, Arrays, Inputs, Program

import wgx

WARM_UP_SECONDS = 0.3
SAMPLES = 7
# Of a result's largest value. The peers' own float32 totals are off by nearly this much.
TOLERANCE = 5e-3


@dataclass(frozen=True)
class Library:
    name: str
    prepare: Callable[[Program], Callable[..., Arrays]]
    to_device: Callable[[Any], Any]
    wait: Callable[[Arrays], object]
    to_host: Callable[[Any], Any] = numpy.asarray


def plain(module: Any) -> Callable[[Program], Callable[..., Arrays]]:
    return lambda program: functools.partial(program.run, module)


def own_libraries() -> list[Library]:
    def wait(results: Arrays) -> None:
        wgx.compute(*results)
        wgx.synchronize()

    return [
        Library("wgx", plain(wgx), wgx.asarray, wait),
        Library("compiled", lambda program: wgx.compile(plain(wgx)(program)), wgx.asarray, wait),
    ]


def cuda_libraries() -> list[Library]:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    cupy, jax = importlib.import_module("cupy"), importlib.import_module("jax")
    jax.config.update("jax_default_matmul_precision", "float32")
    # Under jit, JAX takes the number of bins by another name.
    jitted = SimpleNamespace(**{name: getattr(jax.numpy, name) for name in dir(jax.numpy)})
    jitted.bincount = lambda x, weights=None, minlength=0: jax.numpy.bincount(x, weights, length=minlength)
    return [
        Library("CuPy", plain(cupy), cupy.asarray, lambda _: cupy.cuda.Device().synchronize(), cupy.asnumpy),
        Library("JAX", lambda program: jax.jit(plain(jitted)(program)), jax.device_put, jax.block_until_ready),
    ]


@dataclass(frozen=True)
class Timing:
    first: float
    steady: float
    results: Arrays


def measure(library: Library, program: Program, inputs: Arrays, is_quick: bool) -> Timing:
    run, given = library.prepare(program), tuple(map(library.to_device, inputs))
    library.wait(given)

    def once() -> tuple[float, Arrays]:
        start = time.perf_counter()
        results = run(*given)
        library.wait(results)
        return time.perf_counter() - start, results

    first, results = once()
    until = time.perf_counter() + (0 if is_quick else WARM_UP_SECONDS)
    while time.perf_counter() < until:
        once()
    steady = statistics.median(once()[0] for _ in range(1 if is_quick else SAMPLES))
    return Timing(first, steady, tuple(map(library.to_host, results)))


def agree(ours: Arrays, theirs: Arrays) -> bool:
    pairs = zip(ours, theirs, strict=True)
    return all(a.shape == b.shape and numpy.all(abs(a - b) <= TOLERANCE * abs(b).max()) for a, b in pairs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument("--check", action="store_true", help="only compare with NumPy, on small inputs")
    arguments = parser.parse_args()
    wgx.set_default_device(arguments.device)
    on_cpu = wgx.default_device().info["backend"] == "cpu"
    has_cuda = not on_cpu and not arguments.check
    peers = cuda_libraries() if has_cuda else [Library("NumPy", plain(numpy), numpy.asarray, lambda _: None)]
    libraries = [*own_libraries(), *peers]

    columns = ["program", "kind", *(f"{each.name}, ms" for each in libraries)]
    columns += [f"wgx of {peers[0].name}", "compiled of the fastest peer", "first calls, ms"]
    print(f"| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|")
    ratios: dict[str, dict[str, float]] = {"uncompiled": {}, "compiled": {}}
    wrong = []
    for name in arguments.only:
        inputs = PROGRAMS[name].inputs(Inputs(4096 if arguments.check else 8 if on_cpu else 1))
        timings = [measure(each, PROGRAMS[name], inputs, arguments.check) for each in libraries]
        uncompiled, compiled, *theirs = timings
        for peer, timing in zip(peers, theirs, strict=True):
            if not (agree(uncompiled.results, timing.results) and agree(compiled.results, timing.results)):
                wrong.append(f"{name} ({peer.name})")
        ratios["uncompiled"][name] = theirs[0].steady / uncompiled.steady
        ratios["compiled"][name] = min(each.steady for each in theirs) / compiled.steady
        cells = [f"`{name}`", PROGRAMS[name].kind, *(f"{each.steady * 1e3:.3g}" for each in timings)]
        cells += [f"{each[name]:.2f}" for each in ratios.values()]
        cells.append(", ".join(f"{each.first * 1e3:.0f}" for each in timings))
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
    for way, each in ratios.items():
        mean = statistics.geometric_mean(each.values())
        print(f"The {way} ratios have a geometric mean of {mean:.2f}, and the lowest is {min(each.values()):.2f}.")
    if wrong:
        print("These results differ:", ", ".join(wrong), file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
