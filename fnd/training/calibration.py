"""Calibration on held-out posts: the combiner's weights, and the threshold."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from fnd.errors import InputError
from fnd.evidence.sources.ratings import Sources
from fnd.models.bundle import Bundle, Combiner, Manifest
from fnd.models.linear import Prediction
from fnd.models.parts import Weights
from fnd.scoring.findings import find
from fnd.scoring.observed import Observed
from fnd.scoring.policy import Policy
from fnd.scoring.scorer import Scorer
from fnd.scoring.signals import Finding
from fnd.training.log_loss import fit_logistic
from fnd.training.prepared import Prepared
from fnd.training.recipe import Recipe

# The head has already seen the features, so the data alone would often give `language` no weight.
LEAST_WEIGHTS = {"consensus": 0.05, "language": 0.5, "propagation": 0.0}
# Labelled sets have no fact-checks, and their addresses and dates mostly tell how they were collected.
STATED_WEIGHTS = {"source": 3.0, "claims": 5.0, "freshness": 0.3}
_PENALTY = 1.0


def calibrate(
    manifest: Manifest, weights: Weights, valid: Prepared, predictions: list[Prediction], recipe: Recipe
) -> tuple[Bundle, NDArray[np.float64]]:
    """The bundle with its combiner and threshold, and the risk that it gives each validation post."""
    sources, now = Sources(), datetime.now(UTC)
    cases = zip(valid.examples, valid.analyses, predictions, strict=True)
    seen = [
        Observed(each.post, each.post.published_at or now, analysis, guess) for each, analysis, guess in cases
    ]
    findings = [find(each, manifest, sources).signals for each in seen]
    manifest = replace(
        manifest, combiner=recipe.combiner or _fit_combiner(manifest.combiner, findings, valid)
    )
    scorer = Scorer(Bundle(manifest, weights), Policy())
    risks = np.array([scorer.score(each, sources).risk for each in seen])
    manifest = replace(manifest, threshold=_threshold(risks, valid, recipe.false_flag_rates))
    return Bundle(manifest, weights), risks


def _fit_combiner(stated: Combiner, findings: Sequence[Mapping[str, Finding]], valid: Prepared) -> Combiner:
    """Logistic regression on the style signals, beside the stated ones. None may count the wrong way."""

    def pulls(names: Iterable[str]) -> NDArray[np.float64]:
        return np.array([[each[name].pull if name in each else 0.0 for each in findings] for name in names]).T

    spreading = any("propagation" in each for each in findings)
    learned = {name: least for name, least in LEAST_WEIGHTS.items() if spreading or name != "propagation"}
    given = pulls(STATED_WEIGHTS) @ list(STATED_WEIGHTS.values())
    inputs = np.column_stack([pulls(learned), np.ones(len(findings))])
    start = np.array([1.0] * len(learned) + [0.0])
    lowest = [*learned.values(), None]
    fitted = fit_logistic(
        lambda weights: inputs @ weights + given, inputs.T.dot, valid, start, _PENALTY, lowest
    )
    *weights, base = fitted.round(4).tolist()
    return replace(stated, base=base, weights=dict(zip(learned, weights, strict=True)) | STATED_WEIGHTS)


def _threshold(risks: NDArray[np.float64], valid: Prepared, rates: Mapping[str, float]) -> float:
    """The lowest risk, from 0.5 up, that each group's real posts pass no oftener than its rate allows."""
    threshold = 0.5
    for group, rate in rates.items():
        real = np.sort(risks[[not each.fake and each.group == group for each in valid.examples]])
        if not len(real):
            raise InputError(f"no real validation posts in the group `{group}`")
        threshold = max(threshold, float(real[-1 - int(rate * len(real))]))
    return math.ceil(threshold * 1e6) / 1e6
