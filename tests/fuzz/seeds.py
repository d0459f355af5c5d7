"""Writes a few good inputs for each fuzzer to start from, into FOLDER/TARGET/."""

import io
import json
import re
import sys
from pathlib import Path

import numpy
import safetensors.numpy

ROOT = Path(__file__).parent.parent.parent
ARRAYS = {"a": numpy.arange(6, dtype="f4").reshape(2, 3).T, "b": numpy.array(True), "c": numpy.zeros((0, 2), ">i8")}


def saved(save, *arguments, **named):
    file = io.BytesIO()
    save(file, *arguments, **named)
    return file.getvalue()


def formulas():
    values = {"shape": "(4, 6)", "mask": "x > 3", "indices": "[1, 0]", "weight": "ones((2, 3, 2))", "tensors": "[x, x]"}
    values |= {"dtype": "int32", "index": "(0, slice(1, 2))", "x": "x", "a": "x", "table": "x[0]", "axis": "-1"}
    for name, parameters in re.findall(r"^  (\w+)\((.*?)\)  ", (ROOT / "docs/functions.md").read_text(), re.MULTILINE):
        yield f"{name}({', '.join(p if '=' in p else values.get(p, 'k') for p in parameters.split(', '))})"
    yield "a, b = x[..., ::-2].T, -2.5e3 ** 0x10\nx[x > 1, ] //= 2; x[[0, 1], :, [[2]]] = 1 < k <= 3\nx.reshape(-1), a"


def shaders():
    for path in (ROOT / "src/video").rglob("*.wgsl"):
        yield path.read_text()
    declaration = "@group(0) @binding(0) var<storage, read_write> data: array<f32>;\n"
    for path in [*(ROOT / "tests").rglob("*_test.cpp"), *(ROOT / "examples").glob("*.cpp")]:
        for text in re.findall(r'R"\((.*?)\)"', path.read_text(), re.DOTALL):
            yield text if "@compute" in text else f"{declaration}{text} @compute @workgroup_size(8) fn main() {{}}"
            yield f"{declaration}@compute @workgroup_size(8) fn main() {{ let i = 0u; {text} }}"
    for size in re.findall(r'{"(.*)", \d+}', (ROOT / "tests/shader/meaning_test.cpp").read_text()):
        yield f"struct Pair {{ a: i32, b: vec2i }} @compute @workgroup_size({size}) fn main() {{}}"


SEEDS = {
    "npy": [saved(numpy.lib.format.write_array, x, (v, 0)) for x in ARRAYS.values() for v in (1, 2, 3)],
    "npz": [saved(save, **ARRAYS) for save in (numpy.savez, numpy.savez_compressed)],
    "safetensors": [
        *(safetensors.numpy.save({"a": numpy.ones((2, 2), kind), "b": ARRAYS["b"]}, {"k": "v"}) for kind in "efqB"),
        json.dumps({"metadata": {"total_size": 4}, "weight_map": {"a": "one.safetensors"}}),
    ],
    "formula": formulas(),
    "wgsl": shaders(),
    "y4m": [
        f"YUV4MPEG2 W2 H2 F30:1 Ip C{c} XCOLORRANGE=FULL\n" + "FRAME\n123456" * 2 for c in ("420jpeg", "444p10", "mono")
    ],
    "tuning": [json.dumps({"format": "wgx tuning", "version": 1, "devices": {"device": {"map.quads:00": 4}}})],
}

for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1]) / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
