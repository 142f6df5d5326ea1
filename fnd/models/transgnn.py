"""A graph attention network over share trees, and the layers that fuse it with a post's content."""

from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fnd.models.geometric import Batch, Data, GATConv, scatter, softmax
from fnd.models.share_graph import NODE_COLUMNS, SUMMARY_COLUMNS, ShareGraph, standardised

GRAPH_WIDTH = 16
HIDDEN_WIDTH = 64
_HEADS = 2


class Attended(NamedTuple):
    """Each node's state and its share of its tree's attention; each tree's sum of states so weighted."""

    states: Tensor
    attention: Tensor
    pooled: Tensor


def tensors_of(graph: ShareGraph, node_scaling: NDArray[Any], summary_scaling: NDArray[Any]) -> Data:
    return Data(
        x=torch.from_numpy(standardised(graph.nodes, node_scaling)),
        edge_index=torch.from_numpy(graph.edges),
        summary=torch.from_numpy(standardised(graph.summary[None], summary_scaling)),
    )


class TransGNN(nn.Module):  # type: ignore[misc]
    """One hidden layer over content and tree side by side. Either may be left out of the sum."""

    def __init__(self, content_width: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            GATConv(width, GRAPH_WIDTH // _HEADS, _HEADS, residual=True)
            for width in (NODE_COLUMNS, GRAPH_WIDTH)
        )
        self.gate = nn.Linear(GRAPH_WIDTH, 1)
        self.from_tree = nn.Linear(GRAPH_WIDTH + SUMMARY_COLUMNS, HIDDEN_WIDTH, bias=False)
        self.from_content = nn.Parameter(torch.zeros(content_width, HIDDEN_WIDTH))
        self.bias = nn.Parameter(torch.empty(HIDDEN_WIDTH).uniform_(-0.2, 0.2))
        self.last = nn.Linear(HIDDEN_WIDTH, 1)

    def attend(self, trees: Batch) -> Attended:
        states = trees.x
        for convolution in self.convolutions:
            states = nn.functional.elu(convolution(states, trees.edge_index))
        attention = softmax(self.gate(states), trees.batch)
        return Attended(states, attention, scatter(attention * states, trees.batch))

    def tree_input(self, pooled: Tensor, summary: Tensor) -> Tensor:
        joined = torch.cat([pooled, summary.expand(len(pooled), -1)], dim=1)
        return self.from_tree.forward(joined)

    def hidden(self, inputs: Tensor) -> Tensor:
        return torch.relu(inputs + self.bias)

    def log_odds(self, inputs: Tensor) -> Tensor:
        return self.last.forward(self.hidden(inputs))[:, 0]
