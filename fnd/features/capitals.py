"""Shouting: words in capitals, other than abbreviations."""

import re

from fnd.features.measure import Measure
from fnd.features.reading import Page, Range, Reading

_CAPITAL = "[A-ZÀ-ÞЀ-ЯҐ]"
_REST = rf"{_CAPITAL}++(?:'[A-Z]{{1,2}})?(?![\w-])"
# A search is much faster when the pattern starts with a set of letters, and only then looks back.
_RUN = re.compile(rf"{_CAPITAL}(?<![\w#@-].){_REST}(?: {_CAPITAL}{_REST})*")
_LONG_ABBREVIATIONS = frozenset({"COVID", "UNICEF", "UNESCO", "UNHCR", "NASDAQ", "NASCAR", "LGBTQ", "ASEAN"})
_LONGEST_ABBREVIATION = 5


def capitals(reading: Reading) -> Measure:
    return reading.density(_shouts)


def _shouts(page: Page) -> list[Range]:
    shouts = []
    for run in _RUN.finditer(page.text):
        words = [word for word in run[0].split() if word not in _LONG_ABBREVIATIONS]
        if len(words) > 2 or any(_is_ordinary(word, page) for word in words):
            shouts.append(run.span())
    return shouts


def _is_ordinary(word: str, page: Page) -> bool:
    """A short word counts only if it is a stop word, like NOT; but WHO and US are names."""
    if len(word) > _LONGEST_ABBREVIATION:
        return True
    return len(word) > 2 and word != "WHO" and word.lower() in page.stop_words
