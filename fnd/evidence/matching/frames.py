"""Cutting a claim out of a post, to leave what stands around it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from fnd.features.measure import Passage
from fnd.posts.normalise import Normalised

READ_CHARACTERS = 300
_LINK = "\ue001"
_BARE_LINK = re.compile(r"(?<![\w.-])(?:[a-z0-9-]{1,60}\.){1,3}(?:com|org|net|gov|int|co|uk)\b\S*")
# Anyone can cite a trusted outlet, so a citation must not read as doubt.
_CITATION = re.compile(
    r"(?:\b(?i:sources?|via|link|proof|evidence|see|details|(?:read )?more|according to|per)\b:? ?|[-–—(] ?)"
    rf"(?:(?!(?i:fa[lkc]|hoax|debunk|myth|not|lie|wrong))[A-Z]\w* ?){{0,3}}[): ]{{0,3}}{_LINK}|{_LINK}"
)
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
    before = _uncited(passage, max(0, start - READ_CHARACTERS), start)
    after = _uncited(passage, end, end + READ_CHARACTERS)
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
    characters, links = list(passage.text[start:end]), passage.links
    for place in links[bisect_left(links, start) : bisect_left(links, end)]:
        characters[place - start] = _LINK
    return _CITATION.sub("\n", _BARE_LINK.sub(_LINK, "".join(characters)))


def with_other_passage(frame: Frame, passage: Passage, post: Sequence[Passage]) -> Frame:
    """A headline frames a claim in the body, and the body's opening frames one in the headline."""
    if len(post) == 1:
        return frame
    title, body = post
    if passage is title:
        return frame._replace(after=f"{frame.after}\n{_uncited(body.normalised, 0, READ_CHARACTERS)}".strip())
    return frame._replace(before=f"{_uncited(title.normalised, 0, READ_CHARACTERS)}\n{frame.before}".strip())
