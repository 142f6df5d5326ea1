"""The papers' preprocessing, for the languages being learnt."""

from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from fnd.errors import InputError
from fnd.features.language_id import stop_words_of
from fnd.models.words import Preprocessing, WordReader
from fnd.training.workshop import Workshop

PLAIN = Preprocessing()


def lemmas_without_stop_words(shop: Workshop, headline: bool = False) -> Preprocessing:
    """The stop words go into the bundle, so that a new spaCy cannot change its verdicts."""
    stop_words = sorted({word for language in shop.languages for word in stop_words_of(language)})
    lemmas = [language for language in shop.languages if language in SUPPORTED_LANGUAGES]
    return Preprocessing(headline, True, stop_words, lemmas)


def training_words(shop: Workshop, preprocessing: Preprocessing) -> list[list[str]]:
    texts = WordReader(preprocessing)(shop.train.analyses)
    if not any(texts):
        raise InputError("preprocessing leaves no word in any training post: try another recipe")
    return texts
