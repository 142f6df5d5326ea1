"""From posts to lists of words, and vocabularies as arrays."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fnd.features.analysis import MENTION, Analysis

_LINK = r"https?://\S+|\bwww\.\S+"
_HTML_TAG = r"</?[a-z][^<>]{0,200}>"
_ANY_WORD = re.compile(rf"{_LINK}|{MENTION}|([^\W_]{{1,40}}(?:['ʼ’][^\W_]{{1,20}})?)")
_CLEAN_WORD = re.compile(rf"{_LINK}|{MENTION}|#\w+|{_HTML_TAG}|([^\W\d_]{{1,40}}(?:['ʼ’][^\W\d_]{{1,20}})?)")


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
        passages = [each.text for each in analysis.passages]
        text = "\n".join(passages[:1] if self._headline else passages).lower()
        found = self._word.findall(text)
        return [self._lemma(word).lower() for word in found if word and word not in self._stop_words]


def pack_words(words: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode(errors="replace").split("\n")[:-1]


def places_of(words: Sequence[str]) -> dict[str, int]:
    return {word: place for place, word in enumerate(words)}
