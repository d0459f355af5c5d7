"""Times what compile itself costs: a replayed launch beside the row tiny of `wgx bench`, and the making of a plan."""

import json
import subprocess
import sys
import time
import timeit
from collections.abc import Callable

import wgx

LAUNCHES = 1000
# Timing is rough, and a quadratic step would give 100.
MOST_GROWTH = 20

Step = Callable[[wgx.Tensor, wgx.Tensor], tuple[wgx.Tensor, wgx.Tensor]]


def launches(x: wgx.Tensor) -> wgx.Tensor:
    for _ in range(LAUNCHES):
        x = wgx.contiguous(x * -1)
    return x


def replay_keeps_up() -> bool:
    command = [sys.executable, "-m", "wgx", "bench", "--json", "--only", "tiny"]
    tiny = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["results"][0]["seconds"]
    fast, x = wgx.compile(launches), wgx.contiguous(wgx.uniform(1024))

    def call() -> None:
        fast(x)
        wgx.synchronize()

    wgx.default_device().reset_counters()
    call()
    assert wgx.stats()["dispatches"] == LAUNCHES
    replayed = sorted(timeit.repeat(call, number=1, repeat=101))[50] / LAUNCHES
    print(f"A replayed launch takes {replayed * 1e6:.2f} µs, and `tiny` takes {tiny * 1e6:.2f}.\n")
    return replayed <= tiny


def chain(x: wgx.Tensor, y: wgx.Tensor) -> tuple[wgx.Tensor, wgx.Tensor]:
    return x - y * 0.5, y + x * 0.25


def solver(x: wgx.Tensor, y: wgx.Tensor) -> tuple[wgx.Tensor, wgx.Tensor]:
    return x - y * (x * y).sum(), wgx.roll(y, 1) / x.max()


def writes(x: wgx.Tensor, y: wgx.Tensor) -> tuple[wgx.Tensor, wgx.Tensor]:
    x[1:] += y[:-1]
    return y, x


def first_call(step: Step, turns: int) -> float:
    """On the CPU back end, which has no kernels to compile. The least of three."""

    def loop(x: wgx.Tensor, y: wgx.Tensor) -> tuple[wgx.Tensor, wgx.Tensor]:
        for _ in range(turns):
            x, y = step(x, y)
        return x, y

    def once() -> float:
        start = time.perf_counter()
        wgx.compile(loop)(wgx.ones(16, device="cpu"), wgx.ones(16, device="cpu"))
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def main() -> int:
    holds = replay_keeps_up()
    print("| loop | 1,000 turns, ms | 10,000 turns, ms |", "| --- " * 3 + "|", sep="\n")
    for step in chain, solver, writes:
        short, long = first_call(step, 1000), first_call(step, 10_000)
        holds = holds and long <= MOST_GROWTH * short
        print(f"| {step.__name__} | {short * 1e3:.0f} | {long * 1e3:.0f} |")
    return int(not holds)


if __name__ == "__main__":
    sys.exit(main())
