"""Letters of one script written in place of their look-alikes in another."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from fnd.posts.letters import unaccented

_CYRILLIC = "аеорсухіАВЕКМНОРСТХІУ"
_THEIR_LATIN = "aeopcyxiABEKMHOPCTXIY"
_GREEK = "αορνιυκχΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"
_GREEKS_LATIN = "aopviukxABEZHIKMNOPTYX"
_OTHERS = "ѕјһԁԛԝӏүѵкғЅЈԚԜӀҮϳօսոհɑɡ"
_OTHERS_LATIN = "sjhdqwlyvkfSJQWIYjounhag"
_ALIKE = _CYRILLIC + _GREEK + _OTHERS

_TO_LATIN = str.maketrans(_ALIKE, _THEIR_LATIN + _GREEKS_LATIN + _OTHERS_LATIN)
_TO_CYRILLIC = str.maketrans(_THEIR_LATIN, _CYRILLIC)
_TO_GREEK = str.maketrans(_GREEKS_LATIN, _GREEK)
# These pass for Latin only among Latin letters.
_NEARLY_LATIN = str.maketrans("вьъбгиймнптшщєԍԋѡβγεητωμςŋɩ", "bbbbruumhntwweghwbyentwucni")

_LATIN = re.compile("[A-Za-z]")
_FOREIGN = re.compile("[\u0370-\u058fɑɡ]")
_IN_GREEK = re.compile("[\u0370-\u03ff]")
_ONLY_LATIN = re.compile(f"[A-Za-z](?<![{_THEIR_LATIN}])")
_ONLY_FOREIGN = re.compile(f"[\u0370-\u058f](?<![{_ALIKE}])")
_WORD = re.compile(r"([^\W\d_]+)")

_Script = Literal["plain", "disguised", "foreign", "masked", "both", "either"]
"""A `disguised` word is Latin with foreign look-alikes in it, and a `masked` one is the reverse."""


def as_latin(word: str) -> str:
    """What a word of look-alikes and accents reads as among Latin ones, in the same length."""
    return word if word.isascii() else "".join(map(_latin_letter, word))


@lru_cache(maxsize=4096)
def _latin_letter(letter: str) -> str:
    base = unicodedata.normalize("NFD", letter)[0]
    return unaccented(base.translate(_TO_LATIN).translate(_NEARLY_LATIN))


def unmix_scripts(text: str) -> str:
    """Rewrites look-alike letters in the script of the text around them, keeping its length."""
    if text.isascii() or not _FOREIGN.search(text):
        return text
    parts = _WORD.split(text)
    words = parts[1::2]
    mostly_latin = len(_ONLY_LATIN.findall(text)) > len(_ONLY_FOREIGN.findall(text))
    scripts = list(map(_script, words))
    before, after = _nearest_telling(scripts), _nearest_telling(scripts[::-1])[::-1]
    for at, script in enumerate(scripts):
        if script != "plain" and (script != "foreign" or mostly_latin):
            parts[2 * at + 1] = _unmixed(words[at], script, (before[at], after[at]), mostly_latin)
    return "".join(parts)


def _script(word: str) -> _Script:
    if _ONLY_LATIN.search(word):
        return "both" if _ONLY_FOREIGN.search(word) else "disguised" if _FOREIGN.search(word) else "plain"
    if _ONLY_FOREIGN.search(word):
        return "masked" if _LATIN.search(word) else "foreign"
    return "either" if word.isascii() or _FOREIGN.search(word) else "plain"


def _nearest_telling(scripts: list[_Script]) -> list[_Script]:
    """For each word, the script of the last one before it that could not be of either."""
    found: list[_Script] = ["either"]
    for script in scripts[:-1]:
        found.append(found[-1] if script == "either" else script)
    return found


def _unmixed(word: str, script: _Script, beside: tuple[_Script, _Script], mostly_latin: bool) -> str:
    """A word wholly of look-alikes goes by its neighbours, so that a quotation keeps its own script."""
    if script == "disguised":
        return word.translate(_TO_LATIN)
    if script == "either":
        if "disguised" in beside or (mostly_latin and "foreign" not in beside):
            return word.translate(_TO_LATIN)
        if word.isascii() and "masked" not in beside:
            return word
    elif mostly_latin and (script != "foreign" or "both" in beside) and (latin := as_latin(word)).isascii():
        return latin
    return word if script == "both" else word.translate(_TO_GREEK if _IN_GREEK.search(word) else _TO_CYRILLIC)
