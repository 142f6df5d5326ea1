"""Numbers in English text, in digits or words, in a form that can be compared."""

import re

from fnd.evidence.matching.amounts import ANY_SCALE, SCALES, SHORT_SCALES, VALUES, in_figures

_ANY_WORD = "|".join(VALUES | SCALES)
_NUMBER = re.compile(
    rf"(?P<amount>(?:\d++(?:,\d{{3}})*+(?:\.\d++)?(?:(?:{'|'.join(SHORT_SCALES)})\b)?"
    rf"|\b(?:{_ANY_WORD})\b)(?:[ -](?:{_ANY_WORD})\b)*+)"
    r"(?P<percent> ?(?:%|per ?cent))?"
    rf"|\b(?:(?:{'|'.join(SCALES)})s|tens|dozens?|half|twice|thrice|thirds|quarters?|\w{{3,9}}fold)\b"
)


def numbers_in(text: str) -> list[str]:
    """`ninety-one percent` and `91%` both give `91%`. A lone `one` is taken for the pronoun."""
    found = (match for match in _NUMBER.finditer(text.lower()) if match[0] != "one")
    return [
        _value(each["amount"]) + "%" * bool(each["percent"]) if each["amount"] else each[0] for each in found
    ]


def _value(amount: str) -> str:
    total = group = 0.0
    for part in re.findall(r"[a-z]+|[\d,.]+", amount):
        if part == "hundred":
            group = (group or 1) * ANY_SCALE[part]
        elif part in ANY_SCALE:
            total, group = total + (group or 1) * ANY_SCALE[part], 0
        else:
            group += VALUES[part] if part in VALUES else float(part.replace(",", ""))
    return in_figures(total + group)
