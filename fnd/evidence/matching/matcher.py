"""Matching posts to fact-checked claims: retrieve, align, then read the stance."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from fnd.encoders.encoder import Embed
from fnd.evidence.claim import Claim, Stance
from fnd.evidence.matching.alignment import Alignment, align, claim_stems
from fnd.evidence.matching.cues import is_fact_check
from fnd.evidence.matching.frames import Frame, frame_around, with_other_passage
from fnd.evidence.matching.framing import FrameReader
from fnd.evidence.matching.index import ClaimIndex, Hit
from fnd.evidence.matching.segments import Range, segments
from fnd.evidence.matching.words import stems
from fnd.features.measure import Passage, Span
from fnd.posts.normalise import normalise

Relation = Literal["copy", "restated", "negated", "altered", "related"]

_HITS_A_SEGMENT = 8
_MATCHES_A_POST = 12
_LEAST_SIMILARITY = 0.72
# From the first figure a passage counts as saying what the claim says; from the second, in full.
_COVERAGE, _COSINE = (0.5, 0.8), (0.7, 0.9)
_QUESTION = re.compile(r"[^.!?\n]{0,60}\?")


class ClaimMatch(Struct, frozen=True):
    """`relation` is between the claim and the words at `span`; `stance` also heeds what stands around them.

    `strength` is 1 for a copy and 0 for words that are only related. `share` is their part of the post.
    """

    claim: Claim
    span: Span
    similarity: float
    relation: Relation
    stance: Stance
    sure: bool
    strength: float
    share: float


@dataclass(slots=True)
class _Candidate:
    post: int
    passage: Passage
    claim: Claim
    hit: Hit
    place: Alignment
    strength: float = 0.0
    stance: Stance = "mentions"
    sure: bool = False

    @property
    def words(self) -> str:
        return self.passage.text[self.place.start : self.place.end]

    def frame(self) -> Frame:
        claim = normalise(self.claim.text).text
        return frame_around(self.passage.normalised, self.place.start, self.place.end, claim)

    def is_twin(self, other: _Candidate) -> bool:
        """Another check of the same claim, perhaps with its words in another order."""
        same_words = claim_stems(self.claim.text) == claim_stems(other.claim.text)
        return self.claim.id != other.claim.id and same_words and self.place.change == other.place.change

    def overlaps(self, other: _Candidate) -> bool:
        here, there = self.place, other.place
        return self.passage is other.passage and here.start < there.end and there.start < here.end


class Matcher:
    def __init__(self, index: ClaimIndex, embed: Embed, reader: FrameReader) -> None:
        self._index, self._embed, self._reader = index, embed, reader

    def match(self, posts: Sequence[Sequence[Passage]], understood: Sequence[bool]) -> list[list[ClaimMatch]]:
        """Each post's matches, best first. Only in an `understood` language can a stance be sure."""
        found = self._retrieve(posts)
        leading = [each for candidates in found.values() for each in _leading(candidates)]
        self._weigh(leading)
        self._read_stances([each for each in leading if each.strength], posts, understood)
        return [_matches(found[n], post) if n in found else [] for n, post in enumerate(posts)]

    def _retrieve(self, posts: Sequence[Sequence[Passage]]) -> dict[int, list[_Candidate]]:
        places = self._promising(posts)
        texts = [passage.text[start:end] for _, passage, (start, end) in places]
        searched = self._index.search(texts, self._embed(texts), _HITS_A_SEGMENT) if texts else []
        found: dict[int, list[_Candidate]] = defaultdict(list)
        for (post, passage, segment), hits in zip(places, searched, strict=True):
            present = set(stems(passage.text[slice(*segment)]))
            for hit in hits:
                claim = self._index.claims[hit.row]
                if hit.similarity < _LEAST_SIMILARITY and not claim_stems(claim.text) <= present:
                    continue
                if place := align(claim.text, passage.text, segment):
                    found[post].append(_Candidate(post, passage, claim, hit, place))
        for candidates in found.values():
            candidates.sort(key=_rank)
        return found

    def _promising(self, posts: Sequence[Sequence[Passage]]) -> list[tuple[int, Passage, Range]]:
        """Embedding costs a hundred times what looking words up does, so only these are embedded."""
        kept = []
        for n, post in enumerate(posts):
            places = [(n, each, part) for each in post for part in segments(each.text)]
            texts = [passage.text[start:end] for _, passage, (start, end) in places]
            kept += [places[index] for index in self._index.most_promising(texts, least=1)]
        return kept

    def _weigh(self, candidates: list[_Candidate]) -> None:
        """Compares the aligned words alone with the claim, so that those around them do not dilute it."""
        partial = [each for each in candidates if not each.place.copy and each.place.coverage > _COVERAGE[0]]
        for each, vector in zip(partial, self._embed([each.words for each in partial]), strict=True):
            cosine = self._index.cosine(each.hit.row, vector)
            each.strength = round(0.9 * _ramp(each.place.coverage, *_COVERAGE) * _ramp(cosine, *_COSINE), 3)
        for each in candidates:
            if each.place.copy:
                each.strength = 1.0

    def _read_stances(
        self, candidates: list[_Candidate], posts: Sequence[Sequence[Passage]], understood: Sequence[bool]
    ) -> None:
        frames = [with_other_passage(each.frame(), each.passage, posts[each.post]) for each in candidates]
        readings = self._reader.read(frames, self._embed)
        for each, frame, (stance, sure) in zip(candidates, frames, readings, strict=True):
            start, end, _, copy, change = each.place
            asked = not copy and _QUESTION.match(each.passage.text, end)
            if stance == "asserts" and (
                asked or change or is_fact_check(posts[each.post], each.passage, start, end)
            ):
                stance = "mentions"
            each.stance = "disputes" if change == "negated" else stance
            each.sure = sure and (understood[each.post] or not frame.words)


def matcher_over(claims: Sequence[Claim], embed: Embed, reader: FrameReader) -> Matcher:
    """For a few claims whose vectors are not stored."""
    return Matcher(ClaimIndex(claims, embed([claim.encoder_text() for claim in claims])), embed, reader)


def _ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))


def _rank(candidate: _Candidate) -> tuple[float, float, int]:
    """Copies first, the longest leading; then by similarity."""
    place = candidate.place
    return (place.start - place.end if place.copy else 0), -candidate.hit.similarity, candidate.hit.row


def _leading(candidates: list[_Candidate]) -> list[_Candidate]:
    """Words say one thing: of the claims that they resemble, only the nearest, and its twins, can count."""
    leading: list[_Candidate] = []
    for each in candidates:
        rivals = (other for other in leading if other.overlaps(each))
        if all(other.is_twin(each) for other in rivals):
            leading.append(each)
    return leading


def _matches(candidates: list[_Candidate], post: Sequence[Passage]) -> list[ClaimMatch]:
    """One for each claim. A post that disputes a claim anywhere is not asserting it."""
    by_claim: dict[str, _Candidate] = {}
    for each in candidates:
        first = by_claim.setdefault(each.claim.id, each)
        if first.stance == "asserts" and each.stance == "disputes":
            by_claim[each.claim.id] = each
    subject_words = sum(len(stems(passage.text)) for passage in post)
    # Under the cap, claims that are rated true must not crowd out one that is false.
    kept = sorted(by_claim.values(), key=lambda each: not (each.strength and each.claim.rating == "false"))
    return [_match(each, subject_words) for each in sorted(kept[:_MATCHES_A_POST], key=_rank)]


def _match(candidate: _Candidate, subject_words: int) -> ClaimMatch:
    place = candidate.place
    relation: Relation = "copy" if place.copy else place.change or "restated"
    return ClaimMatch(
        candidate.claim,
        candidate.passage.span(place.start, place.end),
        1.0 if place.copy else min(0.99, candidate.hit.similarity),
        relation if candidate.strength else "related",
        candidate.stance,
        candidate.sure,
        candidate.strength,
        round(len(stems(candidate.words)) / max(1, subject_words), 3),
    )
