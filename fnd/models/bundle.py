"""A bundle: a folder with all that decides a verdict. Loading one runs nothing from it."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec
import safetensors.numpy
from msgspec import Struct
from numpy.typing import NDArray

from fnd.encoders.spec import EncoderSpec
from fnd.errors import SetupError
from fnd.features.definitions import Definition, with_user_features
from fnd.models.linear import HEAD_WEIGHTS, LinearHead
from fnd.models.parts import Part

DEFAULT_BUNDLE = Path(__file__).with_name("default")
FORMAT = 2
SIGNALS = ("source", "claims", "language", "freshness", "consensus")
MANIFEST, WEIGHTS, MODEL_CARD = "bundle.json", "weights.safetensors", "MODEL_CARD.md"


class Combiner(Struct, frozen=True, forbid_unknown_fields=True):
    """`logit(risk)` is `base` plus, for each signal present, its weight times its input.

    `article_trust` is the share of the classifier's input that counts for a long article. Of the kind
    `mean`, the signals together add the log-odds of their scores' weighted mean.
    """

    base: float
    weights: dict[str, float]
    article_trust: float = 1.0
    kind: Literal["sum", "mean"] = "sum"


class Manifest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """With `parts`, they give `consensus`. Without, the linear head does."""

    format: int = FORMAT
    name: str
    languages: list[str]
    encoder: EncoderSpec
    claim_encoder: EncoderSpec
    spacy: str
    combiner: Combiner
    threshold: float
    head_features: list[str]
    features: dict[str, Definition]
    stance_words: dict[str, list[str]]
    parts: list[Part] = []


class _Format(Struct):
    format: int


class Bundle:
    def __init__(self, manifest: Manifest, weights: Mapping[str, NDArray[Any]]) -> None:
        self.manifest = manifest
        self.weights = weights

    @cached_property
    def head(self) -> LinearHead:
        return LinearHead(self.weights, self.manifest.head_features)

    @cached_property
    def files(self) -> dict[str, bytes]:
        return {
            MANIFEST: msgspec.json.format(msgspec.json.encode(self.manifest), indent=1) + b"\n",
            WEIGHTS: safetensors.numpy.save(dict(self.weights)),
        }

    @cached_property
    def id(self) -> str:
        digest = hashlib.sha256(self.files[MANIFEST] + self.files[WEIGHTS]).hexdigest()
        return f"{self.manifest.name}@{digest[:12]}"

    def with_features(self, path: Path | None) -> Bundle:
        """With a user's features too. They can change a verdict, so the result has an id of its own."""
        if path is None:
            return self
        features = with_user_features(self.manifest.features, path)
        return Bundle(msgspec.structs.replace(self.manifest, features=features), self.weights)

    def save(self, folder: Path, model_card: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in {**self.files, MODEL_CARD: model_card.encode()}.items():
            (folder / name).write_bytes(content)


def load_bundle(folder: Path | None = None) -> Bundle:
    """The bundle in `folder`, or the one that ships with fnd."""
    mend = f"`fnd train FILE --valid FILE --out {folder}` makes one" if folder else "reinstall fnd"
    folder = folder or DEFAULT_BUNDLE
    try:
        files = {name: (folder / name).read_bytes() for name in (MANIFEST, WEIGHTS)}
    except OSError as error:
        raise SetupError(f"{folder} is not a whole bundle ({error}); {mend}") from None
    return parse_bundle(files, str(folder), mend)


def parse_bundle(files: dict[str, bytes], place: str, mend: str) -> Bundle:
    """`place` and `mend` tell the user where a faulty bundle is, and what to do."""
    try:
        if (found := msgspec.json.decode(files[MANIFEST], type=_Format).format) > FORMAT:
            raise SetupError(f"the bundle in {place} has format {found}: upgrade fnd to load it")
        bundle = Bundle(
            msgspec.json.decode(files[MANIFEST], type=Manifest), safetensors.numpy.load(files[WEIGHTS])
        )
    except (KeyError, msgspec.DecodeError, safetensors.SafetensorError) as error:
        raise SetupError(f"{place} is not a whole bundle ({error}); {mend}") from None
    needed = {*SIGNALS, *(() if bundle.manifest.parts else HEAD_WEIGHTS)}
    needed |= {part.name for part in bundle.manifest.parts} & {"propagation"}
    if missing := needed - {*bundle.weights, *bundle.manifest.combiner.weights}:
        raise SetupError(f"the bundle in {place} has no weights for {', '.join(sorted(missing))}; {mend}")
    bundle.files = files  # the id is that of the bytes as stored, however this release would write them
    return bundle
