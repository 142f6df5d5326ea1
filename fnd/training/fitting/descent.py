"""The training loop of every torch model: AdamW, with early stopping on validation loss."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from fnd.encoders.devices import chosen_device
from fnd.errors import InputError, SetupError
from fnd.training.progress import say, shown
from fnd.training.workshop import Split, Workshop

# The log-odds of the posts at these places of a split; or those, and a loss to add in training.
Forward = Callable[[Split, list[int]], Any]

_BATCHES_SORTED_TOGETHER = 50
_LEAST_BATCHES, _SMALLEST_BATCH = 32, 8
_LEAST_PATIENT_STEPS = 60  # over fewer, the loss on a small set moves by chance
_WARM_UP = 0.1


@dataclass(frozen=True)
class Schedule:
    """Stops after `patience` epochs with no gain. With `decay` the rate warms up, then falls to nothing."""

    epochs: int
    learning_rate: float
    batch_size: int = 32
    patience: int = 2
    weight_decay: float = 0.01
    decay: bool = False


class Descent(NamedTuple):
    """The epoch whose weights were kept, and its validation loss."""

    epoch: int
    loss: float


def keep_to_threads(shop: Workshop) -> None:
    if shop.hardware.threads:
        torch.set_num_threads(shop.hardware.threads)


def seeded_device(shop: Workshop, seed: int | None = None) -> str:
    """Call this before making a model, whose first weights are drawn at random, and put the model there."""
    torch.manual_seed(shop.seed if seed is None else seed)
    keep_to_threads(shop)
    device = chosen_device(shop.hardware.device)
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:  # torch asserts that it was built for CUDA
        raise SetupError(f"cannot train on {device}: {error}. Check FND_DEVICE") from error
    return device


def descend(
    shop: Workshop,
    label: str,
    model: Any,
    forward: Forward,
    schedule: Schedule,
    *,
    lengths: Mapping[Split, Sequence[int]] | None = None,
    groups: list[dict[str, Any]] | None = None,
) -> Descent:
    """Leaves `model` in evaluation mode, with the weights of its best epoch.

    With the posts' `lengths`, a batch holds posts of about one length. `groups` are the optimiser's, for
    parameters with rates of their own.
    """
    learnt = [each for each in model.parameters() if each.requires_grad]
    train, valid = (_Feed(shop, split, forward, schedule, lengths) for split in shop.splits)
    optimiser = torch.optim.AdamW(
        groups or learnt, schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    steps_an_epoch = len(train.batches())
    steps = schedule.epochs * steps_an_epoch
    patience = max(schedule.patience, _LEAST_PATIENT_STEPS / steps_an_epoch)
    rate = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: _ramp(n, steps) if schedule.decay else 1.0)
    best, kept = Descent(0, math.inf), []
    with _without_denormals():
        for epoch in range(1, schedule.epochs + 1):
            model.train()
            for batch in shown(train.batches(), f"{label}, epoch {epoch}"):
                train.loss(batch).backward()
                torch.nn.utils.clip_grad_norm_(learnt, 1.0, foreach=True)
                optimiser.step()
                optimiser.zero_grad()
                rate.step()
            model.eval()
            loss = valid.mean_loss()
            say(f"{label}, epoch {epoch}: validation loss {loss:.4f}")
            if loss < best.loss:
                best, kept = Descent(epoch, loss), [each.detach().clone() for each in learnt]
            elif epoch - best.epoch >= patience:
                break
    if not kept:
        raise InputError(f"{label} did not converge: lower its learning rate")
    for parameter, value in zip(learnt, kept, strict=True):
        parameter.data = value
    return best


def batch_size_for(shop: Workshop, most: int) -> int:
    """A small set gets small batches, or an epoch would be a step or two."""
    return int(np.clip(len(shop.train.examples) // _LEAST_BATCHES, _SMALLEST_BATCH, most))


def array_of(tensor: Any, dtype: Any = np.float32) -> NDArray[Any]:
    return np.array(tensor.detach().cpu().numpy(), dtype)


class _Feed:
    """One split's batches, and the loss on them."""

    def __init__(
        self,
        shop: Workshop,
        split: Split,
        forward: Forward,
        schedule: Schedule,
        lengths: Mapping[Split, Sequence[int]] | None,
    ) -> None:
        posts = shop.splits[split]
        self._split, self._forward, self._size = split, forward, schedule.batch_size
        self._lengths = np.array(lengths[split]) if lengths else np.zeros(len(posts.examples))
        self._fake = torch.tensor(posts.fake, dtype=torch.float32)
        self._weights = torch.tensor(posts.weights / posts.weights.mean(), dtype=torch.float32)

    def batches(self) -> list[list[int]]:
        order = torch.randperm(len(self._fake)).numpy()
        pool_size = self._size * _BATCHES_SORTED_TOGETHER
        batches = []
        for pool in np.split(order, range(pool_size, len(order), pool_size)):
            by_length = pool[np.argsort(self._lengths[pool], kind="stable")].tolist()
            batches += [by_length[start : start + self._size] for start in range(0, len(pool), self._size)]
        return [batches[index] for index in torch.randperm(len(batches)).tolist()]

    def loss(self, batch: list[int]) -> Any:
        found = self._forward(self._split, batch)
        log_odds, extra = found if isinstance(found, tuple) else (found, 0.0)
        fake, weights = (each[batch].to(log_odds.device) for each in (self._fake, self._weights))
        loss = torch.nn.functional.binary_cross_entropy_with_logits(log_odds.reshape(-1), fake, weights)
        return loss + extra if self._split == "train" else loss

    def mean_loss(self) -> float:
        with torch.no_grad():
            return sum(float(self.loss(batch)) * len(batch) for batch in self.batches()) / len(self._fake)


def _ramp(step: int, steps: int) -> float:
    warm_up = max(1.0, _WARM_UP * steps)
    return min((step + 1) / warm_up, (steps - step) / (steps - warm_up + 1))


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Vanishing gradients would otherwise slow a CPU many times over."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
