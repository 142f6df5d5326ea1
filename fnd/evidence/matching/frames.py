"""Cutting a claim out of a post, to leave what stands around it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fnd.features.measure import Passage
from fnd.posts.normalise import Normalised

_READ_CHARACTERS = 300
_NEAR_CHARACTERS = 80
_LINK = "\ue001"
_BARE_LINK = re.compile(r"(?<![\w.-])(?:[a-z0-9-]{1,60}\.){1,3}(?:com|org|net|gov|int|co|uk)\b\S*")
# Anyone can cite a trusted outlet, so a citation must not read as doubt.
_CITATION = re.compile(
    r"(?:\b(?i:sources?|via|link|proof|evidence|see|details|(?:read )?more|according to|per)\b:? ?|[-–—(] ?)"
    rf"(?:(?!(?i:fa[lkc]|hoax|debunk|myth|not|lie|wrong))[A-Z]\w* ?){{0,3}}[): ]{{0,3}}{_LINK}|{_LINK}"
)
_VERDICT_WORDS = re.compile(
    r"\b(?:fact[- ]?check\w*|debunk\w*|myths|hoax(?:es)?|[dm]isinformation"
    r"|(?:is|are|was) (?:false|untrue|not true)"
    r"|false (?:claims?|story|stories|rumou?rs?)|(?:verdict|rating):? false)\b",
    re.IGNORECASE,
)
_UNTRUE = (
    r"(?:(?:\w+ly|all|just|also|so|pure|plain|another|100%) ){0,2}"
    r"(?:false|untrue|fake|wrong|incorrect|misleading|nonsense|rubbish|bogus|made[- ]up|fabricated|baseless"
    r"|[dm]isinformation|(?:an? )?(?:\w+ )?(?:lie|hoax|myth|fabrication)|debunked)"
)
_TRUE = r"(?:\w+ly )?(?:true|real|correct|accurate|a fact|happen)"
# A sentence that points at its neighbour and denies it.
_DENIAL = (
    r"(?:\A|[.!?:,\n–—-] ?|\b(?:but|and|no) )(?:this|that|it|what follows|the (?:following|below|above)"
    r"|the (?:\w+ )?(?:claim|story|post|message|rumou?r))(?: \w+){0,2}?"
    rf"(?:(?: is| was|'s| has been) (?:(?!not|no\b){_UNTRUE}|(?:\w+ly )?not {_TRUE})"
    rf"|(?: isn't| wasn't| didn't| did not) {_TRUE}| never happened)\b(?!\?)"
)
_DENIAL_BEFORE = re.compile(rf"{_DENIAL}[^.!?\n]{{0,20}}(?<!\bbut)\W*\Z", re.IGNORECASE)
_DENIAL_AFTER = re.compile(rf"\W{{0,6}}?{_DENIAL}", re.IGNORECASE)
_WORD_BEFORE = re.compile(r"(?<![\w#@'])([\w']+)[ -]\Z")
_WORD_AFTER = re.compile(r"'s\b|-\w+| ([a-z]+)")


class Frame(NamedTuple):
    """The text on each side of a claim, and the words that it runs on from and into with no pause."""

    before: str
    after: str
    runs_from: str = ""
    runs_into: str = ""

    @property
    def words(self) -> int:
        return sum(word[0].isalnum() for word in f"{self.before} {self.after}".split())


def frame_around(passage: Normalised, start: int, end: int, claim: str) -> Frame:
    """Leaves out what a copy takes from the claim itself: its article, quotation marks and full stop."""
    before = _uncited(passage, max(0, start - _READ_CHARACTERS), start)
    after = _uncited(passage, end, end + _READ_CHARACTERS)
    before = re.sub(r"(?i)\b(?:an?|the) (?:['\"#@])?\Z|[#@]\Z", "", before)
    runs_from, runs_into = _WORD_BEFORE.search(before[-40:]), _WORD_AFTER.match(after)
    if claim.startswith(("'", '"')):
        before = before.removesuffix(claim[0])
    for mark in re.sub(r"[.\s]", "", claim[len(claim.rstrip(".!'\") ")) :]):
        after = after.removeprefix(".").removeprefix(mark)
    return Frame(
        before.strip(),
        after.lstrip(".").strip(),
        runs_from[1] if runs_from else "",
        runs_into[0].strip() if runs_into else "",
    )


def _uncited(passage: Normalised, start: int, end: int) -> str:
    characters = list(passage.text[start:end])
    for place in passage.links:
        if start <= place < end:
            characters[place - start] = _LINK
    return _CITATION.sub("\n", _BARE_LINK.sub(_LINK, "".join(characters)))


def with_other_passage(frame: Frame, passage: Passage, post: Sequence[Passage]) -> Frame:
    """A headline frames a claim in the body, and the body's opening frames one in the headline."""
    if len(post) == 1:
        return frame
    title, body = post
    if passage is title:
        return frame._replace(
            after=f"{frame.after}\n{_uncited(body.normalised, 0, _READ_CHARACTERS)}".strip()
        )
    return frame._replace(before=f"{_uncited(title.normalised, 0, _READ_CHARACTERS)}\n{frame.before}".strip())


def is_denied(frame: Frame) -> bool:
    """Whether the sentence on either side says that the claim is false."""
    before = frame.before[-2 * _NEAR_CHARACTERS :]
    return bool(_DENIAL_BEFORE.search(before) or _DENIAL_AFTER.match(frame.after))


def has_verdict_words(text: str) -> bool:
    return _VERDICT_WORDS.search(text) is not None


def is_fact_check(post: Sequence[Passage], passage: Passage, start: int, end: int) -> bool:
    """Whether the post opens or closes with a fact-check's words, far from the claim."""
    ends = (
        (each, found.start())
        for each in post
        for first in {0, max(0, len(each.text) - _READ_CHARACTERS)}
        for found in _VERDICT_WORDS.finditer(each.text, first, first + _READ_CHARACTERS)
    )
    return any(
        each is not passage or not start - _NEAR_CHARACTERS < at < end + _NEAR_CHARACTERS for each, at in ends
    )
