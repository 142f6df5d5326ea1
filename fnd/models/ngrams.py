"""Lexical n-grams: words, word pairs and letter groups, hashed so that a bundle holds no one's text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from fnd.features.analysis import MENTION
from fnd.features.measure import Passage

BUCKETS = 1 << 20

_TOKEN = re.compile(rf"{MENTION}|([^\W_]{{1,40}}(?:'[a-z]{{1,2}}\b)?|[^\w\s])", re.IGNORECASE)
_ZEROS = str.maketrans("123456789", "000000000")
_LETTER_GROUP_SIZES = (3, 4, 5)
_LETTER_GROUP_VALUE = 0.3
_SHORT_TEXT_DAMPING = 6


def locate_tokens(passages: Sequence[Passage]) -> Iterator[tuple[str, Passage, tuple[int, int]]]:
    for passage in passages:
        for match in _TOKEN.finditer(passage.text):
            if match[1]:
                yield _key(match[1]), passage, match.span()


@lru_cache(maxsize=1 << 16)
def _key(token: str) -> str:
    return token.lower() if token.isalpha() else token.lower().translate(_ZEROS)


class Sparse(NamedTuple):
    """A matrix in compressed rows, none of them empty."""

    values: NDArray[np.float32]
    columns: NDArray[np.int32]
    starts: NDArray[np.int64]

    def times(self, dense: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.add.reduceat(dense[self.columns] * self.values[:, None], self.starts[:-1]))


class Ngrams(NamedTuple):
    """Posts by buckets, as two factors. `terms` lists each post's words, then its pairs of words."""

    terms: list[list[str]]
    posts_by_terms: Sparse
    terms_by_buckets: Sparse


def ngrams_of(posts: Iterable[Sequence[Passage]]) -> Ngrams:
    terms = list(map(_terms_of, posts))
    columns = {term: column for column, term in enumerate(dict.fromkeys(chain.from_iterable(terms)))}
    counts = np.array(list(map(len, terms)))
    posts_by_terms = Sparse(
        np.repeat(1 / np.sqrt(counts + _SHORT_TEXT_DAMPING), counts).astype(np.float32),
        np.fromiter(map(columns.__getitem__, chain.from_iterable(terms)), np.int32),
        np.append(0, counts.cumsum()),
    )
    buckets = [(crc32(term.encode()),) if " " in term else _word_hashes(term) for term in columns]
    starts = np.cumsum([0, *map(len, buckets)])
    values = np.full(starts[-1], _LETTER_GROUP_VALUE, np.float32)
    values[starts[:-1]] = 1
    hashes = np.fromiter(chain.from_iterable(buckets), np.int64)
    return Ngrams(terms, posts_by_terms, Sparse(values, (hashes % BUCKETS).astype(np.int32), starts))


def _terms_of(passages: Sequence[Passage]) -> list[str]:
    """Each term once: saying a thing twice adds nothing."""
    tokens = list(
        map(_key, filter(None, chain.from_iterable(_TOKEN.findall(each.text) for each in passages)))
    )
    return list(dict.fromkeys(chain(tokens, map(" ".join, pairwise(["", *tokens, ""])))))


@lru_cache(maxsize=1 << 16)
def _word_hashes(word: str) -> tuple[int, ...]:
    """The word's own hash, then those of its letter groups."""
    edged = f"<{word}>"
    groups = [edged[i : i + size] for size in _LETTER_GROUP_SIZES for i in range(len(edged) - size + 1)]
    return crc32(word.encode()), *map(crc32, map(str.encode, groups), repeat(1))
