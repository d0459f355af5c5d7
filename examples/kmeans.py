"""Reduces a photograph to a few colours by k-means. With `import numpy as np` it is plain NumPy, and gives the same.

python examples/kmeans.py photo.jpg poster.png
"""

import sys
from typing import Any

import numpy
from PIL import Image

import wgx as np


def kmeans(pixels: Any, colours: int = 8, rounds: int = 20) -> tuple[Any, Any]:
    """Integers keep every sum exact."""
    by_brightness = np.argsort(pixels.sum(axis=1), kind="stable")
    centres = pixels[by_brightness[(2 * np.arange(colours) + 1) * len(pixels) // (2 * colours)]]
    for _ in range(rounds):
        labels = ((pixels[:, None, :] - centres) ** 2).sum(axis=2).argmin(axis=1)
        members = labels[:, None] == np.arange(colours)
        counts = members.sum(axis=0)[:, None]
        totals = (members[:, :, None] * pixels[:, None, :]).sum(axis=0)
        moved = np.where(counts > 0, (totals + counts // 2) // np.maximum(counts, 1), centres)
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres, labels


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    picture = np.asarray(Image.open(sys.argv[1]).convert("RGB"))
    centres, labels = kmeans(picture.reshape(-1, 3).astype(np.int32))
    print(centres.tolist())
    Image.fromarray(numpy.asarray(centres[labels].astype(np.uint8).reshape(picture.shape))).save(sys.argv[2])
