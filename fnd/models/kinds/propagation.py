"""What a post's share tree adds to the log-odds that the same network gives its content alone."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
import torch
from msgspec import Meta, Struct

from fnd.errors import SetupError
from fnd.models.geometric import Batch
from fnd.models.parts import Hardware, Matrix, Rows, Weights
from fnd.models.share_graph import graph_of
from fnd.models.transgnn import TransGNN, tensors_of
from fnd.posts.post import Share

_CITED = 3
_LEAST_SWAY = 1e-4


class Propagation:
    """A row is those log-odds, and then the places of the shares that swayed them most, padded with -1.

    Trees run one by one on the CPU: they are small, and so no post depends on its batch.
    """

    text_cost: ClassVar[int] = 0

    class Options(Struct):
        """A tree of under `full_size` shares is smaller than those learned from, and counts in proportion."""

        nodes: Annotated[int, Meta(ge=1)]
        full_size: Annotated[int, Meta(ge=1)]

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._options = options
        self._scalings = weights["node_scaling"], weights["summary_scaling"]
        self._model = TransGNN(len(weights["from_content"])).eval().requires_grad_(False)
        try:
            self._model.load_state_dict({key: torch.tensor(weights[key]) for key in self._model.state_dict()})
        except RuntimeError:
            raise SetupError(
                "the bundle's `propagation` weights have the wrong shape: train it again"
            ) from None

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        contents = np.hstack([np.empty((len(rows.posts), 0)), *inputs])
        found = np.tile([0.0] + [-1.0] * _CITED, (len(rows.posts), 1))
        for row, post, content in zip(found, rows.posts, contents, strict=True):
            if post.shares:
                row[0], places = self._read(post.shares, torch.tensor(content[None], dtype=torch.float32))
                row[1 : 1 + len(places)] = places
        return found

    def _read(self, shares: Sequence[Share], content: torch.Tensor) -> tuple[float, list[int]]:
        model, graph = self._model, graph_of(shares, self._options.nodes)
        tree = Batch.from_data_list([tensors_of(graph, *self._scalings)])
        states, attention, pooled = model.attend(tree)
        # Attention alone does not say which way a share pushed, so each is left out of the sum in turn.
        without_each = (pooled - attention * states) / (1 - attention).clamp(min=1e-6)
        given = content @ model.from_content
        fused = model.log_odds(given + model.tree_input(torch.cat([pooled, without_each]), tree.summary))
        added = float(fused[0] - model.log_odds(given)[0])
        sway = np.sign(added) * (fused[0] - fused[1:]).numpy()
        by_account: dict[str, int] = {}
        for node in np.argsort(-sway, kind="stable")[: np.count_nonzero(sway >= _LEAST_SWAY)]:
            by_account.setdefault(shares[graph.places[node]].account, graph.places[node])
        return added * min(1, len(shares) / self._options.full_size), list(by_account.values())[:_CITED]
