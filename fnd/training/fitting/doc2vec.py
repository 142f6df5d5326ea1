"""Fitting Doc2Vec, as a distributed bag of words."""

import numpy as np
from gensim.models import doc2vec

from fnd.models.kinds.doc2vec import NOISE_A_WORD, Doc2Vec
from fnd.models.words import Preprocessing, pack_words
from fnd.training.fitting.preprocessing import PLAIN, training_words
from fnd.training.fitting.word_vectors import gensim_settings
from fnd.training.workshop import Workshop

_NOISE_WORDS = 256


def fit_doc2vec(shop: Workshop, preprocessing: Preprocessing = PLAIN) -> str:
    texts = training_words(shop, preprocessing)
    tagged = [doc2vec.TaggedDocument(words, [place]) for place, words in enumerate(texts)]
    model = doc2vec.Doc2Vec(tagged, dm=0, negative=NOISE_A_WORD, **gensim_settings(texts, shop.seed))
    words = model.wv.index_to_key
    odds = np.array([model.wv.get_vecattr(word, "count") for word in words]) ** model.ns_exponent
    drawn = np.random.default_rng(shop.seed).choice(len(words), _NOISE_WORDS, p=odds / odds.sum())
    axes = np.linalg.svd(model.syn1neg[drawn], full_matrices=False).Vh
    vectors = model.syn1neg @ axes.T
    weights = {"words": pack_words(words), "vectors": vectors, "noise": vectors[drawn]}
    return shop.add("doc2vec", "doc2vec.v1", options=Doc2Vec.Options(preprocessing), weights=weights)
