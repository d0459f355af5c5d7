"""The README's chart of ratios, as SVG."""

import math
from xml.sax.saxutils import escape

LEFT, PER_DOUBLING, ROW, TOP, WIDTH = 200, 120, 17, 52, 640


def draw(title: str, ratios: dict[str, float]) -> str:
    """Bars start at 1, on a logarithmic scale, so that twice as slow is as long as twice as fast."""
    bottom = TOP + ROW * len(ratios)
    parts = [f'<rect width="{WIDTH}" height="{bottom + 10}" fill="white"/>']

    def label(x: float, y: float, text: str, anchor: str = "start") -> None:
        parts.append(f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>')

    def place(ratio: float) -> float:
        return LEFT + PER_DOUBLING * math.log2(ratio)

    label(10, 18, title)
    for tick in (1, 2, 4, 8):
        parts.append(f'<path d="M{place(tick):.0f} {TOP - 4}V{bottom}" stroke="#ccc"/>')
        label(place(tick), TOP - 9, f"{tick}×", "middle")
    for number, (row, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y, (start, end) = TOP + ROW * number, sorted([place(1), place(ratio)])
        colour = "#2a6fb0" if ratio >= 1 else "#c8772a"
        parts.append(
            f'<rect x="{start:.0f}" y="{y}" width="{max(end - start, 1):.0f}" height="{ROW - 4}" fill="{colour}"/>'
        )
        label(10, y + 11, row)
        label(end + 5, y + 11, f"{ratio:.2f}")
    font = 'font-family="sans-serif" font-size="12"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 10}" {font}>'
    return "\n".join([head, *parts, "</svg>\n"])
