"""What a feature adds to a bundle's risk, on posts that the LLM did not see."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from fnd.training.metrics import Assessed

Column = NDArray[np.float64]


class Gain(Struct, frozen=True):
    """Higher gains are better. `weight` is the feature's in logits: over 0, it marks fakes."""

    auc: float
    auc_gain: float
    log_loss: float
    log_loss_gain: float
    standard_error: float
    weight: float
    posts_matched: int


def measure_gain(train: Assessed, valid: Assessed, on_train: Column, on_valid: Column) -> Gain:
    """A logistic model on logit(risk) and the feature, against the same without the feature."""
    auc_before, losses_before, _ = _trial(train, valid, 0 * on_train, 0 * on_valid)
    auc, losses, weight = _trial(train, valid, on_train, on_valid)
    saved = losses_before - losses
    figures = (auc, auc - auc_before, losses.mean(), saved.mean(), saved.std() / len(saved) ** 0.5, weight)
    auc, auc_gain, loss, loss_gain, error, weight = (round(float(each), 5) for each in figures)
    return Gain(auc, auc_gain, loss, loss_gain, error, weight, int(np.count_nonzero(on_valid)))


def _trial(
    train: Assessed, valid: Assessed, on_train: Column, on_valid: Column
) -> tuple[float, Column, float]:
    model = LogisticRegression(tol=1e-6, max_iter=1000).fit(_inputs(train, on_train), train.fake)
    logits = model.decision_function(_inputs(valid, on_valid))
    losses = np.logaddexp(0, np.where(valid.fake, -logits, logits))
    return roc_auc_score(valid.fake, logits), losses, model.coef_[0, 1]


def _inputs(scored: Assessed, feature: Column) -> Column:
    return np.column_stack([logit(scored.risks.clip(1e-6, 1 - 1e-6)), feature])
