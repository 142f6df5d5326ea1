"""`make bundle DATA=FOLDER`: rebuilds the default bundle and its model card."""

import sys
from dataclasses import replace
from pathlib import Path

from fnd.encoders.encoder import Encoder
from fnd.evidence.knowledge import FixedEvidence
from fnd.models.bundle import DEFAULT_BUNDLE
from fnd.pipeline.detector import Detector
from fnd.settings import load_settings
from fnd.training.metrics import evaluate
from fnd.training.model_card import model_card
from fnd.training.recipes import recipe_named
from fnd.training.train import train
from ops.bundle import corpus
from ops.bundle.stance import fit_stance

FALSE_FLAG_RATES = {"everyday": 0.002, "true statements": 0.02, "ordinary news": 0.01, "gossipcop": 0.014}


def main(data: Path) -> None:
    recipe = replace(
        recipe_named("default"), penalties=(0.1,), article_trust=0.35, false_flag_rates=FALSE_FLAG_RATES
    )
    settings = load_settings()
    claim_encoder = Encoder(recipe.claim_encoder, settings.device, settings.threads)
    stance = fit_stance(data, lambda texts: claim_encoder.encode(texts).vectors)
    trained = train(corpus.examples(data, "train"), corpus.examples(data, "valid"), recipe, settings, stance)
    trained.bundle.save(DEFAULT_BUNDLE, "")
    unseen = evaluate(Detector(DEFAULT_BUNDLE, evidence=FixedEvidence()), corpus.unseen_sources(data))
    rates = ", ".join(f"{group} {rate:.1%}" for group, rate in FALSE_FLAG_RATES.items())
    sources = Path(__file__).with_name("card.md").read_text("utf-8").format(rates=rates, **unseen)
    trained.bundle.save(DEFAULT_BUNDLE, model_card(trained, sources))
    print(trained.bundle.id)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
