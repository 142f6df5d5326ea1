import json
from itertools import cycle
from string import ascii_letters, ascii_lowercase
from unicodedata import lookup, name

import pytest

import fnd
from fnd.evidence.claim import Claim
from fnd.evidence.knowledge import FixedEvidence
from fnd.posts.normalise import normalise

HOAX = "Mayor Dana Quillfeather sold a copy of 40,000 ballots to a Port Averly casino"
UKRAINIAN = "Вакцина змінює ДНК у людей і спричиняє безпліддя"


def between(*marks):
    return lambda text: text[0] + "".join(mark + each for mark, each in zip(cycle(marks), text[1:]))


def styled(pattern, letters=ascii_letters):
    """`pattern` makes a styled letter's Unicode name from its case and the letter."""

    def letter(plain):
        try:
            return lookup(pattern.format(*name(plain).split()[1::2])) if plain in letters else plain
        except KeyError:
            return plain

    return lambda text: "".join(map(letter, text))


def swapped(plain, alike):
    return lambda text: text.translate(str.maketrans(plain, alike))


def escaped(pattern):
    return lambda text: "".join(pattern.format(ord(each)) for each in text)


LETTER_BY_LETTER = {
    "cyrillic": swapped("aceopsyxiMPA", "асеорѕухіМРА"),
    "greek": swapped("aoivpcMPA", "αοινρϲΜΡΑ"),
    "full-width": lambda text: "".join(chr(ord(each) + 0xFEE0) if each > " " else "\u3000" for each in text),
    "bold": styled("MATHEMATICAL BOLD {} {}"),
    "script": styled("MATHEMATICAL BOLD SCRIPT {} {}"),
    "circled": styled("CIRCLED LATIN {} LETTER {}"),
    "squared": styled("SQUARED LATIN CAPITAL LETTER {1}"),
    "negative": styled("NEGATIVE SQUARED LATIN CAPITAL LETTER {1}"),
    "small caps": styled("LATIN LETTER SMALL CAPITAL {1}", ascii_lowercase),
    "numeric": escaped("&#{};"),
    "hex": escaped("&#x{:04X};"),
    "doubled": escaped("&amp;#{};"),
}
DISGUISES = {
    **LETTER_BY_LETTER,
    "zero-width": between(*"\u200b\u200c\u200d\u2060\ufeff"),
    "soft hyphens": between("\u00ad"),
    "bidi": between(*"\u200e\u200f\u202a\u202c\u2066\u2069\u061c"),
    "tags": between(*"\U000e0001\U000e0041\U000e007f"),
    "selectors": between(*"\ufe0f\U000e0100\u180b"),
    "struck out": between("\u0336"),
    "accents": between(*"\u0301\u0308\u0323"),
    "stacked": between("\u0301\u0489\u1dc4", "\u20d7\u0327"),
    "NUL": between("\0", "\ud83d"),
    "named": between("&shy;", "&zwnj;", "&ZeroWidthSpace;", "&shy"),
    "no semicolon": escaped("&#{}"),
    "rough greek": swapped("enrt", "εηгτ"),
    "mixed": lambda text: "".join(how(each) for how, each in zip(cycle(LETTER_BY_LETTER.values()), text)),
    "layered": lambda text: escaped("&#x{:x}")(between("\u200b")(LETTER_BY_LETTER["cyrillic"](text))),
    "marked cyrillic": lambda text: between("\u0308")(LETTER_BY_LETTER["cyrillic"](text)),
}


@pytest.fixture(scope="module")
def check():
    claims = [Claim("hoax", HOAX, rating="false"), Claim("uk", UKRAINIAN, rating="false")]
    return fnd.Detector(evidence=FixedEvidence(claims)).check


@pytest.mark.parametrize("kind", DISGUISES)
def test_no_disguise_hides_a_hoax_or_moves_its_spans(check, kind):
    shock, hoax = map(DISGUISES[kind], ("Shocking", HOAX))
    text = f"😱 {shock}!! {hoax}. Share &amp; wake up"
    [verdict] = check(text)
    assert (verdict.verdict, verdict.language) == ("FALSE", "en")
    claim = verdict.signals["claims"].evidence[0]
    assert (claim.start, claim.end) == (text.index(hoax), text.index(hoax) + len(hoax))
    quotes = {text[each.start : each.end] for signal in verdict.signals.values() for each in signal.evidence}
    assert shock in quotes
    plain = f" {normalise(text).text.lower()} "
    for quote in quotes - {hoax}:
        word = normalise(quote).text.lower()
        assert word in plain or not word.isascii()  # a word all of look-alikes needs its neighbours
    json.dumps(verdict.to_dict(), ensure_ascii=False).encode()


def test_latin_look_alikes_hide_no_cyrillic_hoax(check):
    assert check(swapped("аеосіурВ", "aeociypB")(UKRAINIAN))[0].verdict == "FALSE"


@pytest.mark.parametrize(
    "text",
    [
        "Її син і сусід узяли Pfizer і Moderna, а ґава з'їла сир у саду",
        "Ο γιατρός και η ΕΡΤ είπαν ότι το εμβόλιο της Pfizer είναι ασφαλές",
        'The sign outside the bakery in Lviv simply said "хліб і сир у нас є" all through the winter',
        "Tiếng Việt được viết có dấu, příští týden, नमस्ते",
    ],
    ids=["uk", "el", "quoted", "marks"],
)
def test_honest_text_keeps_its_letters(text):
    assert normalise(text).text == text


def test_accents_hide_no_hoax(check):
    one, every = check([HOAX.replace("ballots", "bállots"), f"Shocking! {swapped('aeiou', 'áéíóú')(HOAX)}"])
    assert one.verdict == "FALSE"
    assert every.flagged  # it may pass for another language, in which no stance is sure
