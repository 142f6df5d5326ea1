import math

import pytest

from fnd.evidence.matching.bm25 import Bm25

DOCUMENTS = [["garlic", "cure", "flu", "garlic"], [], ["flu", "jab"]]


def weight(count, documents_with, length):
    return (
        math.log(10_000 / (documents_with + 0.5)) * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / 17))
    )


def test_scores_follow_the_formula_and_count_a_term_once():
    scores = Bm25(DOCUMENTS).scores(["flu", "garlic", "flu", "unheard"])
    assert scores == pytest.approx([weight(2, 1, 4) + weight(1, 2, 4), 0, weight(1, 2, 2)])


def test_own_scores_are_each_documents_for_its_query():
    scores = Bm25(DOCUMENTS).own_scores([["cure", "cure"], [], ["flu", "jab"]])
    assert scores == pytest.approx([weight(1, 1, 4), 0, weight(1, 2, 2) + weight(1, 1, 2)])


@pytest.mark.parametrize("documents", [[], [[]]])
def test_documents_without_terms_score_nothing(documents):
    index = Bm25(documents)
    assert index.scores(["flu"]).tolist() == index.own_scores(documents).tolist() == [0] * len(documents)
