"""The log loss of weighted posts, and its minimum under an L2 penalty."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from fnd.training.prepared import Prepared

Array = NDArray[Any]


def log_loss(log_odds: Array, data: Prepared) -> float:
    return float(data.weights @ np.logaddexp(0, np.where(data.fake, -log_odds, log_odds)))


def fit_logistic(
    forward: Callable[[Array], Array],
    backward: Callable[[Array], Array],
    data: Prepared,
    start: Array,
    penalty: float,
    lowest: Sequence[float | None] | None = None,
) -> Array:
    """Minimises the log loss of a linear map, given with its transpose."""
    fake, importance = data.fake, data.weights

    def objective(weights: Array) -> tuple[float, Array]:
        log_odds = forward(weights)
        gradient = backward(importance * (expit(log_odds) - fake)) + penalty * weights
        return log_loss(log_odds, data) + penalty * (weights @ weights) / 2, gradient

    bounds = [(bound, None) for bound in lowest] if lowest else None
    options = {"maxiter": 150, "maxcor": 5, "ftol": 1e-5}
    return np.asarray(
        minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    )
