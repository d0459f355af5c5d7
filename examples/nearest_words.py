"""Checks the result of nearest_words.sh against NumPy in float64, and shows some of the pairs.

python nearest_words.py model.safetensors nearest.npy [vocab.txt]
"""

import sys
from pathlib import Path

import numpy
from safetensors import safe_open

# Two candidates that are closer than this are a tie in float32.
TIE = 1e-6


def main(model: str, result: str, vocabulary: str = "") -> int:
    with safe_open(model, "numpy") as file:
        table = file.get_tensor("embeddings.word_embeddings.weight").astype("float64")
    words = (table / numpy.linalg.norm(table, axis=1, keepdims=True))[:8192]
    similarity = words @ words.T
    numpy.fill_diagonal(similarity, -numpy.inf)

    nearest = numpy.load(result)
    same = int((nearest == similarity.argmax(axis=1)).sum())
    shortfall = similarity.max(axis=1) - similarity[numpy.arange(len(words)), nearest]
    wrong = int((shortfall > TIE).sum())
    print(f"Of {len(words)} words, {same} are as in NumPy, {len(words) - same - wrong} are ties, {wrong} are wrong.")
    if vocabulary:
        names = Path(vocabulary).read_text(encoding="utf-8").split("\n")
        for word in range(2200, len(words), 600):
            print(f"  {names[word]}: {names[nearest[word]]}")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else __doc__)
