"""TransGNN-X-Chat: a transformer's vector fused with graph attention over the share tree."""

from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from fnd.encoders.spec import pinned
from fnd.errors import InputError
from fnd.training.fitting.pretrained import add_pretrained
from fnd.training.fitting.reasons import embedded_reasons
from fnd.training.fitting.share_trees import share_trees
from fnd.training.fitting.transgnn import fit_transgnn
from fnd.training.recipe import MINILM, MINILM_REVISION, Count, Recipe
from fnd.training.workshop import Workshop

_NO_SHARES = "the training and validation posts must both include some with `shares`"


class Options(Struct, forbid_unknown_fields=True):
    text: bool = True
    graph: bool = True
    reasons: Annotated[int, Meta(ge=0)] = 200
    reason_weight: Annotated[float, Meta(gt=0, le=100)] = 0.5
    nodes: Annotated[int, Meta(ge=1, le=10_000)] = 32
    epochs: Count = 12
    encoder: str = f"{MINILM}@{MINILM_REVISION}"
    layers: Count | None = None


def recipe(options: Options) -> Recipe:
    if not (options.text or options.graph):
        raise InputError("recipe `transgnn`: `text` and `graph` cannot both be false")
    return Recipe("transgnn", partial(_build, options))


def _build(options: Options, shop: Workshop) -> str:
    trees = share_trees(shop, options.nodes) if options.graph else None
    if not (trees or options.text):
        raise InputError(f"with `text=false`, {_NO_SHARES}")
    if options.graph and not trees:
        shop.note(f"Trained on text alone: for a graph, {_NO_SHARES}.")
    spec = replace(pinned(options.encoder, options.layers), max_chunks=1)
    content = add_pretrained(shop, spec) if options.text else None
    reasons = embedded_reasons(shop, spec, options.reasons) if options.reasons else {}
    return fit_transgnn(shop, content, trees, reasons, options.reason_weight, options.epochs)
