import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from fnd import Detector
from fnd.errors import SetupError
from fnd.evidence.claim import Claim
from fnd.evidence.knowledge import FixedEvidence
from fnd.posts.post import Post
from fnd.scoring.policy import load_policy
from tests.store.steps import verdict_on

RULES = """
[[rules]]
verdict = "FALSE"
confidence = "HIGH"
language = ["en", "uk"]
min_reach = 1000
action = "remove"

[[rules]]
verdict = ["FALSE", "LIKELY_FALSE"]
confidence = ["MEDIUM", "HIGH"]
action = "label"

[actions]
NOT_ASSESSED = "review"
"""
RULE = '[[rules]]\nverdict = "FALSE"\naction = "label"\n'


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "policy.toml").write_text(text)
        return load_policy(tmp_path / "policy.toml")

    return load


def verdict(label, confidence="HIGH", language="en", **more):
    return replace(verdict_on(Post("p", 1)), verdict=label, confidence=confidence, language=language, **more)


@pytest.mark.parametrize(
    ("found", "reach", "action", "next_reach"),
    [
        (verdict("FALSE"), 1000, "remove", None),
        (verdict("FALSE"), 999, "label", 1000),
        (verdict("FALSE"), None, "label", 1000),
        (verdict("FALSE", language="de"), 5, "label", None),
        (verdict("FALSE", language=None), 5000, "label", None),
        (verdict("FALSE", flags=["satire"]), 5, "allow", None),
        (verdict("LIKELY_FALSE", "LOW"), 5000, "review", None),
        (verdict("NOT_ASSESSED"), 5, "review", None),
        (verdict("UNCERTAIN"), 5, "allow", None),
    ],
)
def test_the_first_rule_that_fits_decides(load, found, reach, action, next_reach):
    policy = load(RULES)
    assert (policy.action(found, reach), policy.next_reach(found, reach)) == (action, next_reach)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (RULE + RULE + "min_reach = 5", "rule 2 can never apply: rule 1"),
        (RULE + '[[rules]]\nverdict = "FAKE"\naction = "label"', "rule 2: .*FAKE"),
        ('[[rules]]\naction = "remove"', "rule 1: .*verdict"),
        (RULE + "reach = 5", "rule 1: .*reach"),
        (RULE + 'language = "English"', "rule 1: .*language"),
        (RULE + "confidence = []", "rule 1: .*confidence"),
        (RULE + "min_reach = -1", "rule 1: .*min_reach"),
        ('[rules]\naction = "label"', "array.*rules"),
        ("daily_cap = -1", "daily_cap"),
        ("inherit_hours = nan", "inherit_hours"),
        ('[statements]\ncategory = "LIES"', "category"),
        ('[statements]\nterritorial_scope = ["US"]', "territorial_scope"),
        ('[statements]\nreference_url = "our terms"', "reference_url"),
        ('[statements]\nground = " "', "ground"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(load, text, told):
    with pytest.raises(SetupError, match=told):
        load(text)


def test_the_manual_s_examples_load(load):
    examples = re.findall(
        r"```toml\n(.*?)```", (Path(__file__).parents[2] / "docs/policy.md").read_text(), re.S
    )
    assert examples
    assert all(load(each) != load_policy(None) for each in examples)


def test_a_post_that_discusses_a_claim_is_left_to_a_person(load, tmp_path, monkeypatch):
    claim = "The Eiffel Tower was sold to a Canadian company and will be moved to Toronto in 2030."
    load('[[rules]]\nverdict = ["FALSE", "LIKELY_FALSE", "UNCERTAIN"]\nlanguage = "en"\naction = "remove"')
    monkeypatch.setenv("FND_POLICY", str(tmp_path / "policy.toml"))
    detector = Detector(evidence=FixedEvidence([Claim("c", claim, rating="false")]))
    found = detector.check([claim, f"{claim} This is false.", f"Is it true that {claim[:-1]}?"])
    assert [each.matches[0].stance for each in found] == ["asserts", "disputes", "mentions"]
    assert [each.action for each in found] == ["remove", "review", "review"]
    assert detector.check(f"Fact-checkers say it is false, but {claim}")[0].action == "review"
