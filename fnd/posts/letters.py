"""Styled, marked and invisible characters, folded to plain ones."""

import re
import unicodedata
from functools import lru_cache

# The combining marks that belong to no one script.
MARK = r"[\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f]"

_INVISIBLE = re.compile(
    rf"{MARK}|[\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\ufe00-\ufe0f\ufffc\U000e0000-\U000e0fff]"
)
# NFKC would turn the sigmas that look like a c into ones that don't.
_TYPOGRAPHY = str.maketrans("‘’‛ʼ´“”„‟«»‐‑ϲϹ", '\'\'\'\'\'""""""--сС')
_STYLED_NAME = re.compile(
    r"(?:LATIN LETTER SMALL CAPITAL|(?:NEGATIVE \w+|PARENTHESIZED) LATIN (?:CAPITAL|SMALL) LETTER) (\w)"
)
_CIRCLED_DIGITS = "⓿❶❷❸❹❺❻❼❽❾🄌➊➋➌➍➎➏➐➑➒🄋➀➁➂➃➄➅➆➇➈"
_CASELESS = re.compile("[\u1d00-\u1d22ʙɢʜɪʟɴʀʏꜰꜱ\U0001f110-\U0001f189]")
_MOST_HONEST_STRAYS = 2  # letters with a mark that makes no letter, such as a statistician's mean
_LATIN_VARIANT = re.compile(r"LATIN (?:\w+ )*?([A-Z])(?: WITH .*)?")
_ACCENTED = re.compile("[\u00c0-\u02af\u1d00-\u1eff\u2c60-\u2c7f\ua720-\ua7ff\uab30-\uab6f]")


@lru_cache(maxsize=8192)
def fold_letters(characters: str) -> str:
    """Of one character and its marks. A mark is kept only if the two make a letter."""
    unstyled = "".join(map(_unstyled, characters.translate(_TYPOGRAPHY)))
    return "".join(map(_visible, _INVISIBLE.sub("", unicodedata.normalize("NFKC", unstyled))))


def _unstyled(character: str) -> str:
    """For the styles that NFKC does not know."""
    if character in _CIRCLED_DIGITS:
        return str(unicodedata.digit(character))
    if styled := _STYLED_NAME.fullmatch(unicodedata.name(character, "")):
        return styled[1].lower() if "SMALL" in styled[0] else styled[1]
    return character


def _visible(character: str) -> str:
    if character.isspace():
        return character if character == "\n" else " "
    return "" if unicodedata.category(character) in ("Cf", "Cc", "Cs") else character


def in_case_after(previous: str, characters: str, folded: str) -> str:
    """Some styles have only capitals, and "b🅰llots" is one word."""
    return folded.lower() if previous.islower() and _CASELESS.match(characters) else folded


def restore_words(text: str, folded: set[str]) -> str:
    """Mends, keeping the length, what folding these characters one by one has left in `text`."""
    on_letters = (each for each in folded if each[0].isascii() and each[0].isalpha())
    if sum(len(unicodedata.normalize("NFC", each)) > 1 for each in on_letters) > _MOST_HONEST_STRAYS:
        text = unaccented(text)  # the marks that happened to make letters are no accents either
    return text.replace("ǫ", "q") if _CASELESS.search("".join(folded)) else text  # small capitals borrow it


def unaccented(text: str) -> str:
    """Of the same length. Only Latin letters change."""
    return text if text.isascii() else _ACCENTED.sub(lambda letter: _bare(letter[0]), text)


@lru_cache(maxsize=1024)
def _bare(letter: str) -> str:
    variant = _LATIN_VARIANT.fullmatch(unicodedata.name(letter, ""))
    if not variant:
        return letter
    return variant[1] if letter.isupper() else variant[1].lower()
