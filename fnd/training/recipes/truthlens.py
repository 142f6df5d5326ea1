"""Four classifiers that vote, a trained spaCy pipeline, and a weighted mean of five signals."""

from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from fnd.encoders.spec import pinned
from fnd.models.bundle import Combiner
from fnd.training.fitting.fine_tuning import fine_tune
from fnd.training.fitting.logistic import fit_logistic_head
from fnd.training.fitting.recurrent import fit_recurrent
from fnd.training.fitting.terms import fit_terms
from fnd.training.recipe import DISTILBERT, ROBERTA, Count, Recipe
from fnd.training.workshop import Workshop

WEIGHTED_MEAN = Combiner(
    0.0, {"source": 0.3, "claims": 0.3, "language": 0.2, "freshness": 0.1, "consensus": 0.1}, kind="mean"
)
_WEAK_PENALTY = 0.1  # with the usual 1 its probabilities hug a half, and it would hardly vote


class Options(Struct, forbid_unknown_fields=True):
    spacy: str = "en_core_web_sm"
    distilbert: str = DISTILBERT
    roberta: str = ROBERTA
    layers: Count | None = None
    tuned_layers: Count = 4
    epochs: Count = 3
    learning_rate: Annotated[float, Meta(gt=0)] = 5e-5
    most_tokens: Annotated[int, Meta(ge=8, le=512)] = 64
    token_budget: Count = 60_000


def recipe(options: Options) -> Recipe:
    build = partial(_build, options)
    return Recipe("truthlens", build, spacy=options.spacy, learns_features=False, combiner=WEIGHTED_MEAN)


def _build(options: Options, shop: Workshop) -> str:
    specs = [pinned(name, options.layers) for name in (options.distilbert, options.roberta)]
    voters = [
        (
            "logistic regression",
            fit_logistic_head(shop, [fit_terms(shop, ngrams=(1, 2))], alpha=_WEAK_PENALTY),
        ),
        ("LSTM", fit_recurrent(shop, "lstm")),
    ]
    for spec in specs:
        head = fine_tune(
            shop,
            spec,
            options.epochs,
            options.learning_rate,
            most_tokens=options.most_tokens,
            token_budget=options.token_budget,
            frozen_layers=-options.tuned_layers,
        )
        voters.append((spec.name, head))
    vote = shop.add("vote", "vote.v1", [head for _, head in voters])
    accuracies = (f"{label} {shop.accuracy(head):.3f}" for label, head in [*voters, ("their vote", vote)])
    shop.note(f"Accuracy on the validation posts: {', '.join(accuracies)}.")
    return vote
