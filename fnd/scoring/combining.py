"""From findings to each signal's contribution to the log-odds."""

from collections.abc import Mapping

from fnd.models.bundle import Combiner
from fnd.scoring.signals import Finding, logit, sigmoid

_LEAST_MEAN = 1e-4


def contributions(combiner: Combiner, findings: Mapping[str, Finding]) -> dict[str, float]:
    if combiner.kind == "sum":
        return {name: combiner.weights[name] * each.pull for name, each in findings.items()}
    # The mean's log-odds are split in proportion to how far each signal moved it.
    moves = _moves_from_a_half(combiner.weights, findings)
    moved = sum(moves.values())
    mean = min(1 - _LEAST_MEAN, max(_LEAST_MEAN, 0.5 + moved))
    slope = logit(mean) / moved if abs(moved) > _LEAST_MEAN else 4.0  # that of logit at a half
    return {name: slope * move for name, move in moves.items()}


def _moves_from_a_half(weights: Mapping[str, float], findings: Mapping[str, Finding]) -> dict[str, float]:
    """The classifiers' probability fills the share of `claims` that evidence leaves open.

    That share is credited to `consensus`, or an explanation would pass wording off as a check of the claim.
    """
    moves = {name: weights[name] * (each.score - 0.5) for name, each in findings.items()}
    counted = set(findings)
    if "consensus" in findings:
        counted.add("claims")
        left_open = 1 - abs(findings["claims"].pull) if "claims" in findings else 1.0
        # These two pulls, unlike their scores, have given way to fact-checks.
        leaning = sigmoid(findings["consensus"].pull) - 0.5
        moves["consensus"] = (weights["consensus"] + left_open * weights["claims"]) * leaning
        moves["language"] = weights["language"] * (findings["language"].pull - 0.5)
    total = sum(weights[name] for name in sorted(counted))
    return {name: move / total for name, move in moves.items()}
