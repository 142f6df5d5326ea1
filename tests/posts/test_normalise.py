import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fnd.posts.normalise import normalise

PIECES = [
    "&amp;",
    "&#x41;",
    "&nbsp;",
    "\u200b",
    "𝐁",
    "ﬁ",
    "e\u0301",
    "😀",
    "  ",
    "\r\n",
    "http://a.b/c ",
    "…",
    "x",
    "&#120",
    "&amp;shy",
    "\u0336",
    "🅰",
    "с",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join)


@pytest.mark.parametrize(
    ("original", "plain"),
    [
        ("Tom &amp; Jerry &lt;3 &#83;&#x48;", "Tom & Jerry <3 SH"),
        ("&amp;quot;twice&amp;quot; AT&T &copy=1", '"twice" AT&T &copy=1'),
        ("sho\u200bck\u00ading\ufeff", "shocking"),
        ("𝐒𝐇𝐎𝐂𝐊 𝓷𝓮𝔀𝓼 ｗｉｄｅ ⓒⓤⓡⓔ ᴄᴜʀᴇ 🅲🆄🆁🅴", "SHOCK news wide cure cure CURE"),
        ("the vаccіnе is а sсаm", "the vaccine is a scam"),
        ("вaкцинa не змінює ДНК у людей", "вакцина не змінює ДНК у людей"),
        ("Вакцина Pfizer і тест", "Вакцина Pfizer і тест"),
        ("a \u200b b&nbsp; c\u00a0d", "a b c d"),
        ("cafe\u0301 и\u0306", "café й"),
        ("x\u0304 by Gödel, 🅰️ on YouTube", "x by Gödel, A on YouTube"),
        ("l\u0336i\u0301e\u0336 b\u0e49a\u20e0d", "lie bad"),
        ("&#99ure &#38;#x63;ure cu&shyre him&not me", "cure cure cure him&not me"),
        pytest.param(f"&#{'0' * 5000}99;ure &#{'9' * 5000};", "cure \ufffd", id="long entities"),
        ("b🅰llots ⒞⒰⒭⒠ ❹⓿ ǫᴜɪᴛ ᴏғ cu\0r\ud800e", "ballots cure 40 quit of cure"),
        ("the vaccιηε is a ϲure", "the vaccine is a cure"),
        ("το εμβόλιo και ο ιός", "το εμβόλιο και ο ιός"),
        ("see https://a.example/x?y=1&amp;z and www.b.example", "see and "),
        ("“it’s”\u00a0so \t far\r\n\r\nnext", '"it\'s" so far\nnext'),
    ],
)
def test_disguises_are_removed(original, plain):
    assert normalise(original).text == plain


@pytest.mark.parametrize("written", ["𝐜𝐮𝐫𝐞", "c\u200bure", "&#99;ur&#101;", "сurе"])
def test_a_word_maps_back_to_how_it_was_written(written):
    original = f"😀 &amp; http://a.example  \u200b{written}\u200b … and"
    normalised = normalise(original)
    at = normalised.text.index("cure")
    start, end = normalised.original_span(at, at + 4)
    assert original[start:end] == written


@settings(derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_offsets_survive_whatever_surrounds_a_word(before, after):
    original = f"{before} WANTED {after}"
    normalised = normalise(original)
    at = normalised.text.index("WANTED")
    assert normalised.original_span(at, at + 6) == (len(before) + 1, len(before) + 7)


@settings(derandomize=True, deadline=None)
@given(TEXTS, st.integers(0, 20))
def test_every_character_points_into_the_original_in_order(original, skipped):
    normalised = normalise(original)
    spans = [normalised.original_span(at, at + 1) for at in range(len(normalised.text))]
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(original) for start, end in spans)
    part = normalised.part(skipped, len(normalised.text))
    assert [part.original_span(at, at + 1) for at in range(len(part.text))] == spans[skipped:]
