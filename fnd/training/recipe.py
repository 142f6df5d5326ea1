"""A recipe: the parts and settings that a bundle is trained with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from fnd.encoders.spec import EncoderSpec
from fnd.models.bundle import Combiner
from fnd.training.workshop import Workshop

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MINILM_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
WHOLE_MINILM = EncoderSpec(MINILM, MINILM_REVISION, max_chunks=1)
SHALLOW_MINILM = EncoderSpec(MINILM, MINILM_REVISION, layers=2)
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
BERT = "google-bert/bert-base-uncased@86b5e0934494bd15c9632b12f734a8a67f723594"
DISTILBERT = "distilbert/distilbert-base-uncased@12040accade4e8a0f71eabdb258fecc2e7e948be"
ROBERTA = "FacebookAI/roberta-base@e2da8e2f811d1448a5b465c236feacd80ffbac7b"

Count = Annotated[int, Meta(ge=1)]  # for a recipe's options


@dataclass(frozen=True)
class Recipe:
    """`false_flag_rates` is the share of real validation posts that may be flagged, by their group.

    `build` fits parts, and returns the name of the head that gives `consensus`. Without it the bundle has the
    linear head on `encoder`, under whichever of `penalties` has the least validation loss. Either way
    `encoder` also serves to group posts into cases.
    """

    name: str
    build: Callable[[Workshop], str] | None = None
    encoder: EncoderSpec = SHALLOW_MINILM
    claim_encoder: EncoderSpec = WHOLE_MINILM
    spacy: str = "blank"
    learns_features: bool = True  # if not, the training posts are spared the trained spaCy pipeline
    features: Path | None = None
    article_trust: float = 1.0
    combiner: Combiner | None = None  # in place of one fitted on the validation posts
    penalties: tuple[float, ...] = (0.3, 0.1, 0.03)
    false_flag_rates: Mapping[str, float] = field(default_factory=lambda: {"": 0.01})
