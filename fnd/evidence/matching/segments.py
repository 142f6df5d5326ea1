"""The parts of a post that are looked up one by one, so that padding hides nothing."""

import re
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from fnd.evidence.matching.words import WORD

Range = tuple[int, int]

_SHORT_CHARACTERS = 400
_WINDOW_WORDS = 60
_SHORTEST_SENTENCE = 20
_SENTENCE_END = re.compile(
    r"\n|(?<!\b[A-Za-z])(?<!\b(?:Mr|Ms|Dr|St|Jr|Sr|vs|No|Lt))(?<!\b(?:Mrs|Sen|Rep|Gov|Gen|Inc))[.!?]['\")]? "
)


def segments(text: str) -> Iterator[Range]:
    """A short text whole; a long one by sentences, and an endless sentence by overlapping windows."""
    if len(text) <= _SHORT_CHARACTERS:
        yield 0, len(text)
        return
    start = 0
    ends = [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    for end, following in zip_longest(ends, ends[1:]):
        if following and following - end < _SHORTEST_SENTENCE:
            continue  # a full stop or a line break after every word must not hide a claim
        if end - start <= _SHORT_CHARACTERS:
            yield start, end
        else:
            words = [match.span() for match in WORD.finditer(text, start, end)]
            for first in range(0, max(1, len(words) - _WINDOW_WORDS // 2), _WINDOW_WORDS // 2):
                if window := words[first : first + _WINDOW_WORDS]:
                    yield window[0][0], window[-1][1]
        start = end


def sentences(text: str) -> Iterator[Range]:
    return pairwise([0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)])


def first_sentence(text: str) -> Range:
    start = len(text) - len(text.lstrip())
    end = _SENTENCE_END.search(text, start + _SHORTEST_SENTENCE, _SHORT_CHARACTERS)
    return start, len(text[: end.end() if end else _SHORT_CHARACTERS].rstrip())
