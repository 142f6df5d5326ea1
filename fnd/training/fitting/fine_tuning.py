"""Fine-tuning a transformer under a linear head."""

import math
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace

from fnd.encoders.spec import EncoderSpec
from fnd.encoders.torch_backend import layers_of, load_transformer, summed_states
from fnd.errors import InputError
from fnd.models.kinds.transformer import Transformer
from fnd.training.fitting.descent import Schedule, array_of, batch_size_for, descend, seeded_device
from fnd.training.fitting.tokens import token_ids
from fnd.training.sample import sampled
from fnd.training.workshop import Split, Workshop

_HEAD_RATE = 1e-3  # the head starts from nothing, and would lag at the body's rate
_BATCH = 32
_LEAST_POSTS = 16
_VALID_POSTS = 300, 1500
_ATTENTION_DROPOUTS = ("self.dropout", "attention.dropout", "attention_dropout", "attn_dropout")


def fine_tune(
    shop: Workshop,
    spec: EncoderSpec,
    epochs: int = 3,
    learning_rate: float = 5e-5,
    dropout: float = 0.1,
    most_tokens: int = 128,
    *,
    token_budget: int | None = None,
    frozen_layers: int = 0,
) -> str:
    """Returns the head, whose one input is the tuned transformer's vector.

    A post's first `most_tokens` are read. On a CPU, `token_budget` bounds the tokens of all epochs together:
    epochs go first, then posts. The embeddings and the lowest `frozen_layers` stay as they are; -2 freezes
    all but the top two.
    """
    spec = replace(spec, chunk_tokens=most_tokens, max_chunks=1)
    device = seeded_device(shop)
    epochs, used = _affordable(shop, spec, epochs, token_budget)
    chunks = {split: token_ids(posts, spec) for split, posts in used.splits.items()}
    lengths = {split: list(map(len, each)) for split, each in chunks.items()}
    body = _body(spec, device, dropout, frozen_layers)
    head = _head(shop, body.config.hidden_size).to(device)
    scale = math.sqrt(head.in_features)

    def forward(split: Split, batch: list[int]) -> Any:
        return head(
            scale * torch.nn.functional.normalize(summed_states(body, [chunks[split][i] for i in batch]))
        )

    learnt = {name: each for name, each in body.named_parameters() if each.requires_grad}
    groups: list[dict[str, Any]] = [
        {"params": [each for each in learnt.values() if each.ndim > 1]},
        {"params": [each for each in learnt.values() if each.ndim == 1], "weight_decay": 0.0},
        {"params": list(head.parameters()), "lr": _HEAD_RATE},
    ]
    schedule = Schedule(epochs, learning_rate, batch_size_for(shop, _BATCH), decay=True)
    model = torch.nn.ModuleList([body, head])
    best = descend(used, spec.name, model, forward, schedule, lengths=lengths, groups=groups)
    shop.note(
        f"Fine-tuned {spec.name} ({body.config.num_hidden_layers} layers, "
        f"{len(layers_of(body)[:frozen_layers])} frozen) at a rate of {learning_rate:g} on the first "
        f"{most_tokens} tokens of {len(used.train.examples):,} of {len(shop.train.examples):,} posts. "
        f"Kept epoch {best.epoch} of {epochs}: validation loss {best.loss:.3f}."
    )
    changed = {name: array_of(each, np.float16) for name, each in learnt.items()}
    tuned = shop.add("tuned", "transformer.v1", options=Transformer.Options(spec), weights=changed)
    weights = {"slopes": array_of(scale * head.weight[0]), "bias": array_of(head.bias)}
    return shop.add("tuned-head", "logistic.v1", [tuned], weights=weights)


def _affordable(shop: Workshop, spec: EncoderSpec, epochs: int, budget: int | None) -> tuple[int, Workshop]:
    """The epochs, and the posts, that the budget allows."""
    posts = len(shop.train.examples)
    if budget and shop.on_cpu:
        tokens = sum(map(len, token_ids(shop.train, spec)))
        epochs = max(1, min(epochs, budget // tokens))
        posts = max(_LEAST_POSTS, min(posts, posts * budget // tokens))
    return epochs, sampled(shop, posts, int(np.clip(posts // 4, *_VALID_POSTS)))


def _body(spec: EncoderSpec, device: str, dropout: float, frozen_layers: int) -> Any:
    body = load_transformer(spec, device)
    layers = layers_of(body)
    if frozen_layers >= len(layers):
        raise InputError(f"cannot freeze {frozen_layers} of the {len(layers)} distinct layers of {spec.name}")
    if spec.chunk_tokens > (most := body.config.max_position_embeddings):
        raise InputError(f"{spec.name} reads at most {most} tokens, not {spec.chunk_tokens}")
    body.requires_grad_(False)
    layers[frozen_layers:].requires_grad_(True)
    for name, module in body.named_modules():
        if isinstance(module, torch.nn.Dropout):
            # Dropout inside attention rules out the fused kernel.
            module.p = 0.0 if name.endswith(_ATTENTION_DROPOUTS) else dropout
    return body


def _head(shop: Workshop, width: int) -> Any:
    """Starts at the prior, so that no noise from it reaches the pretrained layers."""
    head = torch.nn.Linear(width, 1)
    share = float(shop.train.fake.mean())
    torch.nn.init.zeros_(head.weight)
    torch.nn.init.constant_(head.bias, math.log(share / (1 - share)))
    return head
