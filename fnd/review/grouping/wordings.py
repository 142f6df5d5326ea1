"""A post's words, as they are compared with other posts'."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np
from msgspec import Struct

from fnd.encoders.encoder import Vectors
from fnd.evidence.matching.matcher import ClaimMatch
from fnd.evidence.matching.words import stems
from fnd.features.analysis import Analysis
from fnd.posts.normalise import Normalised

# Longer posts say many things, so they are grouped only as exact copies or by a fact-checked claim.
_LONGEST = 700
_FIRM_MATCH = 0.5
_MOST_OF_A_POST = 0.5
_TAGS = re.compile(r"(?:[#@]\w+ ?){2,}|[#@]\w+\W*$", re.MULTILINE)


class Said(Struct, frozen=True, omit_defaults=True):
    """`text` is normalised, with its links at `links`. `claims` are the fact-checked ones that it asserts."""

    text: str = ""
    links: tuple[int, ...] = ()
    claims: tuple[str, ...] = ()

    @property
    def normalised(self) -> Normalised:
        return Normalised(self.text, [], list(self.links))


class Wording:
    """`vector` is the classifier's own, which costs nothing more but is too rough to settle anything."""

    def __init__(self, said: Said, vector: Vectors | None) -> None:
        self.said, self.vector = said, vector

    @cached_property
    def terms(self) -> frozenset[int]:
        return frozenset(crc32(each.encode()) for each in stems(_TAGS.sub(" ", self.said.text)))

    @property
    def claims_term(self) -> int | None:
        return crc32("\0".join(["", *self.said.claims]).encode()) if self.said.claims else None

    def overlap(self, other: Wording) -> float:
        return 2 * len(self.terms & other.terms) / max(1, len(self.terms) + len(other.terms))

    def cosine(self, other: Wording) -> float:
        if self.vector is None or other.vector is None:
            return 0.0
        return min(1.0, max(0.0, float(np.dot(self.vector, other.vector))))


class Stored(NamedTuple):
    key: int
    case_key: int
    case_size: int
    wording: Wording


def wording_of(analysis: Analysis, vector: Vectors | None, matches: Sequence[ClaimMatch]) -> Wording:
    asserted = [
        each
        for each in matches
        if each.stance == "asserts" and each.strength >= _FIRM_MATCH and each.claim.rating != "true"
    ]
    claims = tuple(sorted({each.claim.id for each in asserted}))
    # A post that says much besides the claim would draw posts on those other things into the claim's case.
    digresses = asserted and max(each.share for each in asserted) < _MOST_OF_A_POST
    if vector is None or digresses or sum(len(each.text) + 1 for each in analysis.passages) > _LONGEST:
        return Wording(Said(claims=claims), vector)
    text, links = "", []
    for passage in analysis.passages:
        links += [len(text) + place for place in passage.normalised.links]
        text += f"{passage.text}\n"
    return Wording(Said(text[:-1], tuple(links), claims), vector)
