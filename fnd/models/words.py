"""From posts to lists of words, and vocabularies as arrays."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from fnd.features.analysis import MENTION, Analysis

_HTML_TAG = r"</?[a-z][^<>]{0,200}>"
_ANY_WORD = re.compile(rf"{MENTION}|([^\W_]{{1,40}}(?:'[^\W_]{{1,20}})?)")
_CLEAN_WORD = re.compile(rf"{MENTION}|#\w+|{_HTML_TAG}|([^\W\d_]{{1,40}}(?:'[^\W\d_]{{1,20}})?)")


class Preprocessing(Struct, frozen=True, forbid_unknown_fields=True):
    """Words are always in lower case, with no links, mentions or punctuation.

    `clean` also drops hashtags, HTML tags and digits. `headline` reads the title alone, where there is one.
    `lemmas` lists the languages whose dictionaries are tried, in order.
    """

    headline: bool = False
    clean: bool = False
    stop_words: list[str] = []
    lemmas: list[str] = []


class WordReader:
    def __init__(self, preprocessing: Preprocessing) -> None:
        self._headline = preprocessing.headline
        self._word = _CLEAN_WORD if preprocessing.clean else _ANY_WORD
        self._stop_words = frozenset(preprocessing.stop_words)
        self._lemma: Callable[[str], str] = str
        if preprocessing.lemmas:
            from simplemma import lemmatize

            self._lemma = partial(lemmatize, lang=tuple(preprocessing.lemmas))

    def __call__(self, analyses: Iterable[Analysis]) -> list[list[str]]:
        return [self._words(each) for each in analyses]

    def _words(self, analysis: Analysis) -> list[str]:
        passages = (headline_of(analysis) if self._headline else analysis).passages
        found = self._word.findall("\n".join(each.text for each in passages).lower())
        lemmas = (self._lemma(word).lower() for word in found if word and word not in self._stop_words)
        return [lemma for lemma in lemmas if lemma not in self._stop_words]


def headline_of(analysis: Analysis) -> Analysis:
    """The title, or the text where there is none."""
    return replace(analysis, passages=[each for each in analysis.passages if each.text.strip()][:1])


def pack_words(words: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode(errors="replace").split("\n")[:-1]


def places_of(words: Sequence[str]) -> dict[str, int]:
    return {word: place for place, word in enumerate(words)}
