"""Decision trees: a random forest's, which are averaged, or boosted ones, which are summed."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fnd.errors import SetupError
from fnd.models.parts import Hardware, Matrix, Rows, Weights, side_by_side

LEAF = -1
LEAST_CHANCE = 0.001  # a unanimous forest would otherwise give infinite log-odds
_BATCH = 256


class Trees:
    """All trees' nodes are in one list. A post goes to the first child if its column is at most the value.

    A leaf's value is a chance of fake if the trees `vote`, and otherwise log-odds.
    """

    text_cost: ClassVar[int] = 0

    class Options(Struct):
        vote: bool

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._vote, self.importances = options.vote, weights["importances"]
        self._roots, self._children = weights["roots"], weights["children"]
        self._columns, self._values = weights["columns"], weights["values"]
        if not self._is_whole():
            raise SetupError("the bundle's trees are damaged: train it again")

    def _is_whole(self) -> bool:
        """Children come after their parents, so every walk ends."""
        count = len(self._values)
        if self._children.shape != (count, 2) or self._columns.shape != (count,) or not len(self._roots):
            return False
        forks = np.flatnonzero(self._columns != LEAF)
        ranges = [
            (forks[:, None] + 1, self._children[forks], count),
            (0, self._roots, count),
            (0, self._columns[forks], len(self.importances)),
        ]
        return all(((low <= found) & (found < high)).all() for low, found, high in ranges)

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        matrix = side_by_side(inputs)
        totals = np.zeros((matrix.shape[0], 1))
        for start in range(0, len(totals), _BATCH):
            some = matrix[start : start + _BATCH]
            dense = np.asarray(some if isinstance(some, np.ndarray) else some.toarray(), np.float32)
            totals[start : start + _BATCH, 0] = self._leaf_values(dense).sum(axis=1)
        if not self._vote:
            return totals
        chances = (totals / len(self._roots)).clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
        return np.log(chances / (1 - chances))

    def _leaf_values(self, dense: NDArray[np.float32]) -> NDArray[Any]:
        """Walks every post down every tree at once."""
        nodes = np.tile(self._roots, len(dense))
        walking = np.arange(len(nodes))
        while len(walking := walking[self._columns[nodes[walking]] != LEAF]):
            at = nodes[walking]
            above = dense[walking // len(self._roots), self._columns[at]] > self._values[at]
            nodes[walking] = self._children[at, above.view(np.int8)]
        return np.asarray(self._values[nodes]).reshape(len(dense), -1)
