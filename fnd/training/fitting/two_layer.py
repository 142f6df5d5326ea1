"""Fitting a two-layer network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from fnd.models.parts import Matrix
from fnd.training.fitting.descent import Schedule, array_of, batch_size_for, descend, seeded_device
from fnd.training.workshop import Workshop

_LEAST_SPREAD = 1e-3
_RATE = 1e-3
_DROPOUT = 0.3


def fit_two_layer(
    shop: Workshop, inputs: Sequence[str], hidden: int = 64, epochs: int = 100, seed: int | None = None
) -> str:
    """Dense inputs are standardised for training, and the stored weights allow for it."""
    device = seeded_device(shop, seed)
    rows = {split: shop.joined(inputs, split) for split in shop.splits}
    width = rows["train"].shape[1]
    centre, scale = np.zeros(width), np.ones(width)
    if isinstance(rows["train"], np.ndarray):
        centre, scale = rows["train"].mean(axis=0), rows["train"].std(axis=0).clip(_LEAST_SPREAD)
        rows = {split: (each - centre) / scale for split, each in rows.items()}
    rows = {split: each.astype(np.float32) for split, each in rows.items()}
    model = _Network(width, hidden).to(device)
    schedule = Schedule(epochs, _RATE, batch_size_for(shop, 128))
    descend(shop, "Two-layer network", model, lambda split, batch: model(rows[split][batch]), schedule)
    first = array_of(model.hidden) / scale[:, None]
    weights = {
        "hidden": first.astype(np.float32),
        "hidden_bias": array_of(model.hidden_bias) - centre @ first,
        "slopes": array_of(model.output.weight[0]),
        "bias": array_of(model.output.bias),
    }
    return shop.add("two-layer", "two_layer.v1", inputs, weights=weights)


class _Network(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.hidden = torch.nn.Parameter(torch.empty(width, hidden).uniform_(-1, 1) / width**0.5)
        self.hidden_bias = torch.nn.Parameter(torch.zeros(hidden))
        self.dropout = torch.nn.Dropout(_DROPOUT)
        self.output = torch.nn.Linear(hidden, 1)

    def forward(self, rows: Matrix) -> Any:
        return self.output(self.dropout(torch.relu(self._product(rows) + self.hidden_bias)))

    def _product(self, rows: Matrix) -> Any:
        device = self.hidden.device
        if isinstance(rows, np.ndarray):
            return torch.from_numpy(rows).to(device) @ self.hidden
        columns, starts, values = (
            torch.from_numpy(each).to(device) for each in (rows.indices, rows.indptr[:-1], rows.data)
        )
        return torch.nn.functional.embedding_bag(
            columns.long(), self.hidden, starts.long(), mode="sum", per_sample_weights=values
        )
