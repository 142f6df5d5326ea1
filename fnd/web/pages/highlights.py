"""A post's text cut at the edges of its spans, which may overlap."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from fnd.posts.post import Post
from fnd.scoring.verdict import Evidence, Verdict

MOST_SPANS = 60
_MOST_ADDRESSES = 20


class Note(NamedTuple):
    """What a signal says of some spans. The page prints its number after each."""

    number: int
    signal: str
    text: str
    spans: list[Evidence]
    lowers: bool = False  # whether its signal lowers the risk


class Piece(NamedTuple):
    text: str
    notes: tuple[Note, ...] = ()
    ending: tuple[int, ...] = ()  # the numbers of the notes whose spans end here


def notes_of(verdict: Verdict | None) -> list[Note]:
    """The strongest signal's come first, and are those kept when there are too many."""
    signals = sorted(verdict.signals.items(), key=lambda item: -item[1].contribution) if verdict else []
    found = [(name, span) for name, signal in signals for span in signal.evidence if name != "propagation"]
    spans: dict[tuple[str, str], list[Evidence]] = defaultdict(list)
    for name, span in found[:MOST_SPANS]:
        spans[name, span.note].append(span)
    # In a weighted mean `language` can lower the risk, but never by what it quotes.
    lowering = {name for name, signal in signals if signal.contribution < 0} - {"language"}
    return [Note(number, *key, spans[key], key[0] in lowering) for number, key in enumerate(spans, 1)]


def marked_fields(post: Post, notes: Sequence[Note]) -> dict[str, list[Piece]]:
    """By the names that evidence uses. Empty fields are left out."""
    links = {f"links.{place}": link for place, link in enumerate(post.links)}
    fields = {"title": post.title, "text": post.text, "author": post.author, "url": post.url, **links}
    return {name: _pieces(name, text, notes) for name, text in fields.items() if text}


def shown_addresses(fields: Mapping[str, list[Piece]]) -> tuple[dict[str, list[Piece]], int]:
    """The first addresses and all that are marked, so that padding hides none; and how many are left out."""
    names = [name for name in fields if name == "url" or name.startswith("links.")]
    shown = {
        name: fields[name]
        for place, name in enumerate(names)
        if place < _MOST_ADDRESSES or any(piece.notes for piece in fields[name])
    }
    return shown, len(names) - len(shown)


def _pieces(field: str, text: str, notes: Sequence[Note]) -> list[Piece]:
    spans = [
        (max(0, span.start), min(len(text), span.end), note)
        for note in notes
        for span in note.spans
        if span.field == field
    ]
    spans = [span for span in spans if span[0] < span[1]]
    edges = sorted({0, len(text), *(edge for span in spans for edge in span[:2])})
    pieces = []
    for left, right in pairwise(edges):
        over = {note.number: note for start, end, note in spans if start <= left and right <= end}
        ending = sorted({note.number for _, end, note in spans if end == right})
        pieces.append(Piece(text[left:right], tuple(over.values()), tuple(ending)))
    return pieces
