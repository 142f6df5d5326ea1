"""A transformer's mean-pooled unit vector. Its weights, if it has any, are those that fine-tuning changed."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from fnd.encoders.encoder import Encoder
from fnd.encoders.spec import EncoderSpec
from fnd.models.parts import Hardware, Matrix, Rows, Weights


class Transformer:
    text_cost: ClassVar[int] = 2

    class Options(Struct):
        encoder: EncoderSpec

    def __init__(self, options: Options, weights: Weights, hardware: Hardware) -> None:
        self._encoder = Encoder(options.encoder, hardware.device, hardware.threads, weights)

    def __call__(self, rows: Rows, inputs: Sequence[Matrix]) -> Matrix:
        return self._encoder.encode([analysis.encoder_text() for analysis in rows.analyses]).vectors
