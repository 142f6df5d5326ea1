"""Every recipe trains at toy size, and its bundle gives the same risks in a new process."""

import json
import random
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from fnd.evidence.knowledge import FixedEvidence
from fnd.features.parser import Parser
from fnd.models.bundle import MANIFEST, MODEL_CARD, WEIGHTS, load_bundle
from fnd.pipeline.batch import Batch
from fnd.pipeline.embedded import work_off
from fnd.pipeline.replay import replay
from fnd.pipeline.stages import Stages
from fnd.posts.parsing import parse_post
from fnd.settings import Settings
from fnd.store.evidence import StoredEvidence
from fnd.store.reading.past_verdicts import past_verdicts
from fnd.store.schema import open_database
from fnd.training.compare.comparison import compare
from fnd.training.examples import Example
from fnd.training.fitting.logistic import fit_logistic_head
from fnd.training.fitting.terms import fit_terms
from fnd.training.model_card import model_card
from fnd.training.recipe import MINILM, MINILM_REVISION
from fnd.training.recipes import NAMES, recipe_named
from fnd.training.train import shipped_stance, train
from tests.store.steps import send
from tests.training.filler import FILLER

# By recipe, with anything after a colon to tell variants apart.
TOY = {
    "default": {},
    "multilingual": {"layers": 1},
    "accurate": {"encoder": f"{MINILM}@{MINILM_REVISION}", "layers": 1},
    "headlines:forest": {"model": "forest", "trials": 1},
    "headlines:albert": {"model": "albert", "albert": f"{MINILM}@{MINILM_REVISION}", "layers": 1},
    "safe": {"embeddings": "tfidf,fasttext"},
    "transgnn": {"layers": 1},
    "features-llm": {"embedding": "bert", "seeds": 1, "model": f"{MINILM}@{MINILM_REVISION}", "layers": 1},
    "features-llm:tfidf": {"embedding": "tfidf", "seeds": 2},
    "truthlens": {
        "spacy": "blank",
        "distilbert": f"{MINILM}@{MINILM_REVISION}",
        "roberta": f"{MINILM}@{MINILM_REVISION}",
        "layers": 1,
    },
}

RELOAD = """
import json, sys
import fnd
posts = json.loads(sys.argv[1])
risks = [[verdict.risk for verdict in fnd.Detector(folder).check(posts)] for folder in sys.argv[2:]]
print(json.dumps({"risks": risks, "training": "fnd.training" in sys.modules}))
"""


def rows(count, seed):
    """Only this data teaches that teapots are suspect, and spread in chains."""
    chance = random.Random(seed)
    for number, (thing, fake) in enumerate([("teapot", True), ("bicycle", False)] * count):
        shares = [
            {"account": f"a{n}", "parent": f"a{n - 1}" if fake and n else None, "delay_seconds": 60 * n}
            for n in range(chance.choice([0, 4, 6, 8]))
        ]
        text = f"We saw the {thing} {' and '.join(chance.sample(FILLER, 3))}"
        yield {"id": f"{seed}-{number}", "text": text, "shares": shares}, fake


def examples(count, seed):
    return [Example(parse_post(post), fake) for post, fake in rows(count, seed)]


def check(bundle, posts):
    stages = Stages(Settings(), FixedEvidence(), bundle)
    batches = (Batch(each, [datetime.now(UTC)] * len(each)) for each in [posts, posts[:1]])
    together, alone = (stages.classify(stages.embed(stages.features(batch))) for batch in batches)
    assert alone[0].risk == pytest.approx(together[0].risk, abs=1e-4)
    return together


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Trains on first use. Gives the bundle's folder, and its verdicts on unseen posts."""
    made = {}

    def get(name):
        if name not in made:
            recipe = recipe_named(name.partition(":")[0], TOY[name])
            result = train(examples(30, 0), examples(15, 1), recipe, Settings(), shipped_stance())
            result.bundle.save(folder := tmp_path_factory.mktemp("bundle"), model_card(result, "Toy posts."))
            made[name] = folder, check(result.bundle, [each.post for each in examples(5, 2)])
        return made[name]

    return get


def test_every_recipe_is_tried():
    assert {name.partition(":")[0] for name in TOY} == set(NAMES)


@pytest.mark.parametrize("name", TOY)
def test_it_learns_and_explains(trained, name):
    folder, verdicts = trained(name)
    fakes, real = verdicts[::2], verdicts[1::2]
    assert min(each.risk for each in fakes) > max(each.risk for each in real)
    quotes = [evidence.quote for each in fakes for evidence in each.signals["consensus"].evidence]
    assert "teapot" in quotes and all(each.explanation for each in verdicts)
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors", ".md"}
    assert {MANIFEST, WEIGHTS, MODEL_CARD} <= {path.name for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["accurate", "safe", "transgnn"])
def test_a_comparison_maps_only_the_posts_that_were_read(trained, name):
    unread = Example(parse_post({"id": "u", "text": "😀", "url": "https://cnn.com.co/story"}), True)
    [model] = compare([trained(name)[0]], [unread, *examples(3, 2)], sample=10)["models"]
    assert [point["row"] for point in model["tsne"]["points"]] == [2, 3, 4, 5, 6, 7]


def test_a_verdict_from_parts_replays(trained):
    post = next(each.post for each in examples(5, 2) if each.post.shares)
    with open_database(settings := Settings()) as database:
        send(database, post)
        stages = Stages(settings, StoredEvidence(database), load_bundle(trained("transgnn")[0]))
        work_off(database, stages, settings)
        [again] = replay(database, settings, stored := past_verdicts(database, post.id))
    assert "propagation" in stored[0].row.signals
    assert (again.result, again.replayed_risk) == ("agrees", pytest.approx(again.risk))


def test_truthlens_gives_spacy_only_the_validation_posts(monkeypatch):
    parsed, validation = [], examples(2, 1)
    monkeypatch.setattr(Parser, "_load_trained", lambda _: parsed.append)
    monkeypatch.setattr(Parser, "forget_if_full", lambda _: None)
    recipe = replace(recipe_named("truthlens"), build=lambda shop: fit_logistic_head(shop, [fit_terms(shop)]))
    train(examples(3, 0), validation, recipe, Settings(), shipped_stance())
    assert parsed == [each.post.text for each in validation]


def test_a_new_process_gives_the_same_risks_without_the_training_code(trained):
    folders, verdicts = zip(*map(trained, TOY), strict=True)
    posts = json.dumps([post for post, _ in rows(5, 2)])
    done = subprocess.run([sys.executable, "-c", RELOAD, posts, *folders], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    expected = [pytest.approx([each.risk for each in some], abs=1e-6) for some in verdicts]
    assert json.loads(done.stdout) == {"risks": expected, "training": False}
