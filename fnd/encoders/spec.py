"""Which encoder a bundle uses, and where its files are."""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct
from numpy.typing import NDArray

from fnd.errors import SetupError

Tuned = Mapping[str, NDArray[Any]]  # weights that replace the model's own, under torch's names for them

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_NO_SUBSTITUTE = {
    "model.safetensors": ". Weights in a .bin file will not do, since loading one can run code",
    "tokenizer.json": ". A model with only a slow tokenizer will not do",
}


class EncoderSpec(Struct, frozen=True, forbid_unknown_fields=True):
    """`name` is a model on the Hugging Face hub, or a folder. `layers` keeps only the first so many."""

    name: str
    revision: str | None = None
    layers: int | None = None
    chunk_tokens: int = 128
    max_chunks: int = 4

    @property
    def id(self) -> str:
        """Vectors may be compared only when this is the same."""
        return f"{self.name}@{self.revision}/{self.layers}/{self.chunk_tokens}x{self.max_chunks}"


def model_file(spec: EncoderSpec, filename: str) -> Path:
    """A file of the model, downloaded on first use."""
    if Path(spec.name).is_absolute():
        path = Path(spec.name, filename)
        if not path.is_file():
            raise SetupError(f"the encoder's folder lacks {path}{_NO_SUBSTITUTE.get(filename, '')}")
        return path

    if not _HUB_NAME.fullmatch(spec.name):
        raise SetupError(f"`{spec.name}` is neither a model's name on the hub nor a folder's absolute path")
    from huggingface_hub.constants import HF_HUB_CACHE

    # The cache's documented layout. Asking the hub's client would import an HTTP library, which is slow.
    snapshot = Path(HF_HUB_CACHE, f"models--{spec.name.replace('/', '--')}", "snapshots", str(spec.revision))
    if _COMMIT.fullmatch(spec.revision or "") and (snapshot / filename).is_file():
        return snapshot / filename

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(spec.name, filename, revision=spec.revision)
    if isinstance(cached, str):
        return Path(cached)
    print(f"Downloading {filename} of {spec.name}", file=sys.stderr)
    try:
        return Path(hf_hub_download(spec.name, filename, revision=spec.revision))
    except Exception as error:  # the hub's client lets each HTTP library's own errors through
        revision = f" --revision {spec.revision}" if spec.revision else ""
        raise SetupError(
            f"cannot get {filename} of the encoder {spec.name} ({type(error).__name__}). Run "
            f"`hf download {spec.name}{revision}` where huggingface.co can be reached, and point HF_HOME "
            f"at that cache{_NO_SUBSTITUTE.get(filename, '')}"
        ) from error


def weights_folder(spec: EncoderSpec) -> Path:
    """The model's folder, once it holds the weights, whether in one file or several."""
    try:
        model_file(spec, "model.safetensors")
    except SetupError as missing:
        try:
            index = json.loads(model_file(spec, "model.safetensors.index.json").read_bytes())
        except SetupError:
            raise missing from None
        for shard in sorted(set(index["weight_map"].values())):
            if Path(shard).name != shard or not shard.endswith(".safetensors"):
                raise SetupError(
                    f"{spec.name} keeps weights in {shard}: only its own safetensors will do"
                ) from None
            model_file(spec, shard)
    return model_file(spec, "config.json").parent


def pinned(model: str, layers: int | None = None) -> EncoderSpec:
    """From a folder, `NAME@REVISION`, or a name alone, which is pinned to the revision that it has now."""
    if Path(model).is_absolute():
        return EncoderSpec(model, layers=layers)
    name, _, revision = model.partition("@")
    snapshot = model_file(EncoderSpec(name, revision or None), "config.json").parent
    return EncoderSpec(name, snapshot.name, layers)
