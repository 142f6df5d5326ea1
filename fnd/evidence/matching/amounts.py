"""Numbers in English text: "40,000", "40k" and "forty thousand" are one amount."""

import re

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

VALUES = {word: value for value, word in enumerate(_SMALL.split())}
VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
ANY_SCALE = SCALES | SHORT_SCALES

_FIGURE = re.compile(r"\d{1,15}(?:\.\d{1,15})?")


def value_of(word: str) -> float | None:
    """Of a word in lower case, without its thousands' separators."""
    return float(word) if _FIGURE.fullmatch(word) else VALUES.get(word)


def in_figures(value: float) -> str:
    return f"{value:.15g}"
