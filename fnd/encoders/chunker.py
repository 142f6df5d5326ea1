"""Texts to chunks of token ids, framed as the model expects."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from fnd.encoders.spec import EncoderSpec, model_file

_MOST_CHARACTERS_A_TOKEN = 12


class Chunked(NamedTuple):
    """All chunks, the index of each text's first, and the share of each text that they cover."""

    chunks: list[list[int]]
    firsts: list[int]
    shares_read: list[float]


class Chunker:
    """Every text gets at least one chunk, and every chunk at least one token."""

    def __init__(self, spec: EncoderSpec) -> None:
        self._spec = spec
        self._tokenizer = Tokenizer.from_file(str(model_file(spec, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a post is text
        framed = self._tokenizer.encode("a")
        inner = [index for index, special in enumerate(framed.special_tokens_mask) if not special]
        self._opening, self._closing = framed.ids[: inner[0]], framed.ids[inner[-1] + 1 :]
        # A causal model frames nothing, and cannot run on no tokens.
        self._blank = self._tokenizer.encode(".").ids

    def chunk(self, texts: Sequence[str]) -> Chunked:
        size = self._spec.chunk_tokens - len(self._opening) - len(self._closing)
        most = size * self._spec.max_chunks
        chunks: list[list[int]] = []
        firsts, shares_read = [], []
        heads = [text[: most * _MOST_CHARACTERS_A_TOKEN] for text in texts]
        encodings = self._tokenizer.encode_batch(heads, add_special_tokens=False)
        for text, head, encoding in zip(texts, heads, encodings, strict=True):
            ids = encoding.ids
            read = encoding.offsets[most - 1][1] if len(ids) > most else len(head)
            firsts.append(len(chunks))
            shares_read.append(read / len(text) if text else 1.0)
            for start in range(0, min(len(ids), most) or 1, size):
                chunks.append(self._opening + ids[start : start + size] + self._closing or self._blank)
        return Chunked(chunks, firsts, shares_read)


def padded(chunks: Sequence[Sequence[int]]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Ids with zeros on the right, and where the real ones are. No pad token is needed."""
    lengths = np.array([len(chunk) for chunk in chunks])
    filled = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(filled.shape, dtype=np.int64)
    ids[filled] = np.fromiter(chain.from_iterable(chunks), np.int64)
    return ids, filled
