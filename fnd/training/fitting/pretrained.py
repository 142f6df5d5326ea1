"""A frozen transformer as a part."""

from functools import lru_cache

import numpy as np

from fnd.encoders.encoder import Encoder, Vectors
from fnd.encoders.spec import EncoderSpec
from fnd.models.kinds.transformer import Transformer
from fnd.models.parts import Hardware
from fnd.recent import Recent
from fnd.training.fitting.tokens import token_ids
from fnd.training.progress import say, shown
from fnd.training.sample import sample_of
from fnd.training.workshop import Workshop

_BATCH = 512
_REMEMBERED_BYTES = 128 << 20


def add_pretrained(shop: Workshop, spec: EncoderSpec) -> str:
    """Its mean-pooled unit vectors. A model that cannot be had raises SetupError, and adds nothing."""
    memo = _memo(spec, shop.hardware)
    name = shop.add("pretrained", "transformer.v1", options=Transformer.Options(spec))
    say(f"Encoding the posts with {spec.name}")
    for split, posts in shop.splits.items():
        texts = [analysis.encoder_text() for analysis in posts.analyses]
        starts = shown(range(0, len(texts), _BATCH), f"Encoding `{split}`")
        vectors = np.concatenate([memo.get(texts[start : start + _BATCH]) for start in starts])
        shop.know(name, split, vectors)
    return name


def keep_within(shop: Workshop, spec: EncoderSpec, token_budget: int) -> None:
    """On a CPU, drops training posts at random until the rest fit the budget. Call it before any fitting."""
    whole = shop.train
    tokens = sum(map(len, token_ids(whole, spec)))
    if tokens <= token_budget or not shop.on_cpu:
        return
    posts = len(whole.examples)
    kept = max(2, posts * token_budget // tokens)
    shop.train = sample_of(whole, kept, shop.seed)
    shop.note(f"Trained on {kept:,} of {posts:,} posts, to fit {token_budget:,} tokens.")


@lru_cache(maxsize=2)
def _memo(spec: EncoderSpec, hardware: Hardware) -> Recent[str, Vectors]:
    """Variants of a recipe that are trained in one process encode each text once."""
    encoder = Encoder(spec, hardware.device, hardware.threads)
    return Recent(
        lambda texts: encoder.encode(texts).vectors,
        lambda text: len(text) + 4 * encoder.width,
        _REMEMBERED_BYTES,
    )
