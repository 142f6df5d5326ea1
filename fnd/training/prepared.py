"""Examples after the features and embed stages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fnd.encoders.encoder import Encoder, Vectors
from fnd.errors import InputError
from fnd.features.analysis import Analysis
from fnd.features.extractor import Extractor
from fnd.models.parts import Rows
from fnd.training.examples import Example
from fnd.training.progress import say, shown

_BATCH = 2048


class Prepared(NamedTuple):
    """`vectors` is empty if there was no encoder."""

    examples: list[Example]
    analyses: list[Analysis]
    vectors: Vectors

    @property
    def rows(self) -> Rows:
        return Rows([example.post for example in self.examples], self.analyses)

    @property
    def fake(self) -> NDArray[np.bool_]:
        return np.array([example.fake for example in self.examples])

    @property
    def weights(self) -> NDArray[np.float64]:
        return np.array([example.weight for example in self.examples])


def prepare(
    examples: Sequence[Example], extractor: Extractor, encoder: Encoder | None, name: str
) -> Prepared:
    """Leaves out, and counts on standard error, the posts that the bundle would not assess."""
    kept: list[tuple[Example, Analysis]] = []
    vectors = [] if encoder else [np.empty((0, 0), np.float32)]
    for start in shown(range(0, len(examples), _BATCH), f"Reading the {name} posts"):
        batch = examples[start : start + _BATCH]
        analyses = extractor.analyse([example.post for example in batch])
        covered = [pair for pair in zip(batch, analyses, strict=True) if pair[1].covered]
        if encoder:
            vectors.append(encoder.encode([analysis.encoder_text() for _, analysis in covered]).vectors)
        kept += covered
    if left_out := len(examples) - len(kept):
        say(f"Left out {left_out:,} {name} posts with no text or in another language")
    if len({example.fake for example, _ in kept}) < 2:
        raise InputError(f"the {name} posts must include both `fake` and `real` ones with text")
    return Prepared([each for each, _ in kept], [each for _, each in kept], np.concatenate(vectors))
