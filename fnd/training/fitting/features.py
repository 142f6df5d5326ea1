"""Standardising features for a head."""

from collections.abc import Sequence

import numpy as np

from fnd.models.kinds.features import Features
from fnd.models.linear import feature_matrix
from fnd.training.workshop import Workshop

_LEAST_SPREAD = 0.01  # or a feature that hardly occurs in training would swamp the rest when it does


def fit_features(shop: Workshop, names: Sequence[str], length: float | None = None) -> str:
    """Each column gets a spread of 1; or, with `length`, a row is about that long."""
    values = feature_matrix(shop.train.analyses, names)
    scale = values.std(axis=0).clip(_LEAST_SPREAD) * (np.sqrt(len(names)) / length if length else 1)
    weights = {"centre": values.mean(axis=0), "scale": scale}
    return shop.add("features", "features.v1", options=Features.Options(list(names)), weights=weights)
