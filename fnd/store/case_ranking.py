"""How urgent a case is, in points."""

import math
from datetime import UTC, datetime

GROWTH_SECONDS = 3600.0

_POINTS_FOR_RISK = 4.0
_POINTS_A_DAY = 1.0
# A person is waiting for these, and the model's low risk is no reason to put them off.
_POINTS_FOR_ORIGIN = {"appeal": 6.0, "report": 3.0, "second_look": 2.0, "edit": 1.0}
_EPOCH = datetime(2026, 1, 1, tzinfo=UTC)


def priority(
    origin: str, opened_at: datetime, risk: float, audience: int, growth: float, reports: int = 0
) -> float:
    """Only differences have meaning.

    All cases gain by waiting, and at one rate, so a later case can be marked down once instead.
    """
    lateness = (opened_at - _EPOCH).total_seconds() / 86_400
    spread = math.log10(max(1, audience)) + math.log10(1 + growth) + math.log10(1 + reports)
    return _POINTS_FOR_ORIGIN.get(origin, 0.0) + _POINTS_FOR_RISK * risk + spread - _POINTS_A_DAY * lateness


def decayed(growth: float, seconds: float) -> float:
    """Each post that joins adds 1 and fades over an hour, so the sum is a rate in posts an hour."""
    left = growth * math.exp(-max(0.0, seconds) / GROWTH_SECONDS)
    return left if left >= 0.1 else 0.0
