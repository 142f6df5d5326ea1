"""Choosing and scaling a post's hashed marks."""

import numpy as np

from fnd.models.kinds.marks import Marks, hashed
from fnd.training.workshop import Workshop

_LENGTHS = {
    "words": 1.0,
    "letters": 1.0,
    "shape": 0.5,
    "body": 2.0,
    "body_shape": 1.0,
    "layout": 1.0,
    "source": 1.0,
    "path": 1.0,
}
_FEWEST_POSTS = 2


def fit_marks(shop: Workshop) -> str:
    """A mark counts by how rare it is, and by how unevenly fake and real posts have it."""
    fake, weights, lengths = shop.train.fake, {}, {}
    for group, length in _LENGTHS.items():
        marks = hashed(shop.train.rows, group)
        buckets = np.flatnonzero(marks.getnnz(axis=0) >= _FEWEST_POSTS)
        if not len(buckets):
            continue
        fakes, real = (marks[rows].getnnz(axis=0)[buckets] + 1 for rows in (fake, ~fake))
        rarity = np.log(len(fake) / (fakes + real - 2)) + 1
        unevenness = np.abs(np.log(fakes / fakes.sum()) - np.log(real / real.sum()))
        lengths[group] = length
        weights[f"{group}.buckets"] = buckets.astype(np.int32)
        weights[f"{group}.scales"] = np.sqrt(rarity * unevenness).astype(np.float16)
    return shop.add("marks", "marks.v1", options=Marks.Options(lengths), weights=weights)
