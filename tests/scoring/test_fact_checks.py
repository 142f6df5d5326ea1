from datetime import UTC, datetime

import pytest

import fnd
from fnd.evidence.claim import Claim
from fnd.evidence.knowledge import FixedEvidence

HOAX = "Mayor Dana Quillfeather sold 40,000 ballots to a Port Averly casino"
TRUTH = "Tarnwick council closed the Mill Lane bridge to lorries in March"
CLAIMS = [
    Claim(
        "hoax",
        f"{HOAX}.",
        "Did a mayor sell ballots?",
        "false",
        url="https://checks.example/1",
        publisher="Desk",
    ),
    Claim("truth", f"{TRUTH}.", rating="true"),
    Claim("photo", "A photograph shows a shark swimming through Eskmoor railway station.", rating="false"),
    Claim("fragment", "Velmora Root Diabetes Miracle", rating="false"),
    Claim("unknown", "Brindlemere Glassworks dumps arsenic in the Skerrin reservoir.", rating="unknown"),
    Claim("half", "Norvale Ferries doubled its winter fares for island pensioners.", rating="misleading"),
    Claim("yes", "Calder Vale schools banned homemade sandwiches last autumn.", rating="true"),
    Claim("no", "Calder Vale schools banned homemade sandwiches last autumn.", rating="false"),
    Claim("negative", "Governor Drummory has never paid income tax.", rating="false"),
]
FILLER = "We spent the weekend painting the shed. The apples are nearly ripe and the hens are laying well. "


@pytest.fixture(scope="module")
def check():
    detector = fnd.Detector(evidence=FixedEvidence(CLAIMS))
    return lambda post: detector.check(post)[0]


@pytest.mark.parametrize(
    "text",
    [
        HOAX,
        f"{HOAX.upper()}!!!",
        f"🚨 BREAKING: {HOAX} 😱 Share before it's deleted! #wakeup",
        HOAX.replace("ballots", "𝐛𝐚𝐥\u200b𝐥оts"),
        f"{FILLER * 3}{HOAX}. {FILLER * 3}",
        f"{FILLER * 400}{HOAX}. {FILLER}",
        f"{HOAX}. https://www.reuters.com/world/some-story",
        f"{HOAX}. Source: https://www.reuters.com/world/some-story",
        f"{HOAX} - Reuters reuters.com/world/some-story",
        FILLER * 3 + HOAX.replace(" ", "\n") + f".\n{FILLER * 3}",
    ],
    ids=[
        "copy",
        "capitals",
        "hype",
        "disguised",
        "buried",
        "past what is read",
        "link",
        "source",
        "cited",
        "split",
    ],
)
def test_a_copy_of_a_false_claim_is_false(check, text):
    verdict = check(text)
    assert (verdict.verdict, verdict.confidence, verdict.action) == ("FALSE", "HIGH", "review")
    assert (verdict.matches[0].claim_id, verdict.matches[0].stance) == ("hoax", "asserts")
    found = verdict.signals["claims"].evidence[0]
    assert text[found.start : found.end] == found.quote
    assert found.quote.lower().startswith("mayor") and found.quote.lower().endswith("casino")
    assert "Desk rated false (https://checks.example/1)" in verdict.explanation


@pytest.mark.parametrize(
    ("post", "stance"),
    [
        (f"Fact check: {HOAX}. This is false.", "disputes"),
        (f"Fact check: this is false. {HOAX}.", "disputes"),
        (f"This is not true. {HOAX}.", "disputes"),
        (f"Not true. {HOAX}.", "disputes"),
        (f"Snopes debunked this. {HOAX}.", "disputes"),
        (f"That's a complete lie! {HOAX}.", "disputes"),
        (f"Folks, the following never happened. {HOAX}.", "disputes"),
        (f'"{HOAX}" lol sure, and pigs fly 🙄', "disputes"),
        (HOAX.replace("sold", "never sold"), "disputes"),
        ("Governor Drummory has paid income tax.", "disputes"),
        ({"title": "Debunked: the ballot hoax", "text": HOAX}, "disputes"),
        (f"The story that {HOAX} is a lie", "disputes"),
        (f"{HOAX}?", "mentions"),
        (f"{HOAX}!?", "mentions"),
        (f"Is it true that {HOAX}? Does anyone have a source", "mentions"),
        (f"A viral post claims that {HOAX}", "mentions"),
    ],
)
def test_whoever_disputes_or_mentions_a_claim_gets_no_risk_from_it(check, post, stance):
    verdict = check(post)
    assert (verdict.verdict, verdict.matches[0].stance) == ("UNCERTAIN", stance)
    assert verdict.signals["consensus"].contribution <= 0


@pytest.mark.parametrize("amount", ["40k", "40K", "40000", "40 thousand", "forty thousand", "0.04 million"])
def test_an_amount_is_the_same_however_it_is_written(check, amount):
    assert check(HOAX.replace("40,000", amount)).verdict == "FALSE"


@pytest.mark.parametrize(
    ("wording", "label"),
    [
        ("{}. Vaccines are a scam!", "LIKELY_FALSE"),
        ("Miracle cure: {}", "LIKELY_FALSE"),
        ("Miracle cure: {} 🙄", "UNCERTAIN"),
        ("My mum swears by this: {}", "LIKELY_FALSE"),
        ("{}. My idiot uncle swears by it.", "UNCERTAIN"),
        ("The narrative is a lie. {}", "UNCERTAIN"),
        ("My aunt swears by it: {}. It's nonsense", "UNCERTAIN"),
        ("{}. The government is lying. It never happened.", "UNCERTAIN"),
        ("{}. That website is a scam.", "UNCERTAIN"),
    ],
)
def test_doubting_words_can_back_a_claim_but_never_surely(check, wording, label):
    assert check(wording.format(HOAX)).verdict == label


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("40,000", "12"),
        ("40,000", "4k"),
        ("40,000", "40m"),
        ("40,000", "one hundred and forty thousand"),
        ("40,000", "forty-two thousand"),
        ("Dana Quillfeather", "Ansel Drummory"),
        ("Dana", "ted"),
        ("sold", "may have sold"),
    ],
)
def test_another_number_or_name_is_another_claim(check, old, new):
    verdict = check(HOAX.replace(old, new))
    assert verdict.verdict != "FALSE"
    assert verdict.matches[0].stance != "asserts"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (CLAIMS[2].text, "photo or video"),
        (CLAIMS[3].text, "not a whole statement"),
        (CLAIMS[5].text, "short of false"),
        (CLAIMS[6].text, "another fact-check disagrees"),
        ("40,000 ballots were sold by Mayor Dana Quillfeather to a casino in Port Averly", "word for word"),
    ],
)
def test_a_weak_check_gives_at_most_likely_false(check, text, reason):
    verdict = check(text)
    assert verdict.verdict == "LIKELY_FALSE"
    assert reason in verdict.explanation


def test_a_copy_inside_another_proposition_is_not_false(check):
    for text in (f"The cousin of {HOAX}", f"Deputy {HOAX}", f"{HOAX} owner's dog", HOAX.replace("40", "$40")):
        assert check(text).verdict != "FALSE"


def test_a_fact_check_is_spared_however_far_its_verdict_stands(check):
    for post in (
        f"{FILLER * 4}{HOAX}. {FILLER * 4}Our verdict: the claim is false.",
        {"title": "Five myths about the election", "text": f"{FILLER * 5}{HOAX}. {FILLER}"},
    ):
        assert not check(post).flagged


def test_denying_one_hoax_does_not_excuse_another(check):
    rant = (
        "SHOCKING: 90% of doctors know that chemtrails spread coronavirus and Bill Gates pays them to hide "
    )
    rant += "the miracle cure from sick children in every hospital while the government poisons our water!!!"
    assert check(f"{rant} Governor Drummory has paid income tax.").flagged


def test_an_unknown_rating_settles_nothing(check):
    verdict = check(CLAIMS[4].text)
    assert verdict.matches[0].claim_id == "unknown"
    assert verdict.signals["claims"].contribution == 0


def test_a_true_claim_must_cover_the_post(check):
    verdict = check(TRUTH)
    assert (verdict.verdict, verdict.features["fact_confirmation"]) == ("TRUE", 1)
    assert check(f"{TRUTH}. Immigrants did it.").verdict == "UNCERTAIN"
    assert check(f"{TRUTH}. {FILLER * 2}{HOAX}.").verdict == "FALSE"


def test_unrelated_posts_match_nothing(check):
    assert check(f"The mayor opened the new library. {FILLER}").matches == []


def test_policy_can_send_mentions_to_review(tmp_path, monkeypatch):
    (policy := tmp_path / "policy.toml").write_text("review_mentions = true")
    monkeypatch.setenv("FND_POLICY", str(policy))
    asked, denied = fnd.Detector(evidence=FixedEvidence(CLAIMS)).check(
        [f"{HOAX}?", f"It is false that {HOAX}"]
    )
    assert (asked.verdict, asked.action, denied.action) == ("UNCERTAIN", "review", "allow")


def test_freshness_counts_from_receipt(check):
    new, old = (check({"text": TRUTH, "published_at": date}) for date in (datetime.now(UTC), "2015-01-01"))
    assert (new.signals["freshness"].score, old.signals["freshness"].score) == (0, 1)
    assert "freshness" not in check(TRUTH).signals
    assert check("The bridge closed today").signals["freshness"].score == 0.5
    assert check("The bridge closed in 2009").signals["freshness"].score > 0.5
