"""Fitting logistic regression."""

from collections.abc import Sequence
from typing import Any

from sklearn.linear_model import LogisticRegression

from fnd.training.workshop import Workshop


def fit_logistic_head(shop: Workshop, inputs: Sequence[str], **settings: Any) -> str:
    """`settings` are those of scikit-learn's LogisticRegression."""
    model = LogisticRegression(max_iter=1000, random_state=shop.seed, **settings)
    model.fit(shop.joined(inputs, "train"), shop.train.fake, sample_weight=shop.train.weights)
    weights = {"slopes": model.coef_[0].astype("float32"), "bias": model.intercept_}
    return shop.add("logistic", "logistic.v1", inputs, weights=weights)
