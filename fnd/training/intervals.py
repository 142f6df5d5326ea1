"""95% intervals that stay wide for a perfect score on a few posts, where a bootstrap's would vanish."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest, norm

Interval = tuple[float, float]

_DRAWS = 20_000


def of_share(hits: NDArray[np.bool_]) -> Interval:
    """Wilson's."""
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return low, high


def of_f1(fake: NDArray[np.bool_], called: NDArray[np.bool_]) -> dict[str, Interval]:
    """From the confusion matrix's posterior under Jeffreys' prior."""
    counts = np.bincount(2 * fake + called, minlength=4)
    cleared, accused, missed, caught = np.random.default_rng(0).dirichlet(counts + 0.5, _DRAWS).T
    fakes, reals = (2 * right / (2 * right + accused + missed) for right in (caught, cleared))
    draws = {"f1": fakes, "macro_f1": (fakes + reals) / 2}
    return {name: (np.quantile(each, 0.025), np.quantile(each, 0.975)) for name, each in draws.items()}


def of_auc(auc: float, fakes: int, reals: int) -> Interval:
    """Newcombe's score interval: each AUC that Hanley and McNeil's variance puts within reach."""
    true = np.append(np.linspace(0, 1, 100_001), auc)
    spread = 1 + ((fakes + reals) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
    near = true[(true - auc) ** 2 <= norm.ppf(0.975) ** 2 * true * (1 - true) * spread / (fakes * reals)]
    return near.min(), near.max()
