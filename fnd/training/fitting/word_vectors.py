"""Learning word vectors from the training posts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gensim.models import FastText, Word2Vec

from fnd.models.kinds.word_vectors import GROUP_SIZES, WordVectors
from fnd.models.parts import Weights
from fnd.models.words import Preprocessing, pack_words
from fnd.training.fitting.preprocessing import PLAIN, training_words
from fnd.training.workshop import Workshop

SIZE = 100
_WORDS_READ = 1_500_000
_MOST_EPOCHS = 30
_MOST_WORDS = 50_000
_SMALL_SET = 10_000
_BUCKETS = 30_000


def gensim_settings(texts: Sequence[Sequence[str]], seed: int) -> dict[str, Any]:
    """A small set gets more passes, and keeps its rare words. With two workers the result would vary."""
    words = sum(map(len, texts))
    repeats = words > _SMALL_SET and len({word for text in texts for word in text}) < words
    return {
        "vector_size": SIZE,
        "epochs": int(np.clip(_WORDS_READ // words, 2, _MOST_EPOCHS)),
        "min_count": 2 if repeats else 1,
        "max_final_vocab": _MOST_WORDS,
        "seed": seed,
        "workers": 1,
    }


def fit_word2vec(shop: Workshop, preprocessing: Preprocessing = PLAIN) -> str:
    texts = training_words(shop, preprocessing)
    learnt = Word2Vec(texts, sg=1, **gensim_settings(texts, shop.seed)).wv
    return add_word_vectors(shop, "word2vec", preprocessing, learnt.index_to_key, {"vectors": learnt.vectors})


def fit_fasttext(shop: Workshop, preprocessing: Preprocessing = PLAIN) -> str:
    texts = training_words(shop, preprocessing)
    groups = {"min_n": GROUP_SIZES[0], "max_n": GROUP_SIZES[-1], "bucket": _BUCKETS}
    learnt = FastText(texts, sg=1, **groups, **gensim_settings(texts, shop.seed)).wv
    weights = {"vectors": learnt.vectors, "groups": learnt.vectors_ngrams}
    return add_word_vectors(shop, "fasttext", preprocessing, learnt.index_to_key, weights)


def add_word_vectors(
    shop: Workshop, name: str, preprocessing: Preprocessing, words: Sequence[str], weights: Weights
) -> str:
    options = WordVectors.Options(preprocessing)
    return shop.add(name, "word_vectors.v1", options=options, weights={"words": pack_words(words), **weights})
