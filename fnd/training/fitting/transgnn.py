"""Fitting the network that fuses a post's content with its share tree."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fnd.encoders.encoder import Vectors
from fnd.models.geometric import Batch, Data
from fnd.models.network import PROPAGATION
from fnd.models.parts import Matrix
from fnd.models.transgnn import HIDDEN_WIDTH, TransGNN
from fnd.training.fitting.descent import Schedule, array_of, descend, seeded_device
from fnd.training.fitting.features import fit_features
from fnd.training.fitting.share_trees import ShareTrees
from fnd.training.workshop import Split, Workshop

# Short beside a tree's input, or the network learns the training stories by heart before it reads a tree.
_CONTENT_LENGTH = 0.5
_LEARNING_RATE = 3e-3
_BATCHES_AN_EPOCH = 16
_BATCH_SIZES = 4, 256
_PATIENCE = 3


def fit_transgnn(
    shop: Workshop,
    content: str | None,
    trees: ShareTrees | None,
    reasons: Mapping[int, Vectors],
    reason_weight: float,
    epochs: int,
) -> str:
    """Returns the head on `content` alone. With `trees`, also adds the part that gives `propagation`."""
    device = seeded_device(shop)
    learner = _Learner(shop, content, trees, reasons, reason_weight, device).to(device)
    batch_size = int(np.clip(len(shop.train.examples) // _BATCHES_AN_EPOCH, *_BATCH_SIZES))
    best = descend(
        shop, "TransGNN", learner, learner, Schedule(epochs, _LEARNING_RATE, batch_size, _PATIENCE)
    )
    shop.note(f"Kept epoch {best.epoch} of at most {epochs}: validation loss {best.loss:.3f}.")
    weights = {key: array_of(each) for key, each in learner.model.state_dict().items()}
    weights["from_content"] *= learner.factor
    centred = weights["bias"] - learner.centre @ weights["from_content"]
    weights["bias"] = centred.astype(np.float32)
    if trees:
        inputs = [content] if content else []
        shop.add(PROPAGATION, "propagation.v1", inputs, trees.options, {**weights, **trees.scalings})
    if not content:
        return shop.blend("undecided", [fit_features(shop, shop.feature_names[:1])], [0.0])
    head = {
        "hidden": weights["from_content"],
        "hidden_bias": weights["bias"],
        "slopes": weights["last.weight"][0],
        "bias": weights["last.bias"],
    }
    return shop.add("content-head", "two_layer.v1", [content], weights=head)


class _Learner(torch.nn.Module):  # type: ignore[misc]
    """Each post is also judged by its content alone, as one without shares will be, and by its tree alone."""

    def __init__(
        self,
        shop: Workshop,
        content: str | None,
        trees: ShareTrees | None,
        reasons: Mapping[int, Vectors],
        reason_weight: float,
        device: str,
    ) -> None:
        super().__init__()
        train, valid = (
            shop.output(content, split) if content else np.empty((len(posts.examples), 0))
            for split, posts in shop.splits.items()
        )
        self.centre = train.mean(axis=0)
        self.factor = _CONTENT_LENGTH / max(1e-3, float(np.sqrt(train.var(axis=0).sum())))
        self._contents = {
            split: _tensor((each - self.centre) * self.factor, device)
            for split, each in (("train", train), ("valid", valid))
        }
        self._trees: Mapping[Split, Mapping[int, Data]] = (
            trees.tensors if trees else {"train": {}, "valid": {}}
        )
        self._fake = _tensor(shop.train.fake, device)
        self._weights = _tensor(shop.train.weights / shop.train.weights.mean(), device)
        self._reasons = {place: _tensor(each, device) for place, each in reasons.items()}
        self._reason_weight = reason_weight
        self.model = TransGNN(train.shape[1])
        # Drawn aside, so that an ablation without reasons has the same first weights and batches.
        with torch.random.fork_rng(devices=[]):
            self.to_reason = torch.nn.Linear(HIDDEN_WIDTH, max(map(len, reasons.values()), default=1))

    def forward(self, split: Split, batch: list[int]) -> tuple[Tensor, Tensor]:
        content = self._contents[split][batch] @ self.model.from_content
        tree = self._tree_inputs(self._trees[split], batch, torch.zeros_like(content))
        fused = self.model.log_odds(content + tree)
        if split == "valid":
            return fused, 0.0
        fake, weights = self._fake[batch], self._weights[batch]
        alone = sum(
            functional.binary_cross_entropy_with_logits(self.model.log_odds(each), fake, weights)
            for each in (content, tree)
        )
        return fused, alone + self._reason_weight * self._reason_loss(batch, content + tree)

    def _tree_inputs(self, trees: Mapping[int, Data], batch: list[int], zeros: Tensor) -> Tensor:
        if rows := [row for row, place in enumerate(batch) if place in trees]:
            joined = Batch.from_data_list([trees[batch[row]] for row in rows]).to(zeros.device)
            zeros[rows] = self.model.tree_input(self.model.attend(joined).pooled, joined.summary)
        return zeros

    def _reason_loss(self, batch: list[int], inputs: Tensor) -> Tensor:
        if not (rows := [row for row, place in enumerate(batch) if place in self._reasons]):
            return 0.0
        reasons = torch.stack([self._reasons[batch[row]] for row in rows])
        return (
            1 - functional.cosine_similarity(self.to_reason(self.model.hidden(inputs[rows])), reasons).mean()
        )


def _tensor(values: Matrix, device: str) -> Tensor:
    return torch.tensor(values, dtype=torch.float32, device=device)
