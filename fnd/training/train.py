"""From labelled posts to a bundle."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fnd.encoders.encoder import Encoder
from fnd.errors import InputError
from fnd.evidence.matching import framing
from fnd.features.definitions import BUILT_IN, load_definitions, with_user_features
from fnd.features.extractor import Extractor
from fnd.features.language_id import identify_language
from fnd.features.measure import passages_of
from fnd.features.parser import BLANK
from fnd.models.bundle import Bundle, Combiner, Manifest, load_bundle
from fnd.models.linear import LinearHead, Prediction
from fnd.models.network import CONSENSUS, PROPAGATION, spreads_in
from fnd.models.parts import Hardware, Part
from fnd.settings import Settings
from fnd.training.calibration import calibrate
from fnd.training.examples import Example
from fnd.training.linear_fit import Weights, fit_linear
from fnd.training.log_loss import log_loss
from fnd.training.prepared import Prepared, prepare
from fnd.training.recipe import Recipe
from fnd.training.workshop import Workshop

_LANGUAGE_SAMPLE = 2000
_LEAST_LANGUAGE_SHARE = 0.1


class StanceModel(NamedTuple):
    """What reads a post's stance on a claim, which labelled posts cannot teach."""

    weights: Weights
    words: dict[str, list[str]]


class Trained(NamedTuple):
    """A bundle, and the risk that it gives each validation post."""

    bundle: Bundle
    valid: Prepared
    risks: NDArray[np.float64]
    notes: list[str]


class _Head(NamedTuple):
    parts: list[Part]
    weights: Weights
    predictions: list[Prediction]


def train(
    training: Sequence[Example],
    validation: Sequence[Example],
    recipe: Recipe,
    settings: Settings,
    stance: StanceModel,
    seed: int = 0,
) -> Trained:
    """Fits on `training`. Every choice, the combiner and the threshold come from `validation`."""
    features = with_user_features(load_definitions(BUILT_IN), recipe.features)
    languages = _languages(training)
    extractor = Extractor(features, languages, recipe.spacy)
    encoder = None if recipe.build else Encoder(recipe.encoder, settings.device, settings.threads)
    valid = prepare(validation, extractor, encoder, "validation")
    hardware = Hardware(settings.device, settings.threads)
    if not recipe.learns_features:
        extractor = Extractor(features, languages, BLANK)
    shop = Workshop(prepare(training, extractor, encoder, "training"), valid, languages, seed, hardware)
    shop.settings = settings
    head = _fit_parts(shop, recipe.build) if recipe.build else _fit_linear_head(shop, recipe.penalties)
    manifest = Manifest(
        name=recipe.name,
        languages=languages,
        encoder=recipe.encoder,
        claim_encoder=recipe.claim_encoder,
        spacy=recipe.spacy,
        combiner=Combiner(0.0, {}, recipe.article_trust),
        threshold=1.0,
        features=features,
        head_features=[] if head.parts else shop.feature_names,
        stance_words=stance.words,
        parts=head.parts,
    )
    bundle, risks = calibrate(manifest, head.weights | stance.weights, valid, head.predictions, recipe)
    return Trained(bundle, valid, risks, shop.notes)


def shipped_stance() -> StanceModel:
    shipped = load_bundle()
    return StanceModel(
        {name: shipped.weights[name] for name in framing.WEIGHTS}, shipped.manifest.stance_words
    )


def _fit_parts(shop: Workshop, build: Callable[[Workshop], str]) -> _Head:
    consensus = shop.blend(CONSENSUS, [build(shop)], [1.0])
    spreading = PROPAGATION in shop.parts
    parts, weights = shop.needed_for([consensus, PROPAGATION] if spreading else [consensus])
    spreads = spreads_in(shop.valid.rows, shop.output(PROPAGATION, "valid") if spreading else None)
    found = zip(shop.log_odds(consensus).tolist(), spreads, strict=True)
    return _Head(parts, weights, [Prediction(odds, [], spread) for odds, spread in found])


def _fit_linear_head(shop: Workshop, penalties: Sequence[float]) -> _Head:
    valid, features = shop.valid, shop.feature_names
    candidates = (
        _Head([], weights, LinearHead(weights, features).predict(valid.analyses, valid.vectors))
        for weights in fit_linear(shop.train, features, penalties, shop.seed)
    )
    return min(candidates, key=lambda head: log_loss(np.array([p.log_odds for p in head.predictions]), valid))


def _languages(examples: Sequence[Example]) -> list[str]:
    """The languages that there is enough of to learn from."""
    sample = [each.post for each in examples[:: len(examples) // _LANGUAGE_SAMPLE + 1]]
    texts = ((" ".join(passage.text for passage in passages_of(post)), post.language) for post in sample)
    counts = Counter(identify_language(text, ["en"], hint) for text, hint in texts)
    languages = sorted(code for code, count in counts.items() if count >= _LEAST_LANGUAGE_SHARE * len(sample))
    if not languages:
        raise InputError(f"no language makes up {_LEAST_LANGUAGE_SHARE:.0%} of the training posts")
    return languages
