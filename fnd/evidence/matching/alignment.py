"""Where a text repeats a claim, and what it changes."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Literal, NamedTuple

from fnd.evidence.matching.amounts import AMOUNT, SCALES, VALUES, value_of
from fnd.evidence.matching.segments import Range
from fnd.evidence.matching.words import ARTICLES, NEGATIONS, WORD, plain, stem, stems
from fnd.posts.normalise import normalise

Change = Literal["negated", "altered"]

_GAP_COST = 0.3
_DENIALS = NEGATIONS | {"falsely", "denies", "denied", "debunked", "untrue"}
_HEDGES = re.compile(
    "allegedly|supposedly|reportedly|may|might|maybe|if|whether|unlikely|false|fake|hoax|myth"
)
_NUMBER_WORDS = frozenset(
    {"half", *VALUES.keys() - {"one"}, *(word + end for word in (*SCALES, "dozen") for end in ("", "s"))}
)


class Word(NamedTuple):
    written: str
    plain: str
    stem: str
    start: int
    end: int

    @property
    def key(self) -> str:
        return self.stem or self.plain

    @property
    def is_number(self) -> bool:
        return self.plain[0].isdecimal() or self.plain in _NUMBER_WORDS

    @property
    def is_name(self) -> bool:
        return bool(self.stem) and self.written[0].isupper()


class Alignment(NamedTuple):
    """`coverage` is the share of the claim's subject words that `text[start:end]` has.

    A `copy` has all of the claim's words in order.
    """

    start: int
    end: int
    coverage: float
    copy: bool = False
    change: Change | None = None


def words_in(text: str, start: int, end: int) -> list[Word]:
    found = (Word(m[0], plain(m[0]), stem(m[0]), *m.span()) for m in WORD.finditer(text, start, end))
    return [word for word in found if word.plain not in ARTICLES]


def with_amounts(text: str, words: list[Word]) -> list[Word]:
    """Each amount as one word, in figures, however `text` has it."""
    joined: list[Word] = []
    for word in words:
        if joined and word.start < joined[-1].end:
            continue
        if (amount := AMOUNT.match(text, word.start)) and amount[0][-1].isalpha():
            figures = value_of(amount[0])
            word = Word(figures, figures, figures, *amount.span())
        joined.append(word)
    return joined


@lru_cache(maxsize=4096)
def _claim_words(claim: str) -> list[Word]:
    text = normalise(claim).text
    return with_amounts(text, words_in(text, 0, len(text)))


@lru_cache(maxsize=4096)
def claim_stems(claim: str) -> frozenset[str]:
    return frozenset(stems(normalise(claim).text))


def align(claim: str, text: str, segment: Range) -> Alignment | None:
    """None if the segment has no subject word of the claim. A copy may reach outside the segment."""
    wanted = _claim_words(claim)
    subjects = claim_stems(claim)
    words = words_in(text, *segment)
    if not any(word.stem in subjects for word in words):
        return None
    whole = segment == (0, len(text))
    reach = 2 * len(claim)
    nearby = words if whole else words_in(text, max(0, segment[0] - reach), segment[1] + reach)
    if copy := _find_copy(wanted, with_amounts(text, nearby), segment):
        return Alignment(*copy, coverage=1.0, copy=True)
    first, last = _densest(words, subjects)
    inside = words[first:last]
    coverage = len(subjects & {word.stem for word in inside}) / len(subjects)
    # A changed word at either end of the claim lies just outside what matches.
    start, end, joined = inside[0].start, inside[-1].end, with_amounts(text, words)
    first, last = sum(word.end <= start for word in joined), sum(word.start < end for word in joined)
    change = _change(wanted, joined[first:last], joined[max(0, first - 2) : last + 2])
    return Alignment(start, end, coverage, change=change)


def _find_copy(wanted: list[Word], words: list[Word], segment: Range) -> Range | None:
    needle, haystack = [word.plain for word in wanted], [word.plain for word in words]
    for first, word in enumerate(haystack):
        if word == needle[0] and haystack[first : first + len(needle)] == needle:
            start, end = words[first].start, words[first + len(needle) - 1].end
            if start < segment[1] and end > segment[0]:
                return start, end
    return None


def _densest(words: list[Word], subjects: frozenset[str]) -> Range:
    """The run of words in which the claim's own most outweigh the rest."""
    best, run, first = (0.0, 0, 0), 0.0, 0
    for index, word in enumerate(words):
        if run <= 0:
            run, first = 0.0, index
        run += 1 if word.stem in subjects else -_GAP_COST if word.stem else -_GAP_COST / 3
        if run > best[0]:
            best = run, first, index + 1
    return best[1:]


def _change(wanted: list[Word], inside: list[Word], around: list[Word]) -> Change | None:
    denials = sum(word.plain in _DENIALS for word in wanted)
    if not sum(w.plain in _DENIALS for w in inside) <= denials <= sum(w.plain in _DENIALS for w in around):
        return "negated"
    theirs, ours = {word.key for word in wanted}, {word.key for word in around}
    lost = [word for word in wanted if word.key not in ours]
    added = [word for word in around if word.key not in theirs]
    if any(_HEDGES.fullmatch(word.plain) for word in added if word in inside):
        return "altered"
    if any(word.is_number for word in lost) and any(word.is_number for word in added):
        return "altered"
    if any(word.is_name for word in lost if word is not wanted[0]) and any(
        word.is_name for word in added if word in inside
    ):
        return "altered"
    return "altered" if _replaces_a_name(wanted, around) else None


def _replaces_a_name(wanted: list[Word], around: list[Word]) -> bool:
    """Also when the post is all in small letters, or has the claim's names in each other's places."""
    edits = SequenceMatcher(
        None, [word.key for word in wanted], [word.key for word in around], autojunk=False
    )
    return any(
        kind == "replace"
        and any(word.is_name or word.is_number for word in wanted[first:last])
        and any(word.stem for word in around[start:end])
        and (last - first <= 2 or all(word.is_name for word in wanted[first:last]))
        for kind, first, last, start, end in edits.get_opcodes()
    )
