"""Fitting a GRU or an LSTM, with word vectors learnt from nothing."""

from collections import Counter
from typing import Any

import numpy as np
import torch

from fnd.models.kinds.recurrent import Cell, Recurrent, RecurrentNetwork, word_ids
from fnd.models.words import Preprocessing, WordReader, pack_words, places_of
from fnd.training.fitting.descent import Schedule, array_of, batch_size_for, descend, seeded_device
from fnd.training.fitting.preprocessing import PLAIN
from fnd.training.workshop import Split, Workshop

_VOCABULARY = 20_000
_FIRST_SPREAD = 0.1  # with torch's 1, a rare word's vector would stay noise


def fit_recurrent(
    shop: Workshop,
    cell: Cell,
    preprocessing: Preprocessing = PLAIN,
    *,
    width: int = 64,
    hidden: int = 64,
    dropout: float = 0.3,
    epochs: int = 10,
    learning_rate: float = 3e-3,
    most_words: int = 128,
) -> str:
    """Reads a post's first `most_words`. Words seen only once teach it what to make of unknown ones."""
    device, read = seeded_device(shop), WordReader(preprocessing)
    words = {split: read(posts.analyses) for split, posts in shop.splits.items()}
    counts = Counter(word for text in words["train"] for word in text[:most_words])
    places = places_of([word for word, count in counts.most_common(_VOCABULARY) if count > 1])
    ids = {split: [word_ids(text, places, most_words) for text in texts] for split, texts in words.items()}
    model = RecurrentNetwork(cell, len(places), width, hidden, dropout).to(device)
    torch.nn.init.normal_(model.embedding.weight, std=_FIRST_SPREAD)

    def forward(split: Split, batch: list[int]) -> Any:
        return model([ids[split][place] for place in batch])

    schedule = Schedule(epochs, learning_rate, batch_size_for(shop, 64))
    lengths = {split: list(map(len, texts)) for split, texts in ids.items()}
    best = descend(shop, cell.upper(), model, forward, schedule, lengths=lengths)
    shop.note(
        f"{cell.upper()} of {hidden} units on the first {most_words} words of a post. "
        f"Kept epoch {best.epoch}: validation loss {best.loss:.3f}."
    )
    weights = {key: array_of(each, np.float16) for key, each in model.state_dict().items()}
    options = Recurrent.Options(cell, preprocessing, most_words)
    return shop.add(cell, "recurrent.v1", options=options, weights=weights | {"words": pack_words(places)})
