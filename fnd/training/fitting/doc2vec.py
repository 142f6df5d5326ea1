"""Fitting Doc2Vec, as a distributed bag of words."""

import numpy as np

from fnd.models.kinds.doc2vec import Doc2Vec
from fnd.models.words import Preprocessing, pack_words
from fnd.training.fitting.negative_sampling import Corpus
from fnd.training.fitting.preprocessing import PLAIN, training_words
from fnd.training.workshop import Workshop

_NOISE_WORDS = 256


def fit_doc2vec(shop: Workshop, preprocessing: Preprocessing = PLAIN) -> str:
    texts = training_words(shop, preprocessing)
    corpus = Corpus(texts, shop)
    learnt = corpus.learn(corpus.contents(), [[place] for place in range(len(texts))]).targets
    drawn = corpus.noise(_NOISE_WORDS)
    vectors = learnt @ np.linalg.svd(learnt[drawn], full_matrices=False).Vh.T
    weights = {"words": pack_words(corpus.words), "vectors": vectors, "noise": vectors[drawn]}
    return shop.add("doc2vec", "doc2vec.v1", options=Doc2Vec.Options(preprocessing), weights=weights)
