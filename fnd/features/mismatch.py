"""A headline about something that its body doesn't mention. One that contradicts the body goes unseen."""

from fnd.features.measure import MOST_SPANS, NOTHING, Measure
from fnd.features.reading import Reading

_FEWEST_STEMS, _FEWEST_BODY_TOKENS = 3, 25
# Shares of the headline's words found in the body. Fitted on FNC-1's training split.
_UNRELATED, _RELATED = 0.2, 0.5


def mismatch(reading: Reading) -> Measure:
    if len(reading.pages) < 2:
        return NOTHING
    title, body = reading.pages
    stems = list(map(title.stem, title.tokens))
    promised = set(stems) - {""}
    if len(promised) < _FEWEST_STEMS or len(body.tokens) < _FEWEST_BODY_TOKENS:
        return NOTHING
    missing, kept = set(promised), 0.0
    for stem in filter(missing.__contains__, map(body.stem, body.tokens)):
        missing.remove(stem)
        if (kept := 1 - len(missing) / len(promised)) >= _RELATED:  # mostly within the first sentences
            return NOTHING
    words = [title.token_range(index, index) for index, stem in enumerate(stems) if stem in missing]
    value = min(1.0, (_RELATED - kept) / (_RELATED - _UNRELATED))
    return Measure(value, [title.passage.span(*word) for word in words[:MOST_SPANS]])
