"""A folder includes only those that docs/architecture.md lists above it."""

import ast
import graphlib
import re

LAYERS = """platform core ir backend schedule cpu gpu/runtime gpu/codegen gpu/kernels device tensor composed transform
registry io formula shader named video""".split()
# The libraries that are not the operating system's.
LIBRARIES = (
    r"(fmt|hwy|nlohmann|CLI|nanobind|wgx|vulkan|Eigen|emscripten)/.*"
    r"|(png|jpeglib|jerror|zip|utf8|emmintrin|w(eb)?gpu)\.h"
)


def sources(folder):
    return [path for pattern in ("*.[ch]pp", "*.def") for path in folder.rglob(pattern)]


def includes(folder, brackets='["<]'):
    for path in sources(folder):
        for name in re.findall(rf'^#include {brackets}(.+)[">]', path.read_text(), re.MULTILINE):
            yield path, name


def layer_of(name):
    return next((layer for layer in LAYERS if name.startswith(f"{layer}/")), None)


def test_layers_depend_only_upward(root):
    assert {layer_of(path.relative_to(root / "src").as_posix()) for path in sources(root / "src")} == set(LAYERS)
    documented = re.findall(r"^\| `src/([a-z/]*[a-z])` \|", (root / "docs/architecture.md").read_text(), re.MULTILINE)
    assert documented == LAYERS
    for place, layer in enumerate(LAYERS):
        for path, name in includes(root / "src" / layer):
            assert layer_of(name) not in LAYERS[place + 1 :], f"{path} includes {name}"


def test_webgpu_is_reached_only_through_the_table(root):
    for path, name in includes(root / "src"):
        home = {"webgpu.h": "api.hpp", "wgpu.h": "wgpu.cpp"}.get(name)
        assert home is None or path == root / "src/gpu/runtime" / home, f"{path} includes {name}"
    for path in sources(root / "src"):
        assert not re.search(r"\bwgpu[A-Z]\w+\(", path.read_text()), path


def test_only_the_platform_includes_the_operating_system(root):
    for folder in ["src", "include", "cli", "python", "bench", "examples"]:
        for path, name in includes(root / folder, "<"):
            is_portable = (name.isidentifier() and name != "csignal") or re.fullmatch(LIBRARIES, name)
            assert is_portable or root / "src/platform" in path.parents, f"{path} includes {name}"


def test_nothing_rules_out_msvc_or_a_windows_path(root):
    """./dev port is too slow for each change, and cannot run MSVC at all."""
    for folder in ["src", "include", "cli", "python", "bench"]:
        for path in sources(root / folder):
            if root / "src/platform" in path.parents or path.name in ("api.hpp", "blas.cpp"):
                continue
            found = re.search(
                r"__u?int128|__attribute__|__builtin_|\[\[gnu::|std::from_chars\(\w+\.begin", path.read_text()
            )
            assert found is None, f"{path} has {found[0]}"
            assert folder != "src" or not re.search(r"path\w*\.string\(\)", path.read_text()), f"{path} needs to_text()"
    assert max(path.stat().st_size for path in (root / "src").rglob("*.wgsl")) < 16_000  # MSVC's longest literal.


def test_users_see_only_the_public_headers(root):
    for folder in ["cli", "python", "bench", "examples"]:
        for path, name in includes(root / folder):
            assert layer_of(name) is None or (folder, layer_of(name)) == ("cli", "platform"), f"{path} includes {name}"
    for path, name in includes(root / "include"):
        assert name.startswith("wgx/") or name.isidentifier(), f"{path} includes {name}"


def test_python_modules_import_each_other_in_one_direction(root):
    """Imports for the type checker, and those inside functions, count too."""
    imports = {}
    for path in (root / "build/python/wgx").glob("*.py"):
        statements = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        imports[path.stem] = {node.module or name.name for node in statements if node.level for name in node.names}
    assert "_tensor" in imports["_functions"]
    graphlib.TopologicalSorter(imports).prepare()


def test_each_using_declaration_and_constant_is_used(root):
    """clang-tidy looks for these only in the first file of a folder."""
    for folder in "src", "cli", "bench", "python/native", "tests":
        for path in (root / folder).rglob("*.cpp"):
            text = path.read_text()
            for name in re.findall(r"^(?:using [\w:]+::|constexpr [^=({\n]* )(\w+)(?:;| =|\{)", text, re.MULTILINE):
                assert len(re.findall(rf"\b{name}\b", text)) > 1, f"{path} does not use {name}"
