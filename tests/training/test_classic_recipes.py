"""What `headlines` and `safe` choose, report and refuse."""

import numpy as np
import pytest

from fnd.errors import InputError, SetupError
from fnd.models.network import CONSENSUS, Network
from fnd.models.parts import Hardware
from fnd.training.recipe import MINILM, MINILM_REVISION
from fnd.training.recipes import recipe_named
from fnd.training.sample import balanced, sampled
from fnd.training.search import weighted_f1
from tests.training.test_classic_parts import rows_of, workshop

SMALL = f"{MINILM}@{MINILM_REVISION}"


def built(name, **options):
    shop = workshop()
    shop.train = sampled(shop, 24).train
    return shop, recipe_named(name, options).build(shop)


def ranking(shop):
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in shop.notes[-1].splitlines()[2:]]
    return {cells[0]: cells[6] for cells in lines}


def test_headlines_keeps_the_best_and_goes_on_without_albert(tmp_path):
    shop, head = built("headlines", trials=1, albert=str(tmp_path))
    notes = "\n".join(shop.notes)
    assert all(f"{model}: validation" in notes for model in ("logistic", "forest", "lightgbm", "gru"))
    assert "albert: not run" in notes and weighted_f1(shop, head) == 1


@pytest.mark.parametrize("model", ["logistic", "albert"])
def test_headlines_reads_no_text_under_a_title(model):
    shop, head = built("headlines", model=model, trials=1, albert=SMALL, layers=1)
    network = Network(*shop.needed_for([shop.blend(CONSENSUS, [head], [1.0])]), Hardware())

    def log_odds(title):
        return [each.log_odds for each in network.predict(rows_of("a1x", "b1x", title=title), False)]

    assert np.ptp(log_odds("a2x")) < 1e-6 < np.ptp(log_odds(""))


def test_safe_ranks_what_it_can_have_and_fuses_the_top_two(tmp_path):
    (vectors := tmp_path / "glove.txt").write_text("x 1 0\nb 0 1\n")
    names, models = "bow,tfidf,glove,doc2vec,deberta,bertweet", f"deberta={SMALL},bertweet={tmp_path}"
    shop, head = built("safe", embeddings=names, glove=str(vectors), models=models, layers=1, sample=20)
    table = ranking(shop)
    figures = {name: float(cell) for name, cell in table.items() if cell != "not run"}
    assert set(figures) == {"bow", "tfidf", "glove", "doc2vec", "a stand-in for deberta"}
    assert table["deberta"] == table["bertweet"] == table["bert"] == "not run" and len(table) == 13
    assert list(figures.values()) == sorted(figures.values(), reverse=True)
    [gate] = shop.parts[head].inputs
    assert set(shop.parts[gate].inputs) == set(list(figures)[:2])
    assert "on 20 training and 20 validation posts" in shop.notes[-1]


def test_safe_fuses_a_transformer_on_all_posts():
    shop, head = built("safe", embeddings="sbert,bow", layers=1, sample=20)
    assert shop.output(head, "train").shape == (24, 1) and weighted_f1(shop, head) > 0.8


def test_safe_needs_two_embeddings_that_run():
    with pytest.raises(SetupError, match="glove: the option `glove` names no vectors file"):
        built("safe", embeddings="bow,glove")


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"embeddings": "bow,bow"}, "two or more"),
        ({"embeddings": "bow,elmo"}, "two or more"),
        ({"models": "bow=x"}, "EMBEDDING=MODEL"),
        ({"glove": "/no/such/file"}, "cannot read word vectors from /no/such/file: No such file"),
    ],
)
def test_safe_checks_its_options_before_any_work(options, fault):
    with pytest.raises(InputError, match=fault):
        recipe_named("safe", options)


def test_balancing_gives_both_labels_one_weight():
    data = balanced(sampled(workshop(), 3).train)
    assert data.weights[data.fake].sum() == pytest.approx(1.5) == data.weights[~data.fake].sum()
