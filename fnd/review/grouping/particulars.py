"""Names, numbers and denials: change one and it is another claim, though no embedding shows it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fnd.evidence.matching.alignment import Word, with_amounts, words_in
from fnd.evidence.matching.words import NEGATIONS, stems

_DENIALS = NEGATIONS - {"without"}
_NAME_LETTERS = 4  # so that Canada is Canadian
_RUNS_ON = re.compile(r"[\w,%'] \Z")
_NATION = re.compile(r"\w{2,}(?:ians?|[bcm]ans?|[nmu]ese|[tnr]ish|eli)")
_IN_A_NAME = re.compile(r"(?:[^\W\d]-?|[#@]\w*)\Z")
# Embeddings put each of these beside its opposite.
_OPPOSITES = [
    [frozenset(stems(side)) for side in pair.split("/")]
    for pair in (
        "increase raise rise rose boost higher double strengthen/decrease lower reduce cut fall fell weaken",
        "cause trigger spread/cure prevent heal protect treat beat",
        "safe harmless healthy/unsafe dangerous harmful toxic deadly",
        "ban outlaw forbid prohibit illegal/allow legalise legalize permit legal require mandatory",
        "win won/lose lost",
        "open reopen/close shut",
        "support endorse approve/oppose reject veto",
        "alive survive/dead died",
        "positive/negative",
    )
]


class Particulars(NamedTuple):
    """`capitalised` adds to `names` the words that may only be starting a sentence.

    `poles` numbers the pairs of opposites that it uses one side of, with a sign for the side.
    """

    names: frozenset[str]
    capitalised: frozenset[str]
    numbers: frozenset[str]
    words: frozenset[str]
    denials: int
    poles: frozenset[int]


@lru_cache(maxsize=8192)
def particulars_of(text: str) -> Particulars:
    words = words_in(text, 0, len(text))
    capitalised = [word for word in words if word.is_name and not word.is_number]
    shouted = len(capitalised) > 0.7 * sum(bool(word.stem) for word in words)
    names = [word for word in capitalised if not shouted and _is_surely_a_name(text, word)]
    denials = sum(word.plain in _DENIALS for word in words)
    numbers, poles = _numbers(text, words), _poles({word.stem for word in words})
    return Particulars(_short(names), _short(capitalised), numbers, _short(words), denials, poles)


def _poles(present: set[str]) -> frozenset[int]:
    sides = (bool(present & one) - bool(present & other) for one, other in _OPPOSITES)
    return frozenset(number * side for number, side in enumerate(sides, 1) if side)


def _is_surely_a_name(text: str, word: Word) -> bool:
    if word.written.isupper() and len(word.written) > _NAME_LETTERS:
        return False
    return bool(_RUNS_ON.search(text[max(0, word.start - 2) : word.start]) or _NATION.fullmatch(word.plain))


def _short(words: Sequence[Word]) -> frozenset[str]:
    return frozenset(word.key[:_NAME_LETTERS] for word in words)


def _numbers(text: str, words: Sequence[Word]) -> frozenset[str]:
    meant = [word for word in words if not _is_no_count(text, word)]
    counts = (word for word in with_amounts(text, meant) if word.plain[0].isdecimal())
    return frozenset(word.plain for word in counts if text[word.start : word.end].lower() != "one")


def _is_no_count(text: str, word: Word) -> bool:
    """As in COVID-19."""
    return word.plain.isdigit() and bool(_IN_A_NAME.search(text[max(0, word.start - 20) : word.start]))


def differ(one: Particulars, other: Particulars) -> bool:
    """Leaving a name or number out is no conflict. Having another in its place is."""
    if any(-pole in other.poles for pole in one.poles):
        return True
    if one.numbers - other.numbers and other.numbers - one.numbers:
        return True
    return any(a.names - b.words and b.capitalised - a.words for a, b in ((one, other), (other, one)))


def strays(new: Particulars, known: Sequence[Particulars]) -> bool:
    """Whether it has a name, number or opposite in place of one that is usual among `known`.

    Without this, a wording that names no one would link every claim of its pattern.
    """
    own_number = new.numbers.difference(*(each.numbers for each in known))
    own_name = new.names.difference(*(each.words for each in known))
    poles = Counter(pole for each in known for pole in each.poles)
    return any(poles[-pole] > poles[pole] for pole in new.poles) or bool(
        (own_number and _usual([each.numbers for each in known]) - new.numbers)
        or (own_name and _usual([each.names for each in known]) - new.words)
    )


def _usual(sets: Sequence[frozenset[str]]) -> set[str]:
    counts = Counter(item for each in sets for item in each)
    return {item for item, count in counts.items() if 2 * count >= sum(map(bool, sets))}
