"""Hashed marks of a post: its words, letter groups, shape, body and source. Each group has a fixed length."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import ClassVar
from urllib.parse import urlsplit

import numpy as np
from msgspec import Struct
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher

from fnd.features.analysis import Analysis
from fnd.models.parts import Hardware, Matrix, Rows, Weights, side_by_side
from fnd.posts.post import Post

BUCKETS = 1 << 22

_TOKEN = re.compile(r"\w+|[^\w ]")
_DIGITS = re.compile(r"\d+")
_PATH_WORD = re.compile(r"[a-z]+|\d+")
_OPENING_CHARACTERS = 600
_BODY_CHARACTERS = 2000
_PATH_CHARACTERS = 300


def _terms(text: str) -> list[str]:
    tokens = ["^", *_TOKEN.findall(text.lower()), "$"]
    return [*tokens, *map(" ".join, pairwise(tokens))]


def _runs(items: Sequence[str], sizes: Sequence[int]) -> Iterator[Sequence[str]]:
    return (items[start : start + size] for size in sizes for start in range(len(items) - size + 1))


def _lead(analysis: Analysis) -> str:
    """The title, or else the text. Unlike `headline_of` it takes a blank title, as bundles have learnt."""
    return analysis.passages[0].text


def _words(post: Post, analysis: Analysis) -> list[str]:
    return _terms(_lead(analysis))


def _letters(post: Post, analysis: Analysis) -> list[str]:
    return list(map(str, _runs(_lead(analysis)[:_OPENING_CHARACTERS], (2, 3, 4, 5))))


def _shape(post: Post, analysis: Analysis) -> list[str]:
    """Of the text as written: normalising evens out the quotes and spaces that tell outlets apart."""
    return _shapes(getattr(post, analysis.passages[0].field)[:_OPENING_CHARACTERS])


def _body_shape(post: Post, analysis: Analysis) -> list[str]:
    return _shapes(post.text[:_BODY_CHARACTERS]) if post.title and post.text else []


def _shapes(written: str) -> list[str]:
    shapes = ["^", *map(_word_shape, _TOKEN.findall(written)), "$"]
    return [*map(" ".join, _runs(shapes, (1, 2, 3))), f"length {len(shapes) // 3}"]


def _word_shape(word: str) -> str:
    if word.isalpha():
        return "a" if word.islower() else "A" if word.isupper() else "Aa" if word.istitle() else "aA"
    return "0" if word.isdigit() else "a0" if len(word) > 1 else word


def _body(post: Post, analysis: Analysis) -> list[str]:
    return [term for passage in analysis.passages[1:] for term in _terms(passage.text)]


def _address(post: Post) -> tuple[str, str]:
    """Host and path as written. `read_address` decodes and resolves them, which would give other marks."""
    with suppress(ValueError):
        parts = urlsplit(url if "//" in (url := post.url or "") else f"//{url}")
        return (parts.hostname or "").removeprefix("www."), parts.path[:_PATH_CHARACTERS]
    return "", ""


def _source(post: Post, analysis: Analysis) -> list[str]:
    named = {"site": _address(post)[0], "byline": post.author}
    return [f"{kind} {name.lower()}" for kind, name in named.items() if name]


def _path(post: Post, analysis: Analysis) -> list[str]:
    words = _PATH_WORD.findall(_address(post)[1].lower())
    return [f"{len(word)} digits" if _DIGITS.match(word) else word for word in words]


def _layout(post: Post, analysis: Analysis) -> list[str]:
    """An article's size, its paragraphs, and how much of its title the body repeats."""
    if not post.title or not (post.text or post.url):
        return []
    title, body = set(post.title.lower().split()), post.text[:_BODY_CHARACTERS]
    lines = body.count("\n")
    return [
        f"size {len(post.text).bit_length()}",
        f"lines {lines.bit_length()}",
        f"repeated {5 * len(title.intersection(body.lower().split())) // (len(title) + 1)}",
        f"{_address(post)[0]} {'with' if body else 'without'} body",
    ]


GROUPS: dict[str, Callable[[Post, Analysis], list[str]]] = {
    "words": _words,
    "letters": _letters,
    "shape": _shape,
    "body": _body,
    "body_shape": _body_shape,
    "layout": _layout,
    "source": _source,
    "path": _path,
}


def hashed(rows: Rows, group: str) -> Matrix:
    """Posts by buckets: 1 where a post has the mark."""
    if not rows.posts:
        return sparse.csr_matrix((0, BUCKETS), dtype=np.float32)
    hasher = FeatureHasher(BUCKETS, input_type="string", dtype=np.float32, alternate_sign=False)
    return hasher.transform(map(GROUPS[group], *rows, strict=True)).sign()


class Marks:
    text_cost: ClassVar[int] = 1

    class Options(Struct):
        lengths: dict[str, float]

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._lengths = options.lengths
        self._picks = {
            group: _pick(weights[f"{group}.buckets"], weights[f"{group}.scales"]) for group in options.lengths
        }

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        return side_by_side([self._group(rows, group) for group in self._lengths])

    def _group(self, rows: Rows, group: str) -> Matrix:
        marks = hashed(rows, group) @ self._picks[group]
        norms = np.sqrt(np.asarray(marks.power(2).sum(axis=1))).clip(1e-9)
        return marks.multiply(self._lengths[group] / norms).tocsr()


def _pick(buckets: Matrix, scales: Matrix) -> Matrix:
    """From all buckets to those that training kept."""
    places = buckets, np.arange(len(buckets))
    return sparse.csr_matrix((scales.astype(np.float32), places), (BUCKETS, len(buckets)))
