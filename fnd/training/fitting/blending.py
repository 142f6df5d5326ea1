"""Blending heads on the validation posts."""

from collections.abc import Sequence

import numpy as np

from fnd.training.log_loss import fit_logistic
from fnd.training.workshop import Workshop

_PULL_TO_EQUAL = 20.0


def fit_blend(shop: Workshop, heads: Sequence[str]) -> str:
    """Shares start equal and move only as far as the posts warrant, so a small file cannot mislead much."""
    votes = np.column_stack([*map(shop.log_odds, heads), np.ones(len(shop.valid.examples))])
    equal = np.array([1 / len(heads)] * len(heads) + [0.0])
    lowest = [*-equal[:-1], None]
    moved = fit_logistic(
        lambda change: votes @ (equal + change), votes.T.dot, shop.valid, 0 * equal, _PULL_TO_EQUAL, lowest
    )
    *shares, bias = (equal + moved).tolist()
    blend = shop.blend("blend", heads, shares, bias)
    lines = [
        f"| {head} | {share:.2f} | {shop.accuracy(head):.3f} |"
        for head, share in zip([*heads, blend], [*shares, 1.0], strict=True)
    ]
    shop.note("\n".join(["| head | share | validation accuracy |", "|---|---|---|", *lines]))
    return blend
