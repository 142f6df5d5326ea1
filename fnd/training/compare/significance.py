"""Whether one bundle is right more often than another by more than chance."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from fnd.training.metrics import Assessed

_LEVEL = 0.05


def pairwise(assessed: Mapping[str, Assessed]) -> list[dict[str, Any]]:
    """McNemar's exact test for each pair, with Holm's correction for the number of pairs."""
    tests = [
        {"first": first, "second": second, **_mcnemar(assessed[first], assessed[second])}
        for first, second in combinations(assessed, 2)
    ]
    corrected = multipletests([test["p"] for test in tests], method="holm")[1].tolist() if tests else []
    return [test | {"p_holm": p, "differ": p < _LEVEL} for test, p in zip(tests, corrected, strict=True)]


def _mcnemar(first: Assessed, second: Assessed) -> dict[str, Any]:
    _, in_first, in_second = np.intersect1d(first.places, second.places, return_indices=True)
    table = np.bincount(2 * first.right[in_first] + second.right[in_second], minlength=4).reshape(2, 2)
    return {
        "posts": len(in_first),
        "only_first_right": int(table[1, 0]),
        "only_second_right": int(table[0, 1]),
        "p": float(mcnemar(table, exact=True).pvalue),
    }
