"""Times wgx beside its peer in one run, and prints a Markdown table.

The peer is PyTorch on CUDA for a GPU, or CuPy in float64. For the CPU back end it is NumPy, or PyTorch for what NumPy
lacks. It gets the shapes and the number of queued calls that `wgx bench` reports. A missed target gives status 1.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import chart

# The peer's time over ours.
GPU_TARGETS = {
    "scale": 0.95, "chain": 8, "sum": 0.95, "sum_rows": 0.95, "sum_cols": 0.95, "argmax": 0.95, "transpose": 2.7,
    "matmul": 0.88, "matvec": 1.1, "tiny": 2.5, "round_trip": 0.6, "upload": 3.5, "download": 2.5,
    "cumsum": 0.95, "histogram": 2.3, "masked_fill": 1.7, "masked_select": 1.4, "embedding": 0.95, "sort": 0.85,
    "conv2d": 1.2, "conv1d": 1, "depthwise": 2.5, "softmax": 0.95, "resnet18_1": 2, "resnet18_32": 1.1, "minilm": 0.95,
}  # fmt: skip
WIDE_TARGETS = {
    "scale_f64": 0.95,
    "exp_f64": 0.7,
    "sum_f64": 0.9,
    "sort_f64": 0.6,
    "matmul_f64": 0.3,
    "scale_f64_soft": 0.4,
}
# These count where there are matrix units, and those in float64 where it is native.
HALF_TARGETS = {
    "matmul_f16": 0.28,
    "attention_f16": 0.15,
    "conv2d_f16": 0.45,
    "resnet18_32_f16": 0.6,
    "minilm_f16": 0.45,
}
CPU_TARGETS = {row: 4 if row == "chain" else 0.9 for row in GPU_TARGETS | WIDE_TARGETS}
MEAN_TARGET = 1.15
# Rows with no peer: another of our rows, and its time over theirs.
OWN_TARGETS = {"kernel": ("tiny", 0.67), "kernel_checked": ("kernel_clamped", 0.91), "run_batch": ("run_loop", 1.3)}
# Frames a second.
FILTER_TARGET = 1000
# The share of its row's throughput that a near shape must reach.
NEAR_TARGET = 0.75
# As in cli/bench.cpp.
WARM_UP_SECONDS = 0.5
SAMPLES = 9
NO_CEILING = {"tiny", "round_trip", "upload", "download", "matmul_f64", *HALF_TARGETS}
ALWAYS_PYTORCH = {*HALF_TARGETS, "conv2d", "conv1d", "depthwise", "resnet18_1", "resnet18_32", "minilm"}

Work = Callable[[], object]
Result = dict[str, Any]


class NumPy:
    device = "cpu"

    def __init__(self) -> None:
        import numpy

        self.xp: Any = numpy
        self.name = f"NumPy {numpy.__version__}"

    def random(self, *shape: int) -> Any:
        return self.xp.random.default_rng().random(shape, dtype="float32") * 2 - 1

    def wait(self) -> None:
        pass

    def own_work(self, x: Any) -> dict[str, Work]:
        host = x.copy()
        return {
            "transpose": lambda: self.xp.ascontiguousarray(x.T),
            "round_trip": lambda: (x * 2).copy(),
            "upload": lambda: self.xp.array(host),
            "download": lambda: self.xp.copyto(host, x),
            "copy": lambda: self.xp.copyto(host, x),
        }

    def integers(self, end: int, count: int) -> Any:
        return self.xp.random.default_rng().integers(end, size=count, dtype="int32")

    def routines(self, x: Any, mask: Any) -> dict[str, Work]:
        return {
            "histogram": lambda: self.xp.histogram(x, 256, (-1, 1)),
            "masked_fill": lambda: self.xp.where(mask, x.dtype.type(2), x),
            "masked_select": lambda: x[mask],
            "sort": lambda: x[self.xp.argsort(x)],
        }

    def embedding(self, table: Any, indices: Any) -> Any:
        return table.take(indices, axis=0)

    def softmax(self, x: Any) -> Any:
        powers = self.xp.exp(x - x.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)


class PyTorch:
    device = "cuda"

    def __init__(self) -> None:
        import torch

        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
        self.xp: Any = torch
        self.name = f"PyTorch {torch.__version__}"

    def random(self, *shape: int) -> Any:
        return self.xp.rand(shape, device="cuda") * 2 - 1

    def wait(self) -> None:
        self.xp.cuda.synchronize()

    def own_work(self, x: Any) -> dict[str, Work]:
        host, other = x.cpu(), x.clone()
        return {
            "transpose": lambda: x.T.contiguous(),
            "round_trip": lambda: (x * 2).cpu(),
            "upload": lambda: host.cuda(),
            "download": lambda: host.copy_(x),
            "copy": lambda: other.copy_(x),
            "gelu": lambda: self.xp.nn.functional.gelu(x, approximate="tanh"),
        }

    def integers(self, end: int, count: int) -> Any:
        return self.xp.randint(end, (count,), dtype=self.xp.int32, device="cuda")

    def routines(self, x: Any, mask: Any) -> dict[str, Work]:
        return {
            "histogram": lambda: self.xp.histc(x, 256, -1, 1),
            "masked_fill": lambda: x.masked_fill(mask, 2),
            "masked_select": lambda: x.masked_select(mask),
            "sort": lambda: x.sort(),
        }

    def embedding(self, table: Any, indices: Any) -> Any:
        return self.xp.nn.functional.embedding(indices, table)

    def softmax(self, x: Any) -> Any:
        return x.softmax(-1)


def wide_work(on_cpu: bool, row: str, shape: list[int]) -> Work:
    xp = importlib.import_module("numpy" if on_cpu else "cupy")
    x, y = (xp.random.random(sizes) * 2 - 1 for sizes in (shape[:2], shape[1:]))
    works: dict[str, Work] = {
        "scale_f64": lambda: x * 2,
        "scale_f64_soft": lambda: x * 1.7,
        "exp_f64": lambda: xp.exp(x),
        "sum_f64": x.sum,
        "sort_f64": lambda: xp.sort(x),
        "matmul_f64": lambda: x @ y,
    }
    return works[row]


def peer_work(peer: NumPy | PyTorch, row: str, shape: list[int]) -> Work:
    if row in WIDE_TARGETS:
        return wide_work(peer.device == "cpu", row, shape)
    if row in ALWAYS_PYTORCH:
        import peer_networks

        return peer_networks.work(row, shape, peer.device)
    if row == "softmax":
        logits = peer.random(*shape)
        return lambda: peer.softmax(logits)
    if row == "cumsum":
        numbers = peer.integers(200, max(shape))
        return lambda: numbers.cumsum(0, dtype=numbers.dtype)
    if row == "embedding":
        table, indices = peer.random(*shape[1:]), peer.integers(shape[1], shape[0])
        return lambda: peer.embedding(table, indices)
    if row in ("histogram", "masked_fill", "masked_select", "sort"):
        return peer.routines(peer.random(max(shape)), peer.random(max(shape)) > 0)[row]
    x = peer.random(*shape[:2])
    y = peer.random(*shape[1:])
    works: dict[str, Work] = {
        "scale": lambda: x * 2,
        "tiny": lambda: x * 2,
        "chain": lambda: 0.5 * x * (1 + peer.xp.tanh(0.7978845608 * (x + 0.044715 * x * x * x))),
        "sum": lambda: x.sum(),
        "sum_rows": lambda: x.sum(1),
        "sum_cols": lambda: x.sum(0),
        "argmax": lambda: x.argmax(),
        "matmul": lambda: x @ y,
        "matvec": lambda: x @ y,
        **peer.own_work(x),
    }
    return works[row]


def time_peer(peer: NumPy | PyTorch, row: str, like: Result) -> float:
    work = peer_work(peer, row, like["shape"])

    def sample() -> float:
        start = time.perf_counter()
        for _ in range(like["calls"]):
            work()
        peer.wait()
        return time.perf_counter() - start

    sample()
    spent = 0.0
    while spent < WARM_UP_SECONDS:
        spent += sample()
    return statistics.median(sample() for _ in range(SAMPLES)) / int(like["calls"])


def throughput(result: Result) -> float:
    return float((result["flops"] or result["bytes"]) / result["seconds"])


def rate(result: Result) -> str:
    return f"{throughput(result) / 1e12:.2f} TFLOP/s" if result["flops"] else f"{throughput(result) / 1e9:.1f} GB/s"


def micros(seconds: float) -> str:
    return f"{seconds * 1e6:.{2 if seconds < 1e-5 else 1 if seconds < 1e-3 else 0}f}"


def verdict(value: float, target: float) -> str:
    return f"{target}" if value >= target else f"{target}, **missed**"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wgx", default=Path(__file__).parent.parent / "build/bin/wgx", help="the tool")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--near", action="store_true", help="also time shapes near each row's")
    parser.add_argument("--only", help="just these rows, separated by commas")
    parser.add_argument("--chart", type=Path, help="draw the ratios in this .svg file")
    parser.add_argument("--turns", type=int, help="time each row this often on each side in turn, and take the medians")
    arguments = parser.parse_args()

    def bench(*options: str) -> Any:
        command = [arguments.wgx, "bench", "--json", "--device", arguments.device, *options]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    only = ["--only", f"scale,matmul,{arguments.only}"] if arguments.only else []  # The first two give the ceilings.
    ours = bench(*only, *["--near"] * arguments.near)
    results = {result["id"]: result for result in ours["results"]}
    on_cpu = ours["backend"] == "cpu"
    peer = NumPy() if on_cpu else PyTorch()
    targets = CPU_TARGETS if on_cpu else GPU_TARGETS | WIDE_TARGETS | (HALF_TARGETS if ours["has_matrix_units"] else {})
    targets = {row: target for row, target in targets.items() if row in results}
    without_target = () if ours["has_native_float64"] else WIDE_TARGETS

    theirs = {}
    for row in targets:
        if not arguments.turns:
            theirs[row] = time_peer(peer, row, results[row])
            continue
        turns = [
            (bench("--only", row)["results"][0]["seconds"], time_peer(peer, row, results[row]))
            for _ in range(arguments.turns)
        ]
        seconds, theirs[row] = map(statistics.median, zip(*turns, strict=True))
        results[row] = {**results[row], "seconds": seconds}
    bandwidth = results["scale"]["bytes"] / time_peer(peer, "copy", results["scale"])
    arithmetic = results["matmul"]["flops"] / theirs["matmul"]
    lines = [
        f"{ours['device']}{ours['runtime'] and ' on ' + ours['runtime']}, beside {peer.name}.",
        f"Ceilings: the peer's copy, {bandwidth / 1e9:.0f} GB/s, and its matmul, {arithmetic / 1e12:.2f} TFLOP/s.",
    ]
    if not on_cpu and "chain" in results:
        lines.append(f"PyTorch's own GELU kernel takes {micros(time_peer(peer, 'gelu', results['chain']))} µs.")
    lines += ["", "| row | wgx, µs | peer, µs | ratio | target | rate | of ceiling | MiB |", "| --- " * 8 + "|"]
    for row, target in targets.items():
        result = results[row]
        ratio = theirs[row] / result["seconds"]
        share = throughput(result) / (arithmetic if result["flops"] else bandwidth)
        cells = [f"`{row}`", micros(result["seconds"]), micros(theirs[row]), f"{ratio:.2f}"]
        cells.append("" if row in without_target else verdict(ratio, target))
        cells += [rate(result), "" if row in NO_CEILING else f"{share:.0%}"]
        cells.append(f"{result['peak_bytes'] / 2**20:.1f}")
        lines.append(f"| {' | '.join(cells)} |")
    ratios = {row: theirs[row] / results[row]["seconds"] for row in targets}
    if not on_cpu and not arguments.only:
        mean = statistics.geometric_mean(
            ratio for row, ratio in ratios.items() if row in GPU_TARGETS.keys() - {"chain"}
        )
        lines += [
            "",
            f"In `float32`, without `chain`, the geometric mean is {mean:.2f}. Target: {verdict(mean, MEAN_TARGET)}.",
        ]
    if arguments.chart:
        arguments.chart.write_text(chart.draw([[(f"{ours['device']}, beside {peer.name}", ratios)]]), encoding="utf-8")
    pairs = [(row, *pair) for row, pair in OWN_TARGETS.items() if row in results and pair[0] in results]
    if pairs:
        lines += ["", "| row | wgx, µs | beside | its time, µs | ratio | target |", "| --- " * 6 + "|"]
    for row, other, target in pairs:
        ratio = results[other]["seconds"] / results[row]["seconds"]
        cells = [f"`{row}`", micros(results[row]["seconds"]), f"`{other}`", micros(results[other]["seconds"])]
        lines.append(f"| {' | '.join(cells)} | {ratio:.2f} | {verdict(ratio, target)} |")
    if "filter" in results and "filter_serial" in results:
        fast, serial = (1 / results[row]["seconds"] for row in ("filter", "filter_serial"))
        lines += ["", "| row | wgx, fps | `filter_serial`, fps | target |", "| --- " * 4 + "|"]
        lines.append(f"| `filter` | {fast:.0f} | {serial:.0f} | {verdict(fast, FILTER_TARGET)} |")
    if arguments.near:
        lines += ["", "| near shape | shape | rate | of its row | target |", "| --- " * 5 + "|"]
        # A near shape stands beside its row as that was timed with it, not in the turns.
        together = {result["id"]: result for result in ours["results"]}
        for name, result in together.items():
            if "/" in name:
                share = throughput(result) / throughput(together[name.split("/")[0]])
                shape = " × ".join(map(str, result["shape"]))
                lines.append(f"| `{name}` | {shape} | {rate(result)} | {share:.2f} | {verdict(share, NEAR_TARGET)} |")
    print(*lines, sep="\n")
    return int(any("missed" in line for line in lines))


if __name__ == "__main__":
    sys.exit(main())
