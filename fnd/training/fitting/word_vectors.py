"""Learning word vectors from the training posts, by skip-gram."""

from collections.abc import Sequence

import numpy as np

from fnd.models.kinds.word_vectors import WordVectors, group_hashes
from fnd.models.parts import Weights
from fnd.models.words import Preprocessing, pack_words
from fnd.training.fitting.negative_sampling import Corpus
from fnd.training.fitting.preprocessing import PLAIN, training_words
from fnd.training.workshop import Workshop

_BUCKETS = 30_000


def fit_word2vec(shop: Workshop, preprocessing: Preprocessing = PLAIN) -> str:
    corpus = Corpus(training_words(shop, preprocessing), shop)
    rows = corpus.learn(corpus.neighbours(), [[place] for place in range(len(corpus.words))]).sources
    return add_word_vectors(shop, "word2vec", preprocessing, corpus.words, {"vectors": rows})


def fit_fasttext(shop: Workshop, preprocessing: Preprocessing = PLAIN) -> str:
    """A word's vector is the mean of its own row and those of its letter groups."""
    corpus = Corpus(training_words(shop, preprocessing), shop)
    bags = [
        [_BUCKETS + place, *(each % _BUCKETS for each in group_hashes(word))]
        for place, word in enumerate(corpus.words)
    ]
    rows = corpus.learn(corpus.neighbours(), bags).sources
    weights = {"vectors": np.stack([rows[bag].mean(axis=0) for bag in bags]), "groups": rows[:_BUCKETS]}
    return add_word_vectors(shop, "fasttext", preprocessing, corpus.words, weights)


def add_word_vectors(
    shop: Workshop, name: str, preprocessing: Preprocessing, words: Sequence[str], weights: Weights
) -> str:
    options = WordVectors.Options(preprocessing)
    return shop.add(name, "word_vectors.v1", options=options, weights={"words": pack_words(words), **weights})
