"""What was trained is what is served."""

import numpy as np
import pytest
import torch

from fnd.encoders.spec import EncoderSpec, pinned
from fnd.errors import InputError, SetupError
from fnd.features.definitions import BUILT_IN, load_definitions
from fnd.features.extractor import Extractor
from fnd.models.parts import Hardware
from fnd.posts.post import Post
from fnd.training.examples import Example
from fnd.training.fitting.descent import Schedule, descend
from fnd.training.fitting.fine_tuning import fine_tune
from fnd.training.fitting.pretrained import add_pretrained, keep_within
from fnd.training.fitting.recurrent import fit_recurrent
from fnd.training.fitting.terms import fit_terms
from fnd.training.fitting.two_layer import fit_two_layer
from fnd.training.prepared import prepare
from fnd.training.recipe import MINILM, MINILM_REVISION, SHALLOW_MINILM
from fnd.training.workshop import Workshop

FITTERS = {
    "tuned": lambda shop: fine_tune(shop, SHALLOW_MINILM, 3, 3e-4, frozen_layers=-1),
    "gru": lambda shop: fit_recurrent(shop, "gru"),
    "sparse": lambda shop: fit_two_layer(shop, [fit_terms(shop)], epochs=8),
    "dense": lambda shop: fit_two_layer(shop, [add_pretrained(shop, SHALLOW_MINILM)], epochs=1),
}


@pytest.fixture(scope="module")
def new_shop():
    examples = [
        Example(Post(f"{n}", text=f"We saw the {thing} in the town{' again' * (n % 4)}"), thing == "teapot")
        for n in range(16)
        for thing in ("teapot", "bicycle")
    ]
    posts = prepare(examples, Extractor(load_definitions(BUILT_IN), ["en"], "blank"), None, "toy")
    return lambda: Workshop(posts, posts, ["en"], 0, Hardware("cpu", 1))


@pytest.mark.parametrize("name", FITTERS)
def test_a_head_serves_its_best_epoch_and_a_seed_repeats_it(new_shop, name, capsys):
    shop, again = new_shop(), new_shop()
    head = FITTERS[name](shop)
    lines = [line for line in capsys.readouterr().err.splitlines() if ", epoch " in line]
    least = min(float(line.split()[-1]) for line in lines)
    served = np.logaddexp(0, np.where(shop.valid.fake, -1, 1) * shop.log_odds(head)).mean()
    assert served == pytest.approx(least, abs=0.01) and served < 0.69
    FITTERS[name](again)
    assert all(np.array_equal(each, again.weights[key]) for key, each in shop.weights.items())


def test_tuning_stores_only_what_changed_and_keeps_to_its_budget(new_shop):
    fine_tune(shop := new_shop(), SHALLOW_MINILM, frozen_layers=1, token_budget=200)
    stored = {key: each for key, each in shop.weights.items() if key.startswith("tuned.")}
    assert {(key.split(".")[3], each.dtype.name) for key, each in stored.items()} == {("1", "float16")}
    assert "of 32 posts" in shop.notes[0] and "32 of 32" not in shop.notes[0] and "1 of 1" in shop.notes[0]


def test_a_budget_keeps_both_labels(new_shop):
    keep_within(shop := new_shop(), SHALLOW_MINILM, 1)
    assert sorted(shop.train.fake) == [False, True] and "2 of 32" in shop.notes[0]


def test_a_missing_model_adds_no_part(new_shop, tmp_path):
    with pytest.raises(SetupError, match="lacks"):
        add_pretrained(shop := new_shop(), EncoderSpec(str(tmp_path)))
    assert not shop.parts


def test_a_model_is_pinned():
    assert pinned(f"{MINILM}@{MINILM_REVISION}", 2) == SHALLOW_MINILM


def test_training_stops_early_and_goes_back_to_its_best(new_shop):
    shop, model = new_shop(), torch.nn.Linear(1, 1, bias=False)
    signs = torch.tensor(np.where(shop.train.fake, 1, -1), dtype=torch.float32)[:, None]
    checked = []

    def contrary(split, batch):
        if split == "valid":
            checked.append(model.weight.item())
        return model(signs[batch] * (1 if split == "train" else -1))

    assert descend(shop, "Toy", model, contrary, Schedule(50, 0.01, batch_size=1)).epoch == 1
    assert len(set(checked)) == 3 and model.weight.item() == checked[0]
    with pytest.raises(InputError, match="did not converge"):
        descend(shop, "Toy", model, lambda _, batch: model(signs[batch]) * torch.nan, Schedule(1, 0.01))
