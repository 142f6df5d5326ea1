"""Fitting SAFE's gate, by log loss under a linear head that is then dropped."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import sparse

from fnd.models.parts import Matrix
from fnd.training.fitting.descent import Schedule, array_of, batch_size_for, descend, seeded_device
from fnd.training.workshop import Workshop

_EPOCHS = 20
_RATE = 1e-3
_DROPOUT = 0.3


def fit_gate(shop: Workshop, first: str, second: str, size: int) -> str:
    """Each input is scaled to a usual length of 1 for training, and the stored projections allow for it."""
    device = seeded_device(shop)
    scales = {name: _usual_length(shop.output(name, "train")) for name in (first, second)}
    rows = {
        split: [(shop.output(name, split) / scale).astype(np.float32) for name, scale in scales.items()]
        for split in shop.splits
    }
    model = _Fusion([each.shape[1] for each in rows["train"]], size).to(device)
    schedule = Schedule(_EPOCHS, _RATE, batch_size_for(shop, 128))
    descend(shop, "Gate", model, lambda split, batch: model([each[batch] for each in rows[split]]), schedule)
    weights = {
        "first": array_of(model.projections[0] / scales[first]),
        "second": array_of(model.projections[1] / scales[second]),
        "gate": array_of(model.gate.weight.T),
        "bias": array_of(model.gate.bias),
    }
    return shop.add("gate", "gate.v1", [first, second], weights=weights)


def _usual_length(rows: Matrix) -> float:
    values = rows.data if sparse.issparse(rows) else rows
    return float(np.linalg.norm(values) / np.sqrt(rows.shape[0])) or 1.0


class _Fusion(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, widths: Sequence[int], size: int) -> None:
        super().__init__()
        self.projections = torch.nn.ParameterList(torch.randn(each, size) / each**0.5 for each in widths)
        self.gate = torch.nn.Linear(2 * size, 1)
        self.head = torch.nn.Sequential(torch.nn.Dropout(_DROPOUT), torch.nn.Linear(size, 1))

    def forward(self, inputs: Sequence[Matrix]) -> Any:
        dense = (each.toarray() if sparse.issparse(each) else each for each in inputs)
        first, second = (
            torch.from_numpy(rows).to(projection.device) @ projection
            for rows, projection in zip(dense, self.projections, strict=True)
        )
        share = torch.sigmoid(self.gate(torch.cat([first, second], dim=1)))
        return self.head(share * first + (1 - share) * second)
