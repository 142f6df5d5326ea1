"""Confidence: how much there was to go on, apart from which way it points."""

from collections.abc import Mapping

from fnd.scoring.observed import Observed
from fnd.scoring.verdict import Confidence, Signal

_FEW_WORDS, _MANY_WORDS = 12, 50
_MANY_SIGNALS = 4
_WEIGHTY = 0.7


def confidence(seen: Observed, signals: Mapping[str, Signal], settled: bool) -> Confidence:
    """A fact-check that settles the post earns HIGH; wording alone never does."""
    if settled:
        return "HIGH"
    weighty = {
        name: each.contribution > 0 for name, each in signals.items() if abs(each.contribution) > _WEIGHTY
    }
    beyond_style = bool(weighty.keys() - {"consensus", "language", "propagation"})
    points = (
        (seen.analysis.words >= _FEW_WORDS)
        + (seen.analysis.words >= _MANY_WORDS)
        + bool(seen.feature("entities").value)
        + (len(signals) >= _MANY_SIGNALS)
        + 2 * beyond_style
        - 2 * (len(set(weighty.values())) > 1)
        - (seen.share_read < 0.5)
    )
    if points >= 4 and beyond_style:
        return "HIGH"
    return "MEDIUM" if points >= 2 else "LOW"
