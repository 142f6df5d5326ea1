"""Word vectors from a text file, such as GloVe's: on each line a word, then its numbers."""

from collections.abc import Container, Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fnd.errors import InputError
from fnd.models.words import Preprocessing
from fnd.training.fitting.preprocessing import training_words
from fnd.training.fitting.word_vectors import add_word_vectors
from fnd.training.workshop import Workshop

Entry = tuple[str, NDArray[np.float32]]

_COMMON_WORDS = 20_000
_FORMAT = "Give a plain text file, not a zipped or binary one, with lines such as `the 0.418 -0.249 …`"


def fit_glove(shop: Workshop, preprocessing: Preprocessing, path: Path) -> str:
    """The bundle gets the training posts' words and the file's first ones, which are the commonest."""
    wanted = {word for words in training_words(shop, preprocessing) for word in words}
    vectors = read_vectors(path, wanted)
    if wanted.isdisjoint(vectors):
        raise InputError(f"{path} has a vector for no word of the training posts")
    weights = {"vectors": np.stack(list(vectors.values()))}
    return add_word_vectors(shop, "glove", preprocessing, list(vectors), weights)


def check_vectors(path: Path) -> None:
    """Reads the first vector alone, so that a wrong file is refused before any work."""
    with closing(_read(path, ())) as entries:
        if next(entries, None) is None:
            raise InputError(f"{path} holds no word vectors. {_FORMAT}")


def read_vectors(path: Path, wanted: Container[str]) -> dict[str, NDArray[np.float32]]:
    """Words are put in lower case, and the first spelling wins."""
    vectors: dict[str, NDArray[np.float32]] = {}
    for word, vector in _read(path, wanted):
        vectors.setdefault(word, vector)
    return vectors


def _read(path: Path, wanted: Container[str]) -> Generator[Entry]:
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
            yield from _entries(lines, wanted)
    except OSError as error:
        raise InputError(f"cannot read word vectors from {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"cannot read word vectors from {path}: {error}. {_FORMAT}") from None


def _entries(lines: Iterable[str], wanted: Container[str]) -> Iterator[Entry]:
    size = 0
    for number, line in enumerate(lines, 1):
        word, _, rest = line.lower().partition(" ")
        if not line.strip() or (number > _COMMON_WORDS and word not in wanted):
            continue
        numbers = rest.split()
        if number == 1 and word.isdigit() and len(numbers) == 1:
            continue  # the header of word2vec's format: how many words, and their size
        if size and len(numbers) > size and _vector(numbers[:1]) is None:
            continue  # some of GloVe's words have spaces in them, which ours never do
        if (vector := _vector(numbers)) is None:
            raise ValueError(f"line {number} is not a word followed by numbers")
        if len(vector) != (size := size or len(vector)):
            raise ValueError(f"line {number} has a vector of size {len(vector)}, after some of size {size}")
        if size < 2:
            raise ValueError(f"line {number} has one number, which is no vector")
        yield word, vector


def _vector(numbers: list[str]) -> NDArray[np.float32] | None:
    try:
        vector = np.array(numbers, np.float32)
    except ValueError:
        return None
    return vector if numbers and np.isfinite(vector).all() else None
