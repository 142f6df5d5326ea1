"""Word vectors from a text file, such as GloVe's: on each line a word, then its numbers."""

from collections.abc import Container, Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fnd.errors import InputError
from fnd.models.words import Preprocessing
from fnd.training.fitting.preprocessing import training_words
from fnd.training.fitting.word_vectors import add_word_vectors
from fnd.training.workshop import Workshop

_COMMON_WORDS = 20_000


def fit_glove(shop: Workshop, preprocessing: Preprocessing, path: Path) -> str:
    """The bundle gets the training posts' words and the file's first ones, which are the commonest."""
    wanted = {word for words in training_words(shop, preprocessing) for word in words}
    vectors = read_vectors(path, wanted)
    if wanted.isdisjoint(vectors):
        raise InputError(f"{path} has a vector for no word of the training posts")
    weights = {"vectors": np.stack(list(vectors.values()))}
    return add_word_vectors(shop, "glove", preprocessing, list(vectors), weights)


def read_vectors(path: Path, wanted: Container[str]) -> dict[str, NDArray[np.float32]]:
    """Words are put in lower case, and the first spelling wins."""
    vectors: dict[str, NDArray[np.float32]] = {}
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
            for word, vector in _entries(lines, wanted):
                vectors.setdefault(word, vector)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read word vectors from {path}: {error}") from None
    return vectors


def _entries(lines: Iterable[str], wanted: Container[str]) -> Iterator[tuple[str, NDArray[np.float32]]]:
    size = 0
    for number, line in enumerate(lines, 1):
        word, _, rest = line.lower().partition(" ")
        if not line.strip() or (number > _COMMON_WORDS and word not in wanted):
            continue
        numbers = rest.split()
        if number == 1 and word.isdigit() and len(numbers) == 1:
            continue  # the header of word2vec's format: how many words, and their size
        size = size or len(numbers)
        if len(numbers) > size and _vector(numbers[:1]) is None:
            continue  # some of GloVe's words have spaces in them, which ours never do
        if (vector := _vector(numbers)) is None or len(vector) != size:
            raise ValueError(f"line {number} is not a word followed by {size or 'its'} numbers")
        yield word, vector


def _vector(numbers: list[str]) -> NDArray[np.float32] | None:
    try:
        vector = np.array(numbers, np.float32)
    except ValueError:
        return None
    return vector if numbers and np.isfinite(vector).all() else None
