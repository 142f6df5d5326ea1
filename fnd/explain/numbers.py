"""Numbers in English text, in digits or words, in a form that can be compared."""

import re

from fnd.evidence.matching.amounts import AMOUNT, SCALES, value_of

_NUMBER = re.compile(
    rf"(?P<amount>{AMOUNT.pattern})(?P<percent> ?(?i:%|per ?cent))?"
    rf"|\b(?i:(?:{'|'.join(SCALES)})s|tens|dozens?|half|twice|thrice|thirds|quarters?|\w{{3,9}}fold)\b"
)


def numbers_in(text: str) -> list[str]:
    """`ninety-one percent` and `91%` both give `91%`. A lone `one` is taken for the pronoun."""
    found = (match for match in _NUMBER.finditer(text) if match[0].lower() != "one")
    return [
        value_of(each["amount"]) + "%" * bool(each["percent"]) if each["amount"] else each[0].lower()
        for each in found
    ]
