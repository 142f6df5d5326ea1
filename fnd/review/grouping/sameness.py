"""Whether two posts assert the same thing.

Each is cut into the part that shares its subject with the other, and the frame around that. The parts must
mean the same, and the frames must both pass it on.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fnd.encoders.encoder import Embed
from fnd.evidence.matching.alignment import align, words_in
from fnd.evidence.matching.frames import Frame, frame_around
from fnd.evidence.matching.framing import FrameReader
from fnd.evidence.matching.segments import Range, sentences
from fnd.evidence.matching.words import stems
from fnd.review.grouping.particulars import differ, particulars_of
from fnd.review.grouping.wordings import Said

_RELATED = 0.66
_SAME_WORD = 0.5
_WEIGHT_OF_THE_REST = 0.4
_REST_ON_ONE_SIDE = 0.4
_MOST_OF_A_POST = 0.6
_NEARLY_ALL = 0.8
_CLAUSE_END = re.compile(
    r"[:|…!?](?!\d)| [-–—]+ |[\u2190-\u2bff\U0001f000-\U0001faff]|(?:[#@]\w+ ?){2,}|#\w+\W*$|^RT\b"
)
_TAG = re.compile(r"[#@]\w+")
_NEW_START = re.compile(r"(?<=[a-z]) [A-Z][a-z]+")
_HYPE_NAMES = frozenset({"america", "american", "americans", "earth", "god", "government", "house", "jesus"})
_EDGES = " \n.,;\"'"
_ASKED = re.compile(r"[\"' !]*\?")
_NO_REMARK = frozenset({"HYPE", "TAG", "SMALL", "SIGN", *".,:;!-|@*>&()[]"})


class _Clause(NamedTuple):
    start: int
    end: int
    stems: frozenset[str]


class _Part(NamedTuple):
    text: str
    frame: Frame


class _Difference(NamedTuple):
    """In a swap, so many words are shared that the cosine of the sentences says little."""

    lost: str
    added: str
    is_a_swap: bool


class Likeness(NamedTuple):
    """`score` is the `similarity` of the parts, plus some of that of the words that they do not share.

    `remark` has the words that both posts add, if those may mean that they are not passing it on.
    """

    similarity: float
    score: float = 0.0
    remark: frozenset[str] = frozenset()


# The same sentence with another word in a place that matters.
ALTERED = Likeness(0.0, -1.0)


class Sameness:
    def __init__(self, reader: FrameReader, embed: Embed) -> None:
        self._reader, self._embed = reader, embed
        self._clauses = lru_cache(4096)(self._cut)
        self._kinds = lru_cache(8192)(reader.inputs.kinds_in)

    def of(self, pairs: Sequence[tuple[Said, Said]]) -> list[Likeness | None]:
        """None or ALTERED for a pair that does not say the same. The cheapest tests come first."""
        parts = {n: cut for n, pair in enumerate(pairs) if (cut := self._comparable(*pair))}
        cosines = self._cosines([(one.text, other.text) for one, other in parts.values()])
        alike = {n: cosine for n, cosine in zip(parts, cosines, strict=True) if cosine >= _RELATED}
        rests = self._rests({n: _difference(parts[n][0].text, parts[n][1].text) for n in alike})
        remarks = self._remarks({part.frame for n in rests for part in parts[n]})
        found = [ALTERED if n in alike and n not in rests else None for n in range(len(pairs))]
        for n, rest in rests.items():
            one, other = (remarks[part.frame] for part in parts[n])
            if one == other:
                found[n] = Likeness(alike[n], alike[n] + _WEIGHT_OF_THE_REST * rest, one)
        return found

    def _rests(self, differences: Mapping[int, _Difference]) -> dict[int, float]:
        """How alike the unshared words are. Two claims on one topic are near, but these words are not."""
        rests = dict.fromkeys(differences, _REST_ON_ONE_SIDE)
        both = {n: each for n, each in differences.items() if each.lost and each.added}
        cosines = self._cosines([(each.lost.lower(), each.added.lower()) for each in both.values()])
        for (n, each), cosine in zip(both.items(), cosines, strict=True):
            rests[n] = cosine
            names = each.lost.istitle() and each.added.istitle()
            if each.is_a_swap and (names or cosine < _SAME_WORD):
                del rests[n]
        return rests

    def makes(self, said: Said, remark: frozenset[str]) -> bool:
        return not remark or remark <= {token for token, _ in self._kinds(said.text)}

    def gist(self, said: Said) -> str:
        """The text without the hype and tags at its ends."""
        clauses = self._clauses(said.text)
        return said.text[clauses[0].start : clauses[-1].end] if clauses else ""

    def _cosines(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        unequal = [pair for pair in pairs if pair[0] != pair[1]]
        if not unequal:
            return [1.0] * len(pairs)
        vectors = self._embed([text for pair in unequal for text in pair])
        found = dict(zip(unequal, np.sum(vectors[::2] * vectors[1::2], axis=1).tolist(), strict=True))
        return [found.get(pair, 1.0) for pair in pairs]

    def _comparable(self, one: Said, other: Said) -> tuple[_Part, _Part] | None:
        here, there = self._shared(one.text, other.text), self._shared(other.text, one.text)
        if not here or not there:
            return None
        here = _narrowed(one.text, here, other.text[slice(*there)])
        there = _narrowed(other.text, there, one.text[slice(*here)])
        first, second = one.text[slice(*here)], other.text[slice(*there)]
        stance = self._stance(one.text, here)
        # A question may be hype or doubt, so two are alike only in the very same words.
        if stance != self._stance(other.text, there) or (stance[-1] and first.lower() != second.lower()):
            return None
        if differ(particulars_of(first), particulars_of(second)):
            return None
        return self._part(one, here), self._part(other, there)

    def _part(self, said: Said, place: Range) -> _Part:
        """Tags are left out of the frame unless they doubt: mockery under a hoax's tags is still mockery."""

        def untagged(side: str) -> str:
            return _TAG.sub(lambda tag: tag[0] * (self._kinds(tag[0])[0][1] == "DOUBT"), side).strip()

        text = said.text[slice(*place)]
        frame = frame_around(said.normalised, *place, text)
        return _Part(text, frame._replace(before=untagged(frame.before), after=untagged(frame.after)))

    def _cut(self, text: str) -> list[_Clause]:
        """The clauses that have a subject, as hype has not."""
        clauses = []
        for start, end in sentences(text):
            for mark in [*(found.span() for found in _CLAUSE_END.finditer(text, start, end)), (end, end)]:
                words = self._before_hype(text[start : mark[0]])
                first, last = (
                    start + len(words) - len(words.lstrip(_EDGES)),
                    start + len(words.rstrip(_EDGES)),
                )
                subjects, kinds = frozenset(stems(words)), [kind for _, kind in self._kinds(words)]
                if len(subjects) >= 3 and kinds.count("OTHER") >= 2:
                    clauses.append(_Clause(first, last, subjects))
                start = mark[1]
        return clauses

    def _before_hype(self, clause: str) -> str:
        """People leave out the full stop before "Share before they delete it"."""
        for found in _NEW_START.finditer(clause):
            kinds = [kind for _, kind in self._kinds(clause[found.start() :])]
            hype = "HYPE" in kinds and "OTHER" not in kinds and found[0].strip().lower() not in _HYPE_NAMES
            if hype or (kinds[0] == "SMALL" and kinds.count("OTHER") < 2 and len(kinds) > 2):
                return clause[: found.start()]
        return clause

    def _shared(self, text: str, other: str) -> Range | None:
        """From the first clause on the other's subject to the last, if that is most of what the text says."""
        clauses = self._clauses(text)
        subjects = frozenset[str]().union(*(each.stems for each in self._clauses(other)))
        shared = [len(each.stems & subjects) for each in clauses]
        on_it = [n for n, count in enumerate(shared) if count >= min(2, max(1, *shared))]
        if not on_it:
            return None
        kept = clauses[on_it[0] : on_it[-1] + 1]
        sizes = [sum(len(each.stems) for each in some) for some in (kept, clauses)]
        return (kept[0].start, kept[-1].end) if sizes[0] >= _MOST_OF_A_POST * sizes[1] else None

    def _stance(self, text: str, part: Range) -> tuple[int, int, bool]:
        """A hoax may itself deny or call something fake. Its debunk then does so once more."""
        words = text[slice(*part)]
        kinds = self._kinds(words)
        denials = particulars_of(words).denials
        asked = "?" in words or bool(_ASKED.match(text, part[1]))
        return denials, sum(kind == "DOUBT" for _, kind in kinds), asked

    def _remarks(self, frames: set[Frame]) -> dict[Frame, frozenset[str]]:
        """Nothing for a frame that passes the claim on. For another its own words, which must then agree."""
        remarks = {
            frame: frozenset(
                token for side in frame[:2] for token, kind in self._kinds(side) if kind not in _NO_REMARK
            )
            for frame in frames
        }
        unclear = [frame for frame, words in remarks.items() if words]
        for frame, reading in zip(unclear, self._reader.read(unclear, self._embed), strict=True):
            if reading.stance == "asserts" and (reading.sure or not (frame.runs_from or frame.runs_into)):
                remarks[frame] = frozenset()
        return remarks


def _narrowed(text: str, part: Range, claim: str) -> Range:
    """Where a sentence repeats the claim and goes on, the rest of it is frame."""
    if text[slice(*part)] == claim:
        return part
    place = align(claim, text[: part[1]], part)
    if place is None or place.coverage < _NEARLY_ALL:
        return part
    rest = stems(f"{text[part[0] : place.start]} {text[place.end : part[1]]}")
    return (place.start, place.end) if len(rest) >= (1 if place.copy else 3) else part


def _difference(one: str, other: str) -> _Difference:
    here, there = ([word for word in words_in(text, 0, len(text)) if word.stem] for text in (one, other))
    shared = {word.stem for word in here} & {word.stem for word in there}
    lost, added = ([word.written for word in words if word.stem not in shared] for words in (here, there))
    return _Difference(" ".join(lost), " ".join(added), len(shared) >= 2 * max(len(lost), len(added)))
