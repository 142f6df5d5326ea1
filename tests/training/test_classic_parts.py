"""The parts that we serve with our own arithmetic agree with the libraries that fitted them."""

import gzip

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from fnd.errors import InputError, SetupError
from fnd.features.analysis import Analysis
from fnd.features.measure import passages_of
from fnd.models.kinds.trees import LEAST_CHANCE, Trees
from fnd.models.parts import Hardware, Rows
from fnd.models.words import WordReader
from fnd.posts.post import Post
from fnd.training.examples import Example
from fnd.training.fitting import glove
from fnd.training.fitting.doc2vec import fit_doc2vec
from fnd.training.fitting.logistic import fit_logistic_head
from fnd.training.fitting.preprocessing import PLAIN, lemmas_without_stop_words
from fnd.training.fitting.terms import fit_terms
from fnd.training.fitting.trees import forest_weights, lightgbm_weights
from fnd.training.fitting.word_vectors import add_word_vectors, fit_fasttext, fit_word2vec
from fnd.training.pei import pei
from fnd.training.prepared import Prepared
from fnd.training.sample import sampled
from fnd.training.search import search, weighted_f1
from fnd.training.workshop import Workshop


def rows_of(*texts, title=""):
    posts = [Post("p", text=text, title=title) for text in texts]
    return Rows(posts, [Analysis("en", True, passages_of(post)) for post in posts])


def prepared(texts):
    rows = rows_of(*texts)
    examples = [Example(post, place % 2 == 0) for place, post in enumerate(rows.posts)]
    return Prepared(examples, rows.analyses, np.empty((0, 0)))


def topical(count, seed):
    """Fake and real posts draw on different words."""
    chance = np.random.default_rng(seed)
    return [" ".join(f"{'ab'[row % 2]}{n}x" for n in chance.integers(150, size=12)) for row in range(count)]


def workshop(texts=None, language="en"):
    return Workshop(prepared(texts or topical(200, 0)), prepared(topical(40, 1)), [language], 0, Hardware())


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("en", "The <b>MICE</b> don’t eat 12 cats! #wow @bob https://a.example/b", ["mouse", "eat", "cat"]),
        ("uk", "Вони купили 5 книжок та м’ячі", ["купити", "книжка", "м'яч"]),
    ],
)
def test_the_papers_preprocessing(language, text, words):
    read = WordReader(lemmas_without_stop_words(workshop(language=language)))
    assert read(rows_of(text).analyses) == [words]


def test_a_headline_is_the_title_or_else_the_text():
    read = WordReader(lemmas_without_stop_words(workshop(), headline=True))
    assert read([*rows_of("dogs", title="cats").analyses, *rows_of("dogs").analyses]) == [["cat"], ["dog"]]


def test_posts_with_only_stop_words_are_refused():
    shop = workshop(["it is", "they were"])
    with pytest.raises(InputError, match="leaves no word"):
        fit_terms(shop, lemmas_without_stop_words(shop))


@pytest.mark.parametrize(("tfidf", "library"), [(True, TfidfVectorizer), (False, CountVectorizer)])
def test_terms_are_scikit_learns(tfidf, library):
    shop = workshop()
    terms = fit_terms(shop, tfidf=tfidf, ngrams=(1, 2), most=400)
    names = shop.loaded(terms).column_names
    theirs = library(vocabulary=names, ngram_range=(1, 2)).fit(topical(200, 0)).transform(topical(40, 1))
    assert len(names) == 400 and any(" " in name for name in names)
    np.testing.assert_allclose(shop.output(terms, "valid").toarray(), theirs.toarray(), atol=1e-6)


@pytest.mark.parametrize(
    ("word", "buckets"),  # from gensim 4.4's `ft_ngram_hashes`, for 3 to 5 letters and 97 buckets
    [
        ("teapots", [4, 10, 13, 19, 20, 33, 34, 35, 44, 47, 50, 53, 65, 66, 67, 82, 88, 92]),
        ("чай", [1, 33, 60, 61, 65, 77]),
        ("a", [70]),
    ],
)
def test_an_unknown_word_gets_the_mean_of_fasttexts_buckets(word, buckets):
    shop, groups = workshop(), np.eye(97, dtype=np.float32)
    weights = {"vectors": np.ones((1, 97), np.float32), "groups": groups}
    kind = shop.loaded(add_word_vectors(shop, "fasttext", PLAIN, ["teapot"], weights))
    np.testing.assert_allclose(kind(rows_of(word, "teapot"), []), [groups[buckets].mean(axis=0), [1] * 97])


@pytest.mark.parametrize("fit", [fit_terms, fit_word2vec, fit_fasttext, fit_doc2vec])
def test_an_embedding_is_useful_repeatable_and_blind_to_batch_mates(fit):
    shop, again = workshop(), workshop()
    name = fit(shop)
    assert weighted_f1(shop, fit_logistic_head(shop, [name])) > 0.9
    texts = ["", "a1x b2x unheard", "<a " * 20_000 + "a3x"]
    together = sparse.csr_matrix(shop.loaded(name)(rows_of(*texts), [])).toarray()
    other = again.loaded(fit(again))
    alone = sparse.vstack([sparse.csr_matrix(other(rows_of(text), [])) for text in texts]).toarray()
    assert np.array_equal(together, alone) and not together[0].any() and together[1].any()
    assert other(rows_of(), []).shape == (0, together.shape[1])


def table(seed):
    chance = np.random.default_rng(seed)
    values = (chance.normal(size=(300, 8)) * (chance.random((300, 8)) < 0.5)).astype(np.float32)
    return values, values[:, 0] * values[:, 1] + values[:, 2] > chance.normal(size=300) / 3


def trees(weights, vote=True):
    return Trees(Trees.Options(vote), weights, Hardware())


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("model", "write"),
    [
        (RandomForestClassifier(9, min_samples_leaf=2, class_weight="balanced"), forest_weights),
        (LGBMClassifier(n_estimators=20, verbose=-1, n_jobs=1), lightgbm_weights),
        (LGBMClassifier(min_child_samples=999, verbose=-1, n_jobs=1), lightgbm_weights),
    ],
)
def test_trees_give_their_librarys_chances(model, write, form):
    (values, fake), unseen = table(0), form(table(1)[0])
    ours = trees(write(model.fit(form(values), fake)), vote=write is forest_weights)
    theirs = model.predict_proba(unseen)[:, 1].clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
    chances = expit(ours(rows_of(), [unseen])[:, 0]).clip(LEAST_CHANCE, 1 - LEAST_CHANCE)
    np.testing.assert_allclose(chances, theirs, atol=1e-9)
    assert ours(rows_of(), [unseen[:0]]).shape == (0, 1) and ours.importances.shape == (8,)


@pytest.mark.parametrize(
    ("name", "value"), [("children", 0), ("children", 10**6), ("columns", 8), ("roots", -1)]
)
def test_damaged_trees_are_refused(name, value):
    weights = forest_weights(RandomForestClassifier(2).fit(*table(0)))
    weights[name][0] = value
    with pytest.raises(SetupError, match="damaged"):
        trees(weights)


@pytest.mark.parametrize("header", ["", "4 2\n"])
def test_a_vectors_file(tmp_path, header):
    (path := tmp_path / "glove.txt").write_text(f"{header}A1x 1 2 \r\n. . . 9 9\na1x 7 7\n\nunheard 3 4\n")
    shop = workshop()
    kind = shop.loaded(glove.fit_glove(shop, PLAIN, path))
    assert kind(rows_of("a1x unheard unlisted"), []).tolist() == [[2, 3]]


def test_rare_words_of_a_vectors_file_are_kept_only_if_wanted(tmp_path):
    (path := tmp_path / "glove.txt").write_text("".join(f"w{n} 1 2\n" for n in range(20_005)))
    assert list(glove.read_vectors(path, {"w20003"}))[-2:] == ["w19999", "w20003"]


@pytest.mark.parametrize(
    ("content", "fault"),
    [("a 1 2\nb 1\n", "line 2"), ("a 1 2\nb 1 2 3\n", "line 2"), ("a 1 nan\n", "line 1"), ("", "no word")],
)
def test_a_faulty_vectors_file(tmp_path, content, fault):
    (path := tmp_path / "glove.txt").write_text(content)
    with pytest.raises(InputError, match=fault):
        glove.fit_glove(workshop(), PLAIN, path)


WRONG_FILES = {
    "prose": (b"These are the vectors of 2014\n", "line 1 is not a word followed by numbers"),
    "csv": (b"the,0.1,0.2\n", "line 1 is not a word followed by numbers"),
    "zipped": (gzip.compress(b"the 0.1 0.2\n", mtime=0), "line 1 is not a word followed by numbers"),
    "binary": (b"1 2\nthe " + np.float32([0.1, 0.2]).tobytes(), "line 2 is not a word followed by numbers"),
    "counts": (b"the 1061396\nof 593677\n", "line 1 has one number"),
    "empty": (b"", "holds no word vectors"),
}


@pytest.mark.parametrize("kind", WRONG_FILES)
def test_another_kind_of_file_is_told_what_vectors_look_like(tmp_path, kind):
    content, fault = WRONG_FILES[kind]
    (path := tmp_path / "glove.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"{fault}.*Give a plain text file"):
        glove.check_vectors(path)


def test_a_search_on_a_sample_refits_its_winner_on_all_posts():
    shop, sizes = workshop(), []
    terms = fit_terms(shop)

    def fit(shop, sign):
        sizes.append(len(shop.train.examples))
        return shop.blend("signed", [fit_logistic_head(shop, [terms])], [sign])

    found = search(shop, fit, [{"sign": -1}, {"sign": 1}, {"sign": 0}], most_posts=50)
    assert (found.settings, found.f1, found.tried, sizes) == ({"sign": 1}, 1, 3, [50, 50, 50, 200])
    assert weighted_f1(shop, found.head) == 1


def test_the_least_sample_has_both_labels():
    assert sorted(sampled(workshop(), 2).train.fake) == [False, True]


def test_pei_is_the_papers():
    assert pei(0.804, 3.0, 0.002, 1.0) == pytest.approx(0.259, abs=5e-4)
