"""Striking a post's words and ids out of what a moderator wrote about it."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from fnd.posts.post import Post

STRUCK = "[erased]"

_RUN = 4  # fewer words in a row than this are common to many texts
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces count by the character
_WORD = re.compile(rf"[{_UNSPACED}]|[@#]?[^\W{_UNSPACED}]+")
_QUOTED = re.compile(r"""["“”„«»][^"“”„«»]*["“”«»]|(?<!\w)['‘][^'‘’]*['’](?!\w)""")

_Words = tuple[str, ...]


def strike(text: str, posts: Iterable[Post], common: Iterable[Post] = ()) -> str:
    """Takes out their ids, bylines and addresses, and their words: in a run, in quotation marks, or rare.

    What a post of `common` says too is left.
    """
    tokens = list(_WORD.finditer(text))
    words = tuple(token[0].casefold() for token in tokens)
    places: dict[_Words, list[int]] = {}
    for length in range(1, _RUN + 1):
        for start, run in enumerate(_runs(words, length)):
            places.setdefault(run, []).append(start)
    quoted = _quoted(text)
    hit = _traces(places, quoted, posts) - _traces(places, quoted, common)
    pieces, done = [], 0
    for struck, group in groupby(range(len(tokens)), hit.__contains__):
        if struck:
            indexes = list(group)
            pieces += [text[done : tokens[indexes[0]].start()], STRUCK]
            done = tokens[indexes[-1]].end()
    return "".join([*pieces, text[done:]])


def _traces(places: dict[_Words, list[int]], quoted: set[_Words], posts: Iterable[Post]) -> set[int]:
    """The indexes of the words that give these posts away."""
    found: set[_Words] = set()
    for post in posts:
        for name in (post.id, post.author_id, post.author, post.url, post.permalink, *post.links):
            parts = _words(name or "")
            found.update(_runs(parts, min(len(parts), _RUN)), [("@" + "".join(parts[:1]),)])
        for said in (_words(post.title), _words(post.text)):
            found.update(run for run in _runs(said, min(len(said), _RUN)) if run in places)
            found.update((word,) for word in said if (word,) in places and _is_rare(word))
            for length in {len(run) for run in quoted}:
                found.update(quoted.intersection(_runs(said, length)))
    return {start + step for run in found for start in places.get(run, ()) for step in range(len(run))}


def _quoted(text: str) -> set[_Words]:
    """Quotations too short to be a run."""
    return {run for match in _QUOTED.finditer(text) if 0 < len(run := _words(match[0])) < _RUN}


def _words(text: str) -> _Words:
    return tuple(word.casefold() for word in _WORD.findall(text))


def _runs(words: _Words, length: int) -> Iterator[_Words]:
    return zip(*(words[start:] for start in range(length)), strict=False)


def _is_rare(word: str) -> bool:
    """A handle, a code or a long number, or longer than most words."""
    return word.startswith("@") or len(word) >= 15 or (len(word) >= 6 and not word.isalpha())
