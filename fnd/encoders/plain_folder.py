"""A model's files, without any that could make a library run code or read a pickle."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fnd.encoders.spec import EncoderSpec, weights_folder
from fnd.errors import SetupError

_KEPT = ("*.safetensors", "model.safetensors.index.json", "tokenizer.json", "tokenizer_config.json")


@contextmanager
def plain_folder(spec: EncoderSpec) -> Iterator[Path]:
    """A bundle may name any folder, and sentence-transformers loads all that its `modules.json` lists."""
    source = weights_folder(spec)
    config = json.loads((source / "config.json").read_bytes())
    if config.get("quantization_config"):
        raise SetupError(f"{spec.name} is quantised, which may need code from the hub: name a plain model")
    # A setting such as `attn_implementation` may name a kernel, which transformers would download and run.
    config = {key: each for key, each in config.items() if "_implementation" not in key}
    with TemporaryDirectory(prefix="fnd-encoder-") as name:
        Path(name, "config.json").write_text(json.dumps(config))
        for file in (file for pattern in _KEPT for file in source.glob(pattern)):
            Path(name, file.name).symlink_to(file.absolute())
        yield Path(name)
