"""Copies, which flatter a bundle when it is measured on what it has learned."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from fnd.features.measure import passages_of
from fnd.training.examples import Row

Key = tuple[str, str]

_WORD = re.compile(r"https?://\S+|(\w+)")
_ADDRESS = re.compile(r"(?:\w+://)?(?:www\.)?([^/#]*)([^#]*)", re.IGNORECASE)
_ROWS_SHOWN = 3


def keys_of(row: Row) -> list[Key]:
    """Rows that share a key belong on one side of a split."""
    keys = {"text": _text(row), "id": row.id, "url": _address(row.example.post.url), "group": row.group}
    return [(kind, value) for kind, value in keys.items() if value]


def _text(row: Row) -> str:
    """Without case, punctuation or links: a shortener gives each copy its own."""
    text = " ".join(passage.text for passage in passages_of(row.example.post)).casefold()
    words = " ".join(filter(None, _WORD.findall(text)))
    return words and hashlib.blake2b(words.encode(), digest_size=12).hexdigest()


def _address(url: str | None) -> str:
    """A site's front page is no article's own address."""
    found = _ADDRESS.match(url or "")
    return found[1].lower() + page if found and (page := found[2].rstrip("/")) else ""


def warnings(parts: Mapping[str, Sequence[Row]]) -> list[str]:
    """Duplicates and conflicting labels in each named part, and leaks between them."""
    indexes = {name: _index(rows) for name, rows in parts.items()}
    found = [warning for name, index in indexes.items() for warning in _within(name, index)]
    for first, second in combinations(indexes, 2):
        found += _across(first, indexes[first], second, indexes[second])
    return found


def _index(rows: Sequence[Row]) -> dict[Key, list[Row]]:
    index = defaultdict(list)
    for row in rows:
        for key in keys_of(row):
            index[key].append(row)
    return index


def _within(name: str, index: Mapping[Key, list[Row]]) -> Iterator[str]:
    pairs = [(row, rows[0]) for (kind, _), rows in index.items() if kind == "text" for row in rows[1:]]
    if pairs:
        yield _warning(f"duplicates among the {name} rows", pairs)
    if conflicts := _conflicts(pairs):
        yield _warning(f"conflicting labels on the same text among the {name} rows", conflicts)


def _across(
    first: str, earlier: Mapping[Key, list[Row]], second: str, later: Mapping[Key, list[Row]]
) -> Iterator[str]:
    leaks: dict[str, list[tuple[Row, Row]]] = defaultdict(list)
    for key, rows in later.items():
        if key in earlier:
            leaks[key[0]] += [(row, earlier[key][0]) for row in rows]
    for kind, pairs in leaks.items():
        yield _warning(f"leak: {second} rows with the same {kind} as a {first} row", pairs)
    if conflicts := _conflicts(leaks["text"]):
        yield _warning(f"conflicting labels on the same text in a {second} and a {first} row", conflicts)


def _conflicts(pairs: list[tuple[Row, Row]]) -> list[tuple[Row, Row]]:
    return [(row, other) for row, other in pairs if row.example.fake != other.example.fake]


def _warning(what: str, pairs: list[tuple[Row, Row]]) -> str:
    numbers = sorted((row.number, other.number) for row, other in pairs)[:_ROWS_SHOWN]
    shown = ", ".join(f"row {row} = row {other}" for row, other in numbers)
    return f"{what}: {len(pairs):,} ({shown}{', ...' if len(pairs) > _ROWS_SHOWN else ''})"
