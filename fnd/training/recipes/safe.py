"""SAFE: twelve embeddings ranked by PEI, and the top two fused by a learned gate."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import torch
from msgspec import Meta, Struct
from msgspec.structs import replace

from fnd.encoders.spec import EncoderSpec, pinned
from fnd.errors import InputError, SetupError
from fnd.training.fitting.doc2vec import fit_doc2vec
from fnd.training.fitting.gate import fit_gate
from fnd.training.fitting.glove import check_vectors, fit_glove
from fnd.training.fitting.preprocessing import lemmas_without_stop_words, training_words
from fnd.training.fitting.pretrained import add_pretrained
from fnd.training.fitting.terms import fit_terms
from fnd.training.fitting.word_vectors import fit_fasttext, fit_word2vec
from fnd.training.progress import say
from fnd.training.ranking import Measured, measure, measure_transformer, ranking_table
from fnd.training.recipe import BERT, DISTILBERT, MINILM, MINILM_REVISION, ROBERTA, Count, Recipe
from fnd.training.workshop import Workshop

_TRANSFORMERS = {
    "bert": BERT,
    "roberta": ROBERTA,
    "deberta": "microsoft/deberta-v3-base",
    "distilbert": DISTILBERT,
    "bertweet": "vinai/bertweet-base",
    "sbert": f"{MINILM}@{MINILM_REVISION}",
}
EMBEDDINGS = ("glove", "bow", "tfidf", "word2vec", "fasttext", "doc2vec", *_TRANSFORMERS)
_MOST_TERMS, _MOST_TOKENS = 5000, 64


class Options(Struct, forbid_unknown_fields=True):
    """`embeddings` and `models` are lists with commas. An item of `models` is EMBEDDING=MODEL."""

    embeddings: str = ",".join(EMBEDDINGS)
    glove: str = ""
    models: str = ""
    layers: Count | None = None
    sample: Annotated[int, Meta(ge=10)] = 150
    size: Annotated[int, Meta(ge=1, le=1024)] = 64


def recipe(options: Options) -> Recipe:
    names = _items(options.embeddings)
    if len(names) < 2 or not set(names) <= set(EMBEDDINGS):
        raise InputError(f"`embeddings` must list two or more of {', '.join(EMBEDDINGS)}")
    if options.glove:
        check_vectors(Path(options.glove))
    return Recipe("safe", partial(_build, options, names, _models(options)))


def _items(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))


def _models(options: Options) -> dict[str, str]:
    models = dict(_TRANSFORMERS)
    for name, _, model in (item.partition("=") for item in _items(options.models)):
        if name not in models or not model:
            raise InputError(f"each of `models` must be EMBEDDING=MODEL, for one of {', '.join(models)}")
        models[name] = model
    return models


def _spec(model: str, options: Options) -> EncoderSpec:
    """It may ask the hub, so it is only for a model that is wanted."""
    return replace(pinned(model, options.layers), chunk_tokens=_MOST_TOKENS, max_chunks=1)


def _build(options: Options, names: list[str], models: dict[str, str], shop: Workshop) -> str:
    parts, ranked, absent = _rank(shop, options, names, models)
    if len(ranked) < 2:
        reasons = "".join(f"\n{name}: {absent[name]}" for name in names if name in absent)
        raise SetupError(f"`safe` needs two embeddings, and could run {len(ranked)}{reasons}")
    top = [name for name, _ in ranked[:2]]
    inputs = [parts.get(name) or add_pretrained(shop, _spec(models[name], options)) for name in top]
    _, head, fused = measure(shop, lambda: fit_gate(shop, inputs[0], inputs[1], options.size))
    shop.note(
        f"Fused {' and '.join(_label(name, models) for name in top)}, the top two by PEI: "
        f"validation accuracy {fused.accuracy:.3f}, F1 {fused.f1:.3f}. "
        "PEI rests on timings, so another run or machine may rank otherwise."
    )
    shop.note(ranking_table([*((_label(name, models), row) for name, row in ranked), *absent.items()]))
    return head


def _rank(
    shop: Workshop, options: Options, names: list[str], models: dict[str, str]
) -> tuple[dict[str, str], list[tuple[str, Measured]], dict[str, str]]:
    """The parts that are ready, the figures from best to worst, and why the others were not run."""
    fitters = _fitters(shop, options.glove)
    sample = options.sample if shop.on_cpu else None
    parts, figures, absent = {}, {}, {}
    for name in EMBEDDINGS:
        if name not in names:
            absent[name] = "not among `embeddings`"
            continue
        say(f"Measuring {name}")
        if name in fitters:
            parts[name], _, figures[name] = measure(shop, fitters[name])
        elif name not in models:
            absent[name] = "the option `glove` names no vectors file"
        else:
            try:
                figures[name] = measure_transformer(shop, _spec(models[name], options), sample)
            except SetupError as error:
                absent[name] = str(error)
            else:
                if _label(name, models) != name:
                    absent[name] = f"{models[name]} took its place"
    return parts, sorted(figures.items(), key=lambda each: -each[1].pei), absent


def _label(name: str, models: dict[str, str]) -> str:
    other = name in models and models[name].partition("@")[0] != _TRANSFORMERS[name].partition("@")[0]
    return f"a stand-in for {name}" if other else name


def _fitters(shop: Workshop, glove: str) -> dict[str, Callable[[], str]]:
    words = lemmas_without_stop_words(shop)
    # Or the first to be timed would pay for loading the lemmatiser, and torch's optimisers.
    training_words(shop, words)
    torch.optim.Adagrad([torch.zeros(1, requires_grad=True)])
    return {
        "bow": partial(fit_terms, shop, words, tfidf=False, most=_MOST_TERMS),
        "tfidf": partial(fit_terms, shop, words, most=_MOST_TERMS),
        "word2vec": partial(fit_word2vec, shop, words),
        "fasttext": partial(fit_fasttext, shop, words),
        "doc2vec": partial(fit_doc2vec, shop, words),
        **({"glove": partial(fit_glove, shop, words, Path(glove))} if glove else {}),
    }
