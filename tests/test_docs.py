"""The manual's examples compile and run, and its links lead somewhere."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
import safetensors.numpy
from PIL import Image

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# What a page's C++ takes for granted.
GIVEN = {
    "files": "auto y = wgx::ones(2);",
    "formulas": "auto x = wgx::ones({2, 2}), w = x;",
    "networks": """auto x = wgx::ones({1, 2, 8, 8}), w = wgx::ones({3, 2, 3, 3}), b = wgx::ones(3), skip = wgx::ones(4);
        auto scores = wgx::ones({2, 4}), is_padding = wgx::arange(4) > 2;
        auto tokens = scores, gain = skip, shift = skip;""",
    "routines": """auto lengths = wgx::arange(4), token_ids = lengths, x = wgx::normal(100);
        auto table = wgx::ones({4, 3}), updates = table;""",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def run(tmp_path):
    """Runs a command in a folder with the files that the examples name."""
    random = numpy.random.default_rng(0)
    for name in "samples", "x":
        numpy.save(tmp_path / name, random.random((5, 3), "f4"))
    numpy.save(tmp_path / "board", random.integers(0, 2, (64, 64), "u4"))
    numpy.savez(tmp_path / "data", a=numpy.ones(2))
    safetensors.numpy.save_file({"fc.weight": numpy.ones(2, "f4")}, tmp_path / "model.safetensors")
    Image.fromarray(random.integers(0, 256, (16, 16, 3), "u1")).save(tmp_path / "photo.jpg")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(ROOT / "build/bin"), os.environ["PATH"], str(ROOT / "build/deps/ffmpeg/bin")])
    changes = {"PATH": path, "PYTHONPATH": str(ROOT / "build/python"), "WGX_DEVICE": "gpu", "WGX_CACHE_DIR": "cache"}

    def run_there(*command):
        result = subprocess.run(
            command, cwd=tmp_path, env={**os.environ, **changes}, input="", capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run_there


def test_cpp(run, tmp_path):
    source = "#include <cmath>\n#include <iostream>\n#include <wgx/wgx.hpp>\nint main() {\n"
    for page in PAGES:
        # Each block sees those before it on its page.
        parts = [GIVEN.get(page.stem, ""), *(re.sub("#include.*", "", block) for block in blocks(page, "cpp"))]
        source += "".join("{\n" + part for part in parts) + "}" * len(parts)
    (tmp_path / "main.cpp").write_text(source + "}\n")
    library = ROOT / "build/lib"
    run(
        "c++",
        "-std=c++20",
        f"-I{ROOT}/include",
        "main.cpp",
        f"-L{library}",
        f"-Wl,-rpath,{library}",
        "-lwgx",
        "-o",
        "main",
    )
    run("./main")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.stem)
def test_python(run, page):
    text = "\n".join(blocks(page, "python"))
    printed = run(*(["wgx", "eval", text, "x=x.npy"] if page.stem == "formulas" else [sys.executable, "-c", text]))
    if page.stem == "kernels":
        assert printed == "".join(blocks(page, "text"))


def test_shell_and_wgsl(run, tmp_path):
    short, whole = blocks(ROOT / "docs/video.md", "wgsl")
    (tmp_path / "warm.wgsl").write_text(short)
    (tmp_path / "whole.wgsl").write_text(whole)
    run("wgx", "filter", "whole.wgsl", "-i", "photo.jpg", "-o", "whole.png")
    run("ffmpeg", "-f", "lavfi", "-i", "testsrc2=s=64x48:d=0.2", "in.mp4")
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [line for line in lines if line.startswith(("wgx ", "ffmpeg "))]
    assert len(commands) > 5
    for command in commands:
        run("bash", "-o", "pipefail", "-c", f"rm -f out.mp4; {command}")


def test_the_chart_shows_the_tables():
    chart = runpy.run_path(ROOT / "bench/chart.py")
    assert chart["PICTURE"].read_text() == chart["published"]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
