"""Sentences that repeat one another, in any word order and with any endings."""

from itertools import pairwise

from fnd.features.measure import NOTHING, Measure
from fnd.features.reading import Page, Range, Reading

_FEWEST_STEMS = 3
_LEAST_OVERLAP = 0.6
# Each sentence is compared with this many before it, which keeps the time linear.
_LOOK_BACK = 40


def paraphrase(reading: Reading) -> Measure:
    """The share of sentences that have a twin. A body that restates its headline is only doing its job."""
    count, spans = reading.collect(_twins)
    if not count:
        return NOTHING
    return Measure(count / sum(len(page.sentence_bounds()) - 1 for page in reading.pages), spans)


def _twins(page: Page) -> list[Range]:
    bounds = page.sentence_bounds()
    if len(bounds) < 3:
        return []
    earlier: list[tuple[set[str], Range]] = []
    twins: set[Range] = set()
    said: set[str] = set()
    for first, end in pairwise(map(page.token_index, bounds)):
        stems = set(map(page.stem, page.tokens[first:end])) - {""}
        if len(stems) >= _FEWEST_STEMS:
            sentence = page.token_range(first, end - 1)
            may_repeat = len(stems & said) >= _LEAST_OVERLAP * len(stems)
            for other, where in earlier[-_LOOK_BACK:] if may_repeat else ():
                common = len(stems & other)
                if common > 2 and common >= _LEAST_OVERLAP * (len(stems) + len(other) - common):
                    twins.update((where, sentence))
            earlier.append((stems, sentence))
            said |= stems
    return sorted(twins)
