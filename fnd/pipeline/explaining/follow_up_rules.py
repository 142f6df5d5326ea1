"""Which verdicts are owed a narrative or a look-up."""

from fnd.scoring.verdict import Verdict
from fnd.settings import Settings
from fnd.store.work.follow_ups import KINDS, Kind


def kinds_served(settings: Settings) -> list[Kind]:
    """What a process with these settings can do."""
    served = {
        "narrative": settings.llm_url or settings.llm_model,
        "lookup": settings.factcheck_key or settings.news_url,
    }
    return [kind for kind in KINDS if served[kind]]


class FollowUpRules:
    def __init__(self, settings: Settings, threshold: float) -> None:
        self._settings = settings
        self._threshold = threshold
        named = settings.follow_ups
        self.kinds = kinds_served(settings) if named is None else [kind for kind in KINDS if kind in named]

    def owed(self, verdict: Verdict, cause: str) -> list[Kind]:
        kinds: list[Kind] = []
        if "narrative" in self.kinds and verdict.flagged:
            kinds.append("narrative")
        if "lookup" in self.kinds and cause == "first" and self._is_in_doubt(verdict):
            kinds.append("lookup")
        return kinds

    def _is_in_doubt(self, verdict: Verdict) -> bool:
        if verdict.risk is None:
            return False
        low, high = self._settings.lookup_freshness_from, self._settings.lookup_freshness_to
        freshness = verdict.signals.get("freshness")
        near_threshold = abs(verdict.risk - self._threshold) < self._settings.lookup_risk_band
        return near_threshold or (freshness is not None and low <= freshness.score < high)
