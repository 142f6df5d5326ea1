"""An embedding with explainable features appended, under a two-layer network."""

from functools import partial
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from fnd.encoders.spec import EncoderSpec, pinned
from fnd.training.fitting.features import fit_features
from fnd.training.fitting.pretrained import add_pretrained, keep_within
from fnd.training.fitting.terms import fit_terms
from fnd.training.fitting.two_layer import fit_two_layer
from fnd.training.fitting.word_vectors import fit_word2vec
from fnd.training.recipe import BERT, MULTILINGUAL, MULTILINGUAL_REVISION, Count, Recipe
from fnd.training.workshop import Workshop

_LLM = "HuggingFaceTB/SmolLM2-135M-Instruct@12fd25f77366fa6b3b4b768ec3050bf629380bac"
_FEATURES = ("paraphrase", "subjectivity", "sentiment", "unusual", "inappropriate")
_FACT_CONFIRMATION = (
    "Fact confirmation is no input of the network: labelled posts come without fact-checks, so it could "
    "learn no weight. It lowers the risk through the `claims` signal, and is 0 while no claims are loaded."
)


class Options(Struct, forbid_unknown_fields=True):
    embedding: Literal["tfidf", "word2vec", "bert", "llm"] = "llm"
    features: bool = True
    seeds: Count = 5
    hidden: Count = 64
    model: str | None = None
    layers: Count | None = None
    most_tokens: Annotated[int, Meta(ge=8, le=512)] = 64
    token_budget: Count = 150_000


def recipe(options: Options) -> Recipe:
    return Recipe("features-llm", partial(_build, options))


def _build(options: Options, shop: Workshop) -> str:
    inputs = [_embedding(options, shop)]
    if options.features:
        # About as long as a row of TF-IDF, which five standardised columns would drown.
        inputs.append(fit_features(shop, _FEATURES, length=1.0))
        shop.note(_FACT_CONFIRMATION)
    seeds = range(shop.seed, shop.seed + options.seeds)
    heads = [fit_two_layer(shop, inputs, options.hidden, seed=seed) for seed in seeds]
    accuracies = list(map(shop.accuracy, heads))
    aucs = [roc_auc_score(shop.valid.fake, shop.log_odds(head)) for head in heads]
    shop.note(
        f"`{options.embedding}` {'with' if options.features else 'without'} the features, on the validation "
        f"posts, as mean ± standard deviation over {len(heads)} seeds: "
        f"accuracy {np.mean(accuracies):.3f} ± {np.std(accuracies):.3f}, "
        f"AUC {np.mean(aucs):.3f} ± {np.std(aucs):.3f}. The bundle averages their log-odds."
    )
    return shop.blend("seeds", heads, [1 / len(heads)] * len(heads))


def _embedding(options: Options, shop: Workshop) -> str:
    if options.embedding == "tfidf":
        return fit_terms(shop)
    if options.embedding == "word2vec":
        return fit_word2vec(shop)
    spec = _transformer(options, shop)
    shop.note(
        f"{spec.name} reads a post's first {spec.chunk_tokens} tokens, in {spec.layers or 'all'} layers."
    )
    keep_within(shop, spec, options.token_budget)
    return add_pretrained(shop, spec)


def _transformer(options: Options, shop: Workshop) -> EncoderSpec:
    english = shop.languages == ["en"]
    if options.embedding == "llm" and not english and not options.model:
        shop.note("This LLM learnt from English: name a multilingual one in the option `model`.")
    bert = BERT if english else f"{MULTILINGUAL}@{MULTILINGUAL_REVISION}"
    spec = pinned(options.model or (bert if options.embedding == "bert" else _LLM), options.layers)
    return replace(spec, chunk_tokens=options.most_tokens, max_chunks=1)
