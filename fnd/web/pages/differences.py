"""What an edit changed, word by word."""

import re
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from fnd.posts.post import Post

_WORD = re.compile(r"\S+\s*|\s+")
# Aligning is quadratic, so a longer change is shown as one removal and one addition.
_MOST_ALIGNED = 2000
_CONTEXT = 12
_LONGEST_RUN = 2000


class Run(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def changes(old: Post, new: Post) -> dict[str, list[Run]]:
    """By field, for those that differ."""
    before, after = _fields(old), _fields(new)
    return {name: differences(before[name], after[name]) for name in before if before[name] != after[name]}


def differences(old: str, new: str) -> list[Run]:
    before, after = _WORD.findall(old), _WORD.findall(new)
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    middle = _aligned(before[head : len(before) - tail], after[head : len(after) - tail])
    runs = [_same(before[:head]), *middle, _same(before[len(before) - tail :])]
    return [Run(kind, _cut(text)) for kind, text in runs if text]


def _fields(post: Post) -> dict[str, str]:
    return {
        "title": post.title,
        "text": post.text,
        "byline": post.author or "",
        "address": post.url or "",
        "links": " ".join(post.links),
    }


def _shared(before: list[str], after: list[str]) -> int:
    unlike = (place for place, (one, other) in enumerate(zip(before, after, strict=False)) if one != other)
    return next(unlike, min(len(before), len(after)))


def _aligned(before: list[str], after: list[str]) -> list[Run]:
    if max(len(before), len(after)) > _MOST_ALIGNED:
        return [Run("removed", "".join(before)), Run("added", "".join(after))]
    runs, old, new = [], 0, 0
    for kept in Indel.editops(before, after).as_matching_blocks():  # the last is empty, and at the end
        runs += [Run("removed", "".join(before[old : kept.a])), Run("added", "".join(after[new : kept.b]))]
        old, new = kept.a + kept.size, kept.b + kept.size
        runs.append(_same(before[kept.a : old]))
    return runs


def _same(words: list[str]) -> Run:
    if len(words) > 3 * _CONTEXT:
        words = [*words[:_CONTEXT], "… ", *words[-_CONTEXT:]]
    return Run("same", "".join(words))


def _cut(text: str) -> str:
    over = len(text) - _LONGEST_RUN
    return f"{text[:_LONGEST_RUN]}… ({over:,} more characters) " if over > 0 else text
