"""Every signal's finding on one post."""

from typing import NamedTuple

from fnd.evidence.sources.ratings import Sources
from fnd.models.bundle import Manifest
from fnd.scoring import style_signals
from fnd.scoring.claims_signal import claims, trusted_reports
from fnd.scoring.fact_checks import FactChecks, weigh_matches
from fnd.scoring.freshness_signal import freshness
from fnd.scoring.observed import Observed
from fnd.scoring.propagation_signal import propagation
from fnd.scoring.signals import Finding
from fnd.scoring.source_signal import SourceReport, assess_source


class Findings(NamedTuple):
    """A signal without input is not in `signals`."""

    signals: dict[str, Finding]
    source: SourceReport | None
    checks: FactChecks


def find(seen: Observed, manifest: Manifest, sources: Sources) -> Findings:
    source = assess_source(seen.post, sources)
    checks = weigh_matches(seen.matches)
    reports = trusted_reports(seen, sources)
    found = {"source": source.finding if source else None, "claims": claims(seen, checks, reports)}
    if seen.prediction:
        consensus = style_signals.consensus(seen, seen.prediction, manifest.combiner.article_trust)
        found["language"] = _yielding(style_signals.language(seen, manifest.features), checks)
        found["freshness"] = freshness(seen, any(report.stance == "asserts" for report in reports))
        found["consensus"] = _yielding(consensus, checks)
        if spread := seen.prediction.spread:
            found["propagation"] = _yielding(propagation(seen.post.shares, spread), checks)
    return Findings({name: each for name, each in found.items() if each}, source, checks)


def _yielding(style: Finding, checks: FactChecks) -> Finding:
    """Style gives way to evidence: it neither accuses a debunker nor clears a soberly worded hoax."""
    lifted = checks.excused if style.pull > 0 else min(1.0, 2 * checks.weight)
    return style._replace(pull=style.pull * (1 - lifted)) if lifted else style
