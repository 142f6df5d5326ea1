import pytest
from spacy.util import get_lang_class

from fnd.features.language_id import identify_language, stop_words_of


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "lol no",
        "Vaccines kill",
        "GO TEAM GO",
        "Swiatek stuns Sabalenka",
        "pure schadenfreude tbh",
        "I love ラーメン",
        "Happy Birthday 東京",
    ],
)
def test_short_english_is_english(text):
    assert identify_language(text, ["en"]) == "en"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Las vacunas no cambian tu ADN", "es"),
        ("Die Wahl wurde gestohlen und niemand sagt etwas", "de"),
        ("Вакцини не змінюють ДНК людини", "uk"),
        ("Le Gouvernement Cache La Vérité Sur Les Vaccins et Les Enfants", "fr"),
        ("ワクチンは危険です", "ja"),
    ],
)
def test_other_languages_are_named_whatever_the_author_declares(text, language):
    assert identify_language(text, ["en"]) == identify_language(text, ["en"], "en") == language


def test_declaring_another_language_hides_no_english_post():
    assert identify_language("Garlic cures the virus", ["en"], "de") == "en"


@pytest.mark.parametrize("language", ["en", "uk"])
def test_stop_words_are_spacys(language):
    assert stop_words_of(language) == get_lang_class(language).Defaults.stop_words
    assert stop_words_of("none") == set()
