"""From findings to a verdict."""

import math

from fnd.evidence.matching.matcher import ClaimMatch
from fnd.evidence.sources.ratings import Sources
from fnd.explain.conclusion import conclude, not_assessed
from fnd.models.bundle import Bundle
from fnd.scoring.combining import contributions
from fnd.scoring.confidence import confidence
from fnd.scoring.discussion import may_be_discussing
from fnd.scoring.findings import Findings, find
from fnd.scoring.observed import Observed
from fnd.scoring.overrides import LEAST_RISK, overrides
from fnd.scoring.policy import Policy
from fnd.scoring.signals import logit, sigmoid
from fnd.scoring.verdict import Label, Match, Signal, Verdict

_DIGITS = 4
_MATCHES_SHOWN = 3
_LOW_RISK = 0.35
_RISK_WHEN_FALSE = 0.95


class Scorer:
    def __init__(self, bundle: Bundle, policy: Policy) -> None:
        self._bundle = bundle
        self._policy = policy

    def score(self, seen: Observed, sources: Sources) -> Verdict:
        manifest = self._bundle.manifest
        findings = find(seen, manifest, sources)
        checks, added = findings.checks, contributions(manifest.combiner, findings.signals)
        signals = {
            name: Signal(round(each.score, _DIGITS), round(added[name], _DIGITS), each.evidence)
            for name, each in findings.signals.items()
        }
        log_odds = manifest.combiner.base + sum(each.contribution for each in signals.values())
        fired = overrides(seen, findings.source, checks)
        least = _RISK_WHEN_FALSE if checks.settles_false else LEAST_RISK if fired else None
        lift = (
            0.0 if least is None else max(0, math.ceil((logit(least) - log_odds) * 10**_DIGITS)) / 10**_DIGITS
        )
        risk = sigmoid(log_odds + lift)
        # A bundle trained mostly on fakes starts high: that is no ground against a post it cannot read.
        grounds = risk if seen.prediction else sigmoid(log_odds - max(0, manifest.combiner.base))
        label = _label(seen, findings, risk, bool(fired) or grounds > manifest.threshold)
        flags = fired + _flags(seen, findings)
        assessed = label != "NOT_ASSESSED"
        settled = checks.settles_false or (label == "TRUE" and checks.settles_true)
        verdict = Verdict(
            id=seen.post.id,
            version=1 if seen.post.version is None else seen.post.version,
            verdict=label,
            risk=risk if assessed else None,
            confidence=confidence(seen, signals, settled) if assessed else "LOW",
            action="review",
            base=manifest.combiner.base,
            override=lift,
            signals=signals,
            features=_features(seen, checks.confirmation),
            flags=flags,
            matches=_matches(seen, findings),
            explanation="",
            model=self._bundle.id,
            language=seen.analysis.language,
        )
        verdict.action = self._policy.action(verdict, seen.post.reach, may_be_discussing(seen, checks))
        unread = None if seen.prediction else not_assessed(seen.analysis.language, manifest.languages)
        verdict.explanation = conclude(verdict, checks, seen.share_read, unread)
        return verdict


def _label(seen: Observed, findings: Findings, risk: float, flagged: bool) -> Label:
    if findings.checks.settles_false:
        return "FALSE"
    if flagged:
        return "LIKELY_FALSE"
    if seen.prediction is None:
        return "NOT_ASSESSED"
    well_rated = findings.source is not None and findings.source.well_rated and not findings.checks.against
    return "TRUE" if risk < _LOW_RISK and (well_rated or findings.checks.settles_true) else "UNCERTAIN"


def _flags(seen: Observed, findings: Findings) -> list[str]:
    source, discussed = findings.source, findings.checks.discussed
    raised = {
        "satire": source and source.satire,
        "imitated_link": source and source.linked_imitation,
        "mentions_false_claim": discussed
        and (discussed.stance, discussed.claim.rating) == ("mentions", "false"),
        "partly_read": seen.share_read < 1,
    }
    return [flag for flag, is_raised in raised.items() if is_raised]


def _features(seen: Observed, confirmation: float) -> dict[str, float]:
    values = {
        name: each.value and round(each.value, _DIGITS) for name, each in seen.analysis.features.items()
    }
    return {**values, "fact_confirmation": round(confirmation, _DIGITS)} if values else values


def _matches(seen: Observed, findings: Findings) -> list[Match]:
    """Best first, and always with the one that counted against the post."""
    shown = list(seen.matches[:_MATCHES_SHOWN])
    if (against := findings.checks.against) and against not in shown:
        shown[-1] = against
    return list(map(_match, shown))


def _match(found: ClaimMatch) -> Match:
    claim = found.claim
    return Match(
        claim.id,
        found.similarity,
        found.stance,
        claim.rating,
        claim.url,
        claim.text,
        claim.publisher,
        claim.reviewed_at,
    )
