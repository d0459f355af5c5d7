"""Charts of ratios, as SVG. As a script, it draws the README's from the GPU's tables in docs/performance.md."""

import math
from pathlib import Path
from xml.sax.saxutils import escape

DOCS = Path(__file__).parent.parent / "docs"
PICTURE = DOCS / "pictures/ratios.svg"
# In pixels. A panel's bars start at ONE.
WIDTH, ONE, PER_DOUBLING, ROW, HEAD = 440, 255, 40, 16, 50

Panel = tuple[str, dict[str, float]]


def column(page: str, heading: str, name: str) -> dict[str, float]:
    """Of the first table after that heading that has it, by row."""
    lines = page.partition(f"# {heading}\n")[2].splitlines()
    top = next(i for i, line in enumerate(lines) if f"| {name} |" in line)
    head, _, *rows = (line.strip("| ").split(" | ") for line in lines[top : lines.index("", top)])
    return {row[0].strip("`"): float(row[head.index(name)]) for row in rows}


def label(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(text)}</text>'


def draw_panel(left: int, top: int, title: str, ratios: dict[str, float]) -> list[str]:
    """The scale is logarithmic, so that twice as slow is as long as twice as fast."""

    def place(ratio: float) -> float:
        return left + ONE + PER_DOUBLING * math.log2(ratio)

    parts = [label(left + 10, top + 22, title, ' font-weight="bold"')]
    for tick, name in {0.25: "¼", 0.5: "½", 1: "1", 2: "2", 4: "4", 8: "8"}.items():
        parts.append(f'<path d="M{place(tick):.0f} {top + HEAD - 4}v{ROW * len(ratios)}" stroke="#ddd"/>')
        parts.append(label(place(tick), top + HEAD - 9, f"{name}×", ' text-anchor="middle"'))
    for number, (row, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y, (start, end) = top + HEAD + ROW * number, sorted([place(1), place(ratio)])
        size = f'width="{max(end - start, 1):.0f}" height="{ROW - 4}"'
        parts.append(f'<rect x="{start:.0f}" y="{y}" {size} fill="{"#2a6fb0" if ratio >= 1 else "#c8772a"}"/>')
        parts += [label(left + 10, y + 10, row), label(end + 5, y + 10, f"{ratio:.2f}")]
    return parts


def draw(columns: list[list[Panel]]) -> str:
    parts, height = [], 0
    for number, panels in enumerate(columns):
        top = 0
        for title, ratios in panels:
            parts += draw_panel(number * WIDTH, top, title, ratios)
            top += HEAD + ROW * len(ratios)
        height = max(height, top + 10)
    size = f'width="{WIDTH * len(columns)}" height="{height}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def published() -> str:
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    columns = [
        [("Kernels and networks, beside PyTorch (f64: CuPy)", column(page, "GPU", "ratio"))],
        [
            (
                "Compiled programs, beside the faster of JAX and CuPy",
                column(page, "Whole programs", "compiled of the fastest peer"),
            ),
            ("float16 on Dawn, beside PyTorch", column(page, "On Dawn", "ratio")),
            ("FFT and linear algebra, beside CuPy", column(page, "FFT and linear algebra", "ratio")),
        ],
    ]
    return draw(columns)


if __name__ == "__main__":
    PICTURE.write_text(published(), encoding="utf-8")
