"""Choosing terms, and weighing them by their rarity."""

from collections import Counter

import numpy as np

from fnd.models.kinds.terms import Terms, terms_of
from fnd.models.parts import Weights
from fnd.models.words import Preprocessing, pack_words
from fnd.training.fitting.preprocessing import PLAIN, training_words
from fnd.training.workshop import Workshop


def fit_terms(
    shop: Workshop,
    preprocessing: Preprocessing = PLAIN,
    *,
    tfidf: bool = True,
    ngrams: tuple[int, int] = (1, 1),
    most: int = 20_000,
) -> str:
    """Keeps the `most` terms that are in the most posts. The part's output is sparse."""
    texts = training_words(shop, preprocessing)
    posts_with = Counter(term for words in texts for term in set(terms_of(words, ngrams)))
    terms = sorted(posts_with, key=lambda term: (-posts_with[term], term))[:most]
    rarity = np.log((1 + len(texts)) / (1 + np.array([posts_with[term] for term in terms]))) + 1
    weights: Weights = {"terms": pack_words(terms)}
    if tfidf:
        weights = {**weights, "rarity": rarity.astype(np.float32)}
    options = Terms.Options(preprocessing, ngrams)
    return shop.add("tfidf" if tfidf else "bow", "terms.v1", options=options, weights=weights)
