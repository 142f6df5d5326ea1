"""Logistic regression that is linear in one input, and a kernel machine in the others."""

from collections.abc import Sequence

import numpy as np

from fnd.models.kinds.landmarks import directions, nearness
from fnd.models.parts import Matrix
from fnd.training.log_loss import fit_logistic, log_loss
from fnd.training.workshop import Workshop

_MOST_LANDMARKS = 3000
_KERNEL_LENGTH = 2.0
_PENALTIES = (3.0, 1.0, 0.3, 0.1, 0.03, 0.01)


def fit_kernel_head(shop: Workshop, linear: str, vectors: Sequence[str]) -> str:
    """The kernel is approximated by Nyström's method. The penalty falls until the validation loss rises."""
    near, whitening = _add_landmarks(shop, vectors)
    centre = shop.output(near, "train").mean(axis=0)
    whitened = (shop.output(near, "train") - centre).astype(np.float32) @ whitening.astype(np.float32)
    dense, marks = (
        np.column_stack([whitened, np.ones(len(whitened), np.float32)]),
        shop.output(linear, "train"),
    )
    width = marks.shape[1]

    def forward(weights: Matrix) -> Matrix:
        return marks @ weights[:width].astype(np.float32) + dense @ weights[width:].astype(np.float32)

    def backward(errors: Matrix) -> Matrix:
        return np.concatenate([each.T @ errors.astype(np.float32) for each in (marks, dense)])

    solution, tried = np.zeros(width + dense.shape[1]), list[tuple[float, float, str]]()
    for penalty in _PENALTIES:
        solution = fit_logistic(forward, backward, shop.train, solution, penalty)
        slopes = whitening @ solution[width:-1]
        weights = {
            "slopes": np.concatenate([solution[:width], slopes]).astype(np.float32),
            "bias": solution[-1:] - centre @ slopes,
        }
        head = shop.add("kernel-head", "logistic.v1", [linear, near], weights=weights)
        tried.append((log_loss(shop.log_odds(head), shop.valid), penalty, head))
        if min(tried) != tried[-1]:
            break
    _, penalty, head = min(tried)
    shop.note(f"The kernel head has {len(whitening):,} landmarks and a penalty of {penalty:g}.")
    return head


def _add_landmarks(shop: Workshop, inputs: Sequence[str]) -> tuple[str, Matrix]:
    """Also gives the matrix that turns nearness to them into features whose products are the kernel."""
    vectors = shop.joined(inputs, "train")
    centre, scale = vectors.mean(axis=0), vectors.std(axis=0).clip(1e-4)
    chosen = np.random.default_rng(shop.seed).permutation(len(vectors))[:_MOST_LANDMARKS]
    landmarks = directions(vectors[chosen], centre, scale).astype(np.float16)
    strengths, axes = np.linalg.eigh(nearness(*[landmarks.astype(np.float64)] * 2))
    distinct = strengths > 1e-3  # copies among the landmarks add no direction
    weights = {"centre": centre, "scale": scale, "landmarks": landmarks}
    name = shop.add("landmarks", "landmarks.v1", inputs, weights=weights)
    return name, _KERNEL_LENGTH * axes[:, distinct] / np.sqrt(strengths[distinct])
