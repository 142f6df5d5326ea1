import numpy as np
import pytest

from fnd.training import intervals
from fnd.training.compare.significance import pairwise
from fnd.training.metrics import Assessed, metrics


def test_figures_worked_by_hand():
    fake, risks = np.array([1, 1, 1, 0, 0], bool), np.array([1.0, 0.6, 0.2, 0.6, 0.0])
    assert metrics(fake, risks, risks > 0.9) == {
        "accuracy": 0.6,
        "precision": 0.6667,
        "recall": 0.6667,
        "f1": 0.6667,
        "macro_f1": 0.5833,
        "auc": 0.75,
        "brier": 0.232,
        "ece": 0.2,
        "fakes_flagged": 0.3333,
        "real_flagged": 0,
    }


def test_wilson_interval_of_newcombes_example():
    assert intervals.of_share(np.arange(263) < 81) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_intervals_cover_the_truth():
    """Unit normals 1.19 apart have an AUC of 0.8, and an F1 of 0.724 when cut midway."""
    chance, fake, covered = np.random.default_rng(0), np.arange(80) < 40, []
    for _ in range(100):
        scores = chance.normal(1.19 * fake)
        auc = intervals.of_auc((scores[fake, None] > scores[~fake]).mean(), 40, 40)
        f1 = intervals.of_f1(fake, scores > 0.595)["f1"]
        covered.append([auc[0] < 0.8 < auc[1], f1[0] < 0.724 < f1[1], auc[1] - auc[0] < 0.25])
    assert (np.mean(covered, axis=0) >= 0.9).all()


def right_on(right, places=range(20)):
    places, fake = np.array(places), np.ones(len(places), bool)
    return Assessed(places, fake, np.isin(places, right).astype(float), fake)


def test_mcnemar_and_holm_against_the_binomial():
    tests = pairwise({"a": right_on(range(1, 20)), "b": right_on(range(11)), "c": right_on(range(6))})
    assert [(test["only_first_right"], test["only_second_right"]) for test in tests] == [
        (9, 1),
        (14, 1),
        (5, 0),
    ]
    ab, ac, bc = 2 * 11 / 2**10, 2 * 16 / 2**15, 2 / 2**5
    assert [test["p"] for test in tests] == pytest.approx([ab, ac, bc])
    assert [test["p_holm"] for test in tests] == pytest.approx([2 * ab, 3 * ac, bc])
    assert [test["differ"] for test in tests] == [True, True, False]


def test_only_posts_that_both_assess_count():
    (test,) = pairwise({"a": right_on(range(10)), "b": right_on(range(10), places=range(5, 25))})
    assert (test["posts"], test["only_first_right"], test["only_second_right"], test["p"]) == (15, 0, 0, 1)
