"""Texts to vectors, in length-sorted batches on a token budget."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fnd.encoders.chunker import Chunker
from fnd.encoders.devices import load_backend
from fnd.encoders.spec import EncoderSpec, Tuned
from fnd.errors import FndError
from fnd.recent import Recent

Vectors = NDArray[np.float32]
Embed = Callable[[list[str]], Vectors]

_REMEMBERED_BYTES = 16 << 20


class Encoded(NamedTuple):
    """A unit vector for each text, and the share of its characters that went into it."""

    vectors: Vectors
    shares_read: list[float]


class Encoder:
    """Mean-pools a transformer's states over the first few chunks of each text. Safe to share by threads.

    With `tuned` it is another model than `spec.id` names, whose vectors are only for its own head.
    """

    def __init__(
        self, spec: EncoderSpec, device: str = "auto", threads: int | None = None, tuned: Tuned | None = None
    ) -> None:
        self._chunker = Chunker(spec)
        self._backend = load_backend(spec, device, threads, tuned or {})
        self._pool = ThreadPoolExecutor(self._backend.parallel_batches, "encoder")
        self.backend = self._backend.name
        self.width = self._backend.sum_states(self._chunker.chunk(["a"]).chunks).shape[1]
        self._recent = Recent(self._encode, lambda text: len(text) + 4 * self.width, _REMEMBERED_BYTES)

    def encode(self, texts: Sequence[str]) -> Encoded:
        """A text that was encoded lately is not encoded again."""
        results = self._recent.get(texts)
        vectors = np.frombuffer(bytearray().join(vector for vector, _ in results), np.float32)
        return Encoded(vectors.reshape(len(texts), self.width), [share for _, share in results])

    def _encode(self, texts: list[str]) -> Iterator[tuple[bytes, float]]:
        chunks, owners, shares_read = self._chunker.chunk(texts)
        batches = list(self._batches(chunks))
        sums = np.empty((len(chunks), self.width), dtype=np.float32)
        results = self._pool.map(self._backend.sum_states, ([chunks[i] for i in batch] for batch in batches))
        for batch, result in zip(batches, results, strict=True):
            sums[batch] = result
        vectors = np.add.reduceat(sums, owners) if len(chunks) > len(texts) else sums
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        if not np.isfinite(vectors).all():
            # Not a SetupError: one text may be the cause, and a probe will tell.
            raise FndError(f"the encoder ({self.backend}) gave a vector that is not finite")
        return zip((vector.tobytes() for vector in vectors), shares_read, strict=True)

    def _batches(self, chunks: list[list[int]]) -> Iterator[list[int]]:
        batch: list[int] = []
        longest = 0
        for index in sorted(range(len(chunks)), key=lambda index: -len(chunks[index])):
            needs_padding = len(chunks[index]) < longest
            full = (len(batch) + 1) * longest > self._backend.token_budget
            if batch and (full or (needs_padding and not self._backend.pads)):
                yield batch
                batch = []
            if not batch:
                longest = len(chunks[index])
            batch.append(index)
        if batch:
            yield batch
