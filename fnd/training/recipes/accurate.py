"""The most accurate: a kernel head over marks and frozen transformers, blended with a fine-tuned one."""

from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from fnd.encoders.spec import EncoderSpec, pinned
from fnd.training.fitting.blending import fit_blend
from fnd.training.fitting.fine_tuning import fine_tune
from fnd.training.fitting.kernel import fit_kernel_head
from fnd.training.fitting.marks import fit_marks
from fnd.training.fitting.pretrained import add_pretrained
from fnd.training.fitting.tokens import token_ids
from fnd.training.recipe import (
    MULTILINGUAL,
    MULTILINGUAL_REVISION,
    WHOLE_MINILM,
    Count,
    Recipe,
)
from fnd.training.workshop import Workshop

_E5 = EncoderSpec("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52")
_DISTILROBERTA = EncoderSpec("distilbert/distilroberta-base", "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b")
_MULTILINGUAL = EncoderSpec(MULTILINGUAL, MULTILINGUAL_REVISION)
_LENGTHS = (128, 64, 32)


class Options(Struct, forbid_unknown_fields=True):
    """The tokens bound the work on a CPU. `encoder` takes the place of every transformer."""

    tokens: Annotated[int, Meta(ge=1000)] = 600_000
    tuning_tokens: Annotated[int, Meta(ge=1000)] = 300_000
    encoder: str | None = None
    layers: Count | None = None


def recipe(options: Options) -> Recipe:
    return Recipe("accurate", partial(_build, options))


def _build(options: Options, shop: Workshop) -> str:
    english, on_cpu = shop.languages == ["en"], shop.on_cpu
    small = pinned(options.encoder) if options.encoder else _E5 if english else _MULTILINGUAL
    length, tokens = _reading(shop, small, options.tokens if on_cpu else None)
    frozen, tuned, rate = [small], small, 1e-4
    if english and not options.encoder:
        # DistilRoBERTa sees letter case and is the better model, at five times the work.
        frozen += [_DISTILROBERTA] if not on_cpu or 5 * tokens <= options.tokens else []
        tuned, rate = (WHOLE_MINILM, 2e-4) if on_cpu else (_DISTILROBERTA, 3e-5)
    fitted = partial(replace, layers=options.layers, chunk_tokens=length, max_chunks=1)
    kernel = fit_kernel_head(shop, fit_marks(shop), [add_pretrained(shop, fitted(each)) for each in frozen])
    epochs, frozen_layers = (2, -4) if on_cpu else (3, 0)
    tuned_head = fine_tune(
        shop,
        fitted(tuned),
        epochs,
        rate,
        most_tokens=length,
        token_budget=options.tuning_tokens,
        frozen_layers=frozen_layers,
    )
    return fit_blend(shop, [kernel, tuned_head])


def _reading(shop: Workshop, spec: EncoderSpec, budget: int | None) -> tuple[int, int]:
    """The tokens to read of each post, and how many that makes in all."""
    sizes = list(map(len, token_ids(shop.train, replace(spec, chunk_tokens=_LENGTHS[0], max_chunks=1))))
    choices = [(length, sum(min(length, size) for size in sizes)) for length in _LENGTHS]
    return next((each for each in choices if budget is None or each[1] <= budget), choices[-1])
