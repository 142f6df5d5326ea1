"""Embedded reasons for some of the training posts, towards which an auxiliary loss pulls."""

import random

from fnd.encoders.encoder import Encoder, Vectors
from fnd.encoders.spec import EncoderSpec
from fnd.explain.chat import NO_LLM, load_chat
from fnd.training.reasons import reasons_for
from fnd.training.workshop import Workshop


def embedded_reasons(shop: Workshop, spec: EncoderSpec, most: int) -> dict[int, Vectors]:
    """By the post's place in `train`."""
    chat = load_chat(shop.settings) if shop.settings else None
    if not (chat and shop.settings):
        shop.note(f"Trained without the loss on reasons, since {NO_LLM}.")
        return {}
    examples, analyses = shop.train.examples, shop.train.analyses
    # The same posts under every seed, and under a higher `most`, so that their reasons are already on disk.
    places = random.Random(0).sample(range(len(examples)), len(examples))[:most]
    posts = [(analyses[place].encoder_text(), examples[place].fake) for place in places]
    written = reasons_for(chat, posts, shop.settings.home.expanduser() / "reasons")
    usable = {place: reason for place, reason in zip(places, written, strict=True) if reason}
    shop.note(
        f"{chat.model} was asked for reasons on {len(places):,} of {len(examples):,} training posts, and "
        f"gave {len(usable):,}. They are kept in `reasons` under FND_HOME, which `fnd erase` does not reach."
    )
    vectors = Encoder(spec, shop.hardware.device, shop.hardware.threads).encode(list(usable.values())).vectors
    return dict(zip(usable, vectors, strict=True))
