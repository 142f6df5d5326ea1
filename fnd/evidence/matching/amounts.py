"""Numbers in English text: "40,000", "40k" and "forty thousand" are one amount."""

import re

_UNITS = "one two three four five six seven eight nine"
_SMALL = f"zero {_UNITS} ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

VALUES = {word: value for value, word in enumerate(_SMALL.split())}
VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_ANY_SCALE = SCALES | {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}


def _any(words: str) -> str:
    return rf"(?ai:{'|'.join(words.split())})\b"


_SCALE = _any(" ".join(SCALES))
_SPELLED = rf"(?:{_any(_TENS)}(?:[ -]{_any(_UNITS)})?|{_any(_SMALL)})"
_FIGURE = r"\d++(?:,\d{3}(?!\d))*+(?:\.\d++)?"
# A small "m" is metres or minutes, unless it counts money.
AMOUNT = re.compile(
    rf"(?<=[$€£¥₹]){_FIGURE}[mb]\b|{_FIGURE}(?:(?:[kKMB]|{_any('mn bn tn')})\b|(?:[ -]?{_SCALE}){{0,2}})"
    rf"|\b(?:{_SPELLED}|{_SCALE})(?:(?:(?<=red)|(?<=and)|(?<=ion))(?: and)? {_SPELLED}|[ -]{_SCALE}){{0,8}}"
)


def value_of(amount: str) -> str:
    """In figures, what AMOUNT has matched."""
    total = group = 0.0
    for part in re.findall(r"[a-z]+|[\d,.]+", amount.lower()):
        if part == "hundred":
            group = (group or 1) * _ANY_SCALE[part]
        elif part in _ANY_SCALE:
            total, group = total + (group or 1) * _ANY_SCALE[part], 0
        elif part != "and":
            group += VALUES[part] if part in VALUES else float(part.replace(",", ""))
    return f"{total + group:.15g}"
