"""A head that reads a post's words in order, with a GRU or an LSTM."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from msgspec import Struct

from fnd.encoders.chunker import padded
from fnd.models.parts import Hardware, Matrix, Rows, Weights
from fnd.models.words import Preprocessing, WordReader, places_of, unpack_words

Cell = Literal["gru", "lstm"]

_BATCH = 128


def word_ids(words: Sequence[str], places: Mapping[str, int], most: int) -> list[int]:
    """0 stands for an unknown word, and for a post with none."""
    return [places.get(word, -1) + 1 for word in words[:most]] or [0]


class RecurrentNetwork(torch.nn.Module):  # type: ignore[misc]
    """It reads forwards only, so padding on the right changes nothing. Each unit's peak is what counts."""

    def __init__(self, cell: Cell, words: int, width: int, hidden: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.embedding = torch.nn.Embedding(words + 1, width)
        self.cell = (torch.nn.GRU if cell == "gru" else torch.nn.LSTM)(width, hidden, batch_first=True)
        self.dropout = torch.nn.Dropout(dropout)
        self.output = torch.nn.Linear(hidden, 1)

    def forward(self, texts: Sequence[Sequence[int]]) -> Any:
        ids, filled = (torch.from_numpy(each).to(self.output.weight.device) for each in padded(texts))
        states, _ = self.cell(self.dropout(self.embedding(ids)))
        return self.output(self.dropout(states.masked_fill(~filled[..., None], -1.0).amax(dim=1)))


class Recurrent:
    text_cost: ClassVar[int] = 1

    class Options(Struct):
        cell: Cell
        preprocessing: Preprocessing
        most_words: int

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._read, self._most = WordReader(options.preprocessing), options.most_words
        self._places = places_of(unpack_words(weights["words"]))
        sizes = weights["embedding.weight"].shape[1], weights["output.weight"].shape[1]
        self._network = RecurrentNetwork(options.cell, len(self._places), *sizes).eval()
        self._network.load_state_dict({key: torch.tensor(weights[key]) for key in self._network.state_dict()})

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        texts = [word_ids(words, self._places, self._most) for words in self._read(rows.analyses)]
        order = sorted(range(len(texts)), key=lambda place: len(texts[place]))
        log_odds = np.empty((len(texts), 1))
        with torch.inference_mode():
            for start in range(0, len(order), _BATCH):
                batch = order[start : start + _BATCH]
                log_odds[batch] = self._network([texts[place] for place in batch]).numpy()
        return log_odds
