"""A folder includes only those that docs/architecture.md lists above it."""

import re

LAYERS = "core expr backend graph wgsl webgpu gpu cpu tensor io formula kernel ops video".split()
FORBIDDEN = {"cpu": {"wgsl", "webgpu", "gpu"}}


def includes(folder):
    for path in folder.rglob("*.[ch]pp"):
        for name in re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.MULTILINE):
            yield path, name


def test_layers_depend_only_upward(root):
    assert sorted(path.name for path in (root / "src").iterdir()) == sorted(LAYERS)
    assert re.findall(r"^\| `src/(\w+)`", (root / "docs/architecture.md").read_text(), re.MULTILINE) == LAYERS
    for place, layer in enumerate(LAYERS):
        banned = set(LAYERS[place + 1 :]) | FORBIDDEN.get(layer, set())
        for path, name in includes(root / "src" / layer):
            assert name.split("/")[0] not in banned, f"{path} includes {name}"
            assert layer == "webgpu" or name not in ("webgpu.h", "wgpu.h"), f"{path} includes {name}"


def test_users_see_only_the_public_headers(root):
    for folder in ["cli", "python", "bench", "examples"]:
        for path, name in includes(root / folder):
            assert name.split("/")[0] not in LAYERS, f"{path} includes {name}"
    for path, name in includes(root / "include"):
        assert name.startswith("wgx/") or name.isidentifier(), f"{path} includes {name}"
