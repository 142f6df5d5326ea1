"""What a post says around a claim: whether it passes it on, disputes it, or only mentions it.

Similarity cannot tell, since a debunk repeats the hoax word for word. So the claim is cut out, and a
classifier reads what is left.
"""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from fnd.encoders.encoder import Embed, Vectors
from fnd.evidence.claim import Stance
from fnd.evidence.matching.cues import is_denied, without_backing
from fnd.evidence.matching.frames import Frame
from fnd.evidence.matching.words import NEGATIONS, WORD, plain, stem

STANCES: tuple[Stance, ...] = ("asserts", "disputes", "mentions")
WEIGHTS = ("stance.terms", "stance.embedding", "stance.bias", "stance.thresholds")
BUCKETS = 1 << 16

_TOKEN = re.compile(rf"#\w+|{WORD.pattern}|\S")
_ASKED = re.compile(r"[ !]*\?")
_LEADS_IN = frozenset(
    {"that", "so", "and", "but", "because", "yet", "well", "now", "just", "this", "up", "all"}
)
_ATTACHES = re.compile(r"of|to|for|if|unless|against|with|near|by|few|some|former|ex|.*'s", re.IGNORECASE)
_NEAR_TOKENS = 14
_LONG_FRAME_WORDS = 26
_STEPS = (1, 2, 3, 5, 8, 12, 18, 36)
_SHORTEST_CUE_IN_A_TAG = 4


class Shape(IntEnum):
    """Each has weights and thresholds of its own.

    In a short post a remark beside a claim is about it; in a long one it need not be.
    """

    HYPE = 0
    NEARLY_HYPE = 1
    REMARK = 2
    LONG = 3


class Reading(NamedTuple):
    """`sure` is false for an assertion that is likely, but too uncertain to call a post false on."""

    stance: Stance
    sure: bool = True


class Inputs(NamedTuple):
    buckets: list[list[int]]
    vectors: Vectors
    shapes: list[Shape]


class FrameInputs:
    """`words` lists those of `hype` and of `doubt`; `*` ends a stem, and `_` joins a phrase."""

    def __init__(self, words: Mapping[str, Sequence[str]]) -> None:
        self._hype = frozenset(words["hype"])
        self._detached = self._hype | _LEADS_IN
        self._doubt = frozenset(words["doubt"])
        self._doubt_stems = tuple(word[:-1] for word in self._doubt if word.endswith("*"))
        in_tags = (re.sub("[*_]", "", word) for word in self._doubt)
        long_enough = sorted(word for word in in_tags if len(word) >= _SHORTEST_CUE_IN_A_TAG)
        self._doubt_in_tag = re.compile(
            "|".join(["^#not(?:tru|real|even|afact|so)", *map(re.escape, long_enough)])
        )

    def __call__(self, frames: Sequence[Frame], embed: Embed) -> Inputs:
        """Each frame's hashed terms, and the embeddings of what stands nearest on each side."""
        buckets, texts, shapes = [], [], []
        for frame in frames:
            before, after = (list(_TOKEN.finditer(side)) for side in frame[:2])
            sides = [[plain(match[0]) or match[0] for match in side] for side in (before[::-1], after)]
            kinds = [self._kinds(sides[0][::-1])[::-1], self._kinds(sides[1])]
            shapes.append(_shape(frame, kinds[0] + kinds[1]))
            terms = _terms("<", sides[0], kinds[0]) + _terms(">", sides[1], kinds[1])
            # Repeated under several names, these few weigh more than any one word can.
            terms += [
                term for copy in "abcd" for term in _counted(copy, [*kinds[0], *kinds[1], shapes[-1].name])
            ]
            terms += [f"{shapes[-1] == Shape.LONG} {term}" for term in terms]
            buckets.append(sorted({crc32(term.encode()) % BUCKETS for term in terms}))
            texts.append(frame.before[before[-_NEAR_TOKENS:][0].start() :] if before else "")
            texts.append(frame.after[: after[:_NEAR_TOKENS][-1].end()] if after else "")
        return Inputs(buckets, embed(texts).reshape(len(frames), -1), shapes)

    def runs_on(self, frame: Frame, shape: Shape) -> bool:
        """Whether the claim's words are only part of a clause: "Michelle" before, or "in mice" after."""
        before, after = frame.runs_from, frame.runs_into
        named = before.istitle() and shape != Shape.LONG and plain(before) not in self._detached
        return bool(named or _ATTACHES.fullmatch(before) or (after and plain(after) not in self._detached))

    def kinds_in(self, text: str) -> list[tuple[str, str]]:
        """Each token, with HYPE, DOUBT, NOT, TAG, SMALL, SIGN or OTHER; punctuation is its own kind."""
        tokens = [plain(token) or token for token in _TOKEN.findall(text)]
        return list(zip(tokens, self._kinds(tokens), strict=True))

    def _kinds(self, tokens: list[str]) -> list[str]:
        return [
            "DOUBT"
            if any("_".join(tokens[at : at + size]) in self._doubt for size in (2, 3))
            else self._kind(token)
            for at, token in enumerate(tokens)
        ]

    def _kind(self, token: str) -> str:
        """Sarcasm has no fixed words, but it needs words that hype does not."""
        if token.startswith("#") and len(token) > 1:
            return "DOUBT" if token[1:] in self._doubt or self._doubt_in_tag.search(token) else "TAG"
        if token in self._doubt or token.startswith(self._doubt_stems):
            return "DOUBT"
        if token in self._hype:
            return "HYPE"
        if token in NEGATIONS:
            return "NOT"
        if not token[0].isalnum():
            return token if token.isascii() else "SIGN"
        return "OTHER" if stem(token) else "SMALL"


def _shape(frame: Frame, kinds: list[str]) -> Shape:
    if frame.words >= _LONG_FRAME_WORDS:
        return Shape.LONG
    if "DOUBT" in kinds or kinds.count("OTHER") > 2:
        return Shape.REMARK
    return Shape.NEARLY_HYPE if {"OTHER", "NOT", "?", '"'}.intersection(kinds) else Shape.HYPE


def _terms(side: str, tokens: list[str], kinds: list[str]) -> list[str]:
    """Of one side, whose tokens are listed outwards from the claim."""
    near = tokens[:_NEAR_TOKENS]
    return [
        *(f"{side} {' '.join(each[:count])}" for count in (1, 2, 3) for each in (tokens, kinds)),
        *near,
        *(f"far {token}" for token in tokens[_NEAR_TOKENS:]),
        *(" ".join(pair if side == ">" else pair[::-1]) for pair in pairwise(near)),
        *_counted(side, kinds[:_NEAR_TOKENS]),
        *_counted("close", kinds[: _NEAR_TOKENS // 2]),
    ]


def _counted(name: str, kinds: list[str]) -> list[str]:
    return [f"{name} {kind} {step}" for kind in set(kinds) for step in _STEPS if kinds.count(kind) >= step]


class FrameReader:
    def __init__(self, weights: Mapping[str, NDArray[Any]], words: Mapping[str, Sequence[str]]) -> None:
        self._terms, self._embedding, self._bias, thresholds = (
            weights[n].astype(np.float64) for n in WEIGHTS
        )
        self._thresholds = thresholds.tolist()
        self.inputs = FrameInputs(words)

    def read(self, frames: Sequence[Frame], embed: Embed) -> list[Reading]:
        """The classifier knows doubting words, but not what they are said of.

        So a frame is read again without those that back the claim, which is never enough to be sure.
        """
        readings = self._classify(frames, embed)
        doubted = (at for at, reading in enumerate(readings) if reading.stance != "asserts")
        backed = {at: rest for at in doubted if (rest := without_backing(frames[at])) != frames[at]}
        for at, reading in zip(backed, self._classify(list(backed.values()), embed), strict=True):
            if reading.stance == "asserts":
                readings[at] = Reading("asserts", sure=False)
        return readings

    def _classify(self, frames: Sequence[Frame], embed: Embed) -> list[Reading]:
        if not frames:
            return []
        buckets, vectors, shapes = self.inputs(frames, embed)
        lexical = np.array([self._terms[each].sum(axis=0) for each in buckets])
        odds = np.exp(lexical + vectors @ self._embedding + self._bias)
        chances = (odds / odds.sum(axis=1, keepdims=True)).tolist()
        return list(map(self._reading, frames, shapes, chances, strict=True))

    def _reading(self, frame: Frame, shape: Shape, chances: list[float]) -> Reading:
        """In doubt, no one is accused."""
        asserts, disputes, mentions = chances
        likely, sure = self._thresholds[shape]
        if not frame.before and not frame.after:
            return Reading("asserts")
        if is_denied(frame):
            return Reading("disputes")
        if asserts >= likely and not _ASKED.match(frame.after):
            return Reading("asserts", asserts >= sure and not self.inputs.runs_on(frame, shape))
        return Reading("disputes" if disputes > max(asserts, mentions) else "mentions")
