"""Finding the stored wordings that share words with a post, without reading them all."""

import math
from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence

import msgspec
import numpy as np
from sqlalchemy import Column, Connection, func, select

from fnd.review.grouping.wordings import Said, Stored, Wording
from fnd.store.statements import among, insert_all
from fnd.store.tables.cases import case_wordings, cases

LEAST_OVERLAP = 0.2
_REMEMBERED = 250_000
_NEWEST_A_TERM = 500
_SHORTLIST = 48
_SAME_CLAIM = 8
_FEWEST_WORDINGS = 1000


class WordingIndex:
    """Hashed terms of the newest wordings, in one process's memory. Not safe for threads.

    Wordings are only added under the grouping lock, so their keys become visible in order.
    """

    def __init__(self) -> None:
        self.newest = 0
        self._clear()

    def _clear(self) -> None:
        self._keys, self._sizes = array("q"), array("f")
        self._postings: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))

    def catch_up(self, connection: Connection) -> None:
        if not self._keys or len(self._keys) > 1.5 * _REMEMBERED:
            self._clear()
            self.newest = (connection.scalar(select(func.max(case_wordings.c.key))) or 0) - _REMEMBERED
        query = select(*case_wordings.c["key", "terms"]).where(case_wordings.c.key > self.newest)
        for key, packed in connection.execute(query.order_by(case_wordings.c.key)).all():
            row, terms = len(self._keys), np.frombuffer(packed, "<u4").tolist()
            for term in terms:
                self._postings[term].append(row)
            self._keys.append(key)
            self._sizes.append(len(terms))
            self.newest = key

    def near(self, wording: Wording, after: int = 0) -> list[int]:
        """The keys, above `after`, of those with the same claims or with many of its rarer words."""
        rows = self._overlapping(wording.terms)
        if (term := wording.claims_term) is not None and term in self._postings:
            rows += self._postings[term][-_SAME_CLAIM:]
        return [self._keys[row] for row in rows if self._keys[row] > after]

    def _overlapping(self, terms: Collection[int]) -> list[int]:
        known = [self._postings[term] for term in terms if term in self._postings]
        if len(known) < 2:
            return []
        total = max(len(self._keys), _FEWEST_WORDINGS)
        rarities = [math.log(1 + total / len(each)) for each in known]
        newest = [each[-_NEWEST_A_TERM:] for each in known]
        rows, places, counts = np.unique(
            np.frombuffer(b"".join(newest), np.int32), return_inverse=True, return_counts=True
        )
        weights = np.bincount(places, np.repeat(rarities, list(map(len, newest))))
        sizes = np.frombuffer(self._sizes, np.float32)[rows] + len(terms)
        enough = np.flatnonzero((counts >= 2) & (2 * counts >= LEAST_OVERLAP * sizes))[::-1]
        best = enough[np.argsort(-weights[enough] / sizes[enough], kind="stable")[:_SHORTLIST]]
        return list(rows[best].tolist())


def read_wordings(
    connection: Connection, encoder: str, by: Column[int], keys: Collection[int]
) -> list[Stored]:
    """Oldest first. Those of another encoder come without their vectors."""
    if not keys:
        return []
    case_size = select(cases.c.size).where(cases.c.key == case_wordings.c.case_key).scalar_subquery()
    query = select(case_size, *case_wordings.c["key", "case_key", "encoder", "vector", "body"])
    rows = connection.execute(query.where(among(connection, by, keys))).all()
    found = []
    for size, key, case_key, theirs, packed, body in rows:
        usable = packed and theirs == encoder
        vector = np.frombuffer(packed, "<f2").astype(np.float32) if usable else None
        found.append(Stored(key, case_key, size, Wording(msgspec.json.decode(body, type=Said), vector)))
    return sorted(found, key=lambda each: each.key)


def store_wordings(connection: Connection, encoder: str, new: Sequence[tuple[int, int, Wording]]) -> None:
    """Each comes with its case's key and its post's. The caller holds the grouping lock."""
    rows = [
        {
            "case_key": case_key,
            "post_key": post_key,
            "encoder": encoder,
            "vector": b"" if each.vector is None else each.vector.astype("<f2").tobytes(),
            "terms": np.array([*each.terms, *filter(None, [each.claims_term])], "<u4").tobytes(),
            "body": msgspec.json.encode(each.said).decode(),
        }
        for case_key, post_key, each in new
    ]
    insert_all(connection, case_wordings, rows)
