import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import fnd
from fnd.evidence.claim import Claim
from fnd.evidence.knowledge import FixedEvidence
from fnd.models.bundle import Bundle, load_bundle

CALM = "The council will repair the bridge next spring."
ARTICLE = "The old bridge has carried carts and cars for a long time, and it is due for some repairs. " * 10
CLAIM = "Boiled velmora root cures diabetes in nine days."
WORDS = 'SHOCKING !!! 😀 👩‍👩‍👧 &amp; 𝐬𝐡𝐨𝐜𝐤𝐢𝐧𝐠 sho\u200bcking today 2015 ２０２０ 200½ İ " the was'
PHRASES = [CLAIM, "87% of doctors agree.", "Jane Doe said", "https://cnn.com.co/x", "\n", "This is false."]
PIECES = WORDS.split() + PHRASES


@pytest.fixture(scope="module")
def check():
    detector = fnd.Detector(evidence=FixedEvidence([Claim("1", CLAIM, rating="false")]))
    return lambda **post: detector.check(post)[0]


@pytest.mark.parametrize(
    ("post", "flag"),
    [
        ({"text": CALM, "url": "https://cnn.com.co/story"}, "imitated_domain"),
        (
            {"text": "El puente se reparará en primavera, según el alcalde", "url": "http://c-n-n.com/x"},
            "imitated_domain",
        ),
        ({"text": ARTICLE, "url": "https://unheard-of.example/story"}, "triple_anonymity"),
        ({"text": "Shocking: 87% of commuters regret their season ticket"}, "unsourced_statistics"),
    ],
)
def test_an_override_flags_a_post(check, post, flag):
    verdict = check(**post)
    assert (verdict.verdict, verdict.action) == ("LIKELY_FALSE", "review")
    assert flag in verdict.flags
    assert verdict.risk >= 0.75


@pytest.mark.parametrize(
    "post",
    [
        {"text": ARTICLE},
        {"text": ARTICLE, "url": "https://unheard-of.example/story", "author": "Elin Tarrowby"},
        {"text": f"{ARTICLE} Elin Tarrowby said so.", "url": "https://unheard-of.example/story"},
        {"text": CALM, "url": "https://unheard-of.example/story"},
        {"text": "87% of commuters regret their season ticket"},
        {"text": "Shocking: 87% of commuters regret their season ticket, according to Transport Focus"},
    ],
)
def test_part_of_an_override_is_not_one(check, post):
    verdict = check(**post)
    assert (verdict.flags, verdict.override) == ([], 0)


def test_only_an_articles_own_address_can_count_for_it(check):
    address = "https://www.reuters.com/world/uk/bridge-repairs-2026-12-01/"
    assert check(text=CALM, url=address).verdict == "TRUE"
    for text in (CALM, "Garlic cures coronavirus overnight"):
        plain = check(text=text)
        for linked in (check(text=f"{text} {address}"), check(text=text, links=[address])):
            assert (linked.verdict, linked.risk, linked.confidence) == (
                plain.verdict,
                plain.risk,
                plain.confidence,
            )


def test_satire_is_not_acted_on(check):
    verdict = check(text=CLAIM, url="https://www.theonion.com/story")
    assert ("satire" in verdict.flags, verdict.action) == (True, "allow")
    assert check(text=CLAIM, links=["https://www.theonion.com/story"]).action == "review"


def test_confidence_is_apart_from_risk(check):
    short = check(text="Garlic cures coronavirus")
    assert (short.verdict, short.confidence) == ("LIKELY_FALSE", "LOW")


def test_a_users_feature_counts_and_changes_the_bundles_id(check, tmp_path, monkeypatch):
    (path := tmp_path / "features.toml").write_text(
        '[works]\nkind = "words"\nlabel = "road works"\nsignal = "language"\nwords.en = ["repair the bridge"]'
    )
    monkeypatch.setenv("FND_FEATURES", str(path))
    (verdict,), before = fnd.Detector().check(CALM), check(text=CALM)
    assert "road works (“repair the bridge”)" in verdict.explanation
    assert verdict.risk > before.risk
    assert verdict.model != before.model


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    *[st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join)] * 2,
    st.sampled_from(
        [None, "https://cnn.com@evil.example/a", "https://bbc.co.uk/news/1", "https://x.example/a"]
    ),
)
def test_risk_is_the_stated_sum_and_spans_quote_the_original(check, title, text, url):
    post = {"title": title, "text": text, "url": url}
    verdict = check(**post)
    if verdict.risk is not None:
        total = verdict.base + verdict.override + sum(each.contribution for each in verdict.signals.values())
        assert math.log(verdict.risk / (1 - verdict.risk)) == pytest.approx(total, abs=1e-3)
    for signal in verdict.signals.values():
        assert 0 <= signal.score <= 1
        for each in signal.evidence:
            assert post[each.field][each.start : each.end] == each.quote != ""


def test_a_high_base_alone_flags_no_unread_post(tmp_path):
    shipped = load_bundle()
    manifest = replace(shipped.manifest, combiner=replace(shipped.manifest.combiner, base=3.0))
    Bundle(manifest, shipped.weights).save(tmp_path, "A card.")
    posts = ["😀", "El puente se reparará en primavera, según el alcalde"]
    posts.append({"text": "😀", "url": "https://cnn.com.co/story"})
    verdicts = fnd.Detector(tmp_path, evidence=FixedEvidence()).check(posts)
    assert [each.verdict for each in verdicts] == ["NOT_ASSESSED", "NOT_ASSESSED", "LIKELY_FALSE"]
