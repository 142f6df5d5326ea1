import json

import pytest
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.errors import InputError, SetupError
from fnd.features.definitions import load_definitions
from fnd.training.suggest.patterns import check_pattern
from fnd.training.suggest.proposals import to_proposal, to_toml
from tests.explain.llm_servers import serving

PLACES = ["library", "school", "market", "station", "museum", "harbour", "bakery", "theatre"]
FEATURES = [
    {"label": "the", "words": ["the"]},
    {"label": "Hearsay", "words": ["My cousin heard"]},
    {"label": "hearsay", "pattern": r"(?i)\b(cousin|uncle) hear[ds]"},
    {"label": "slow", "pattern": "(a+)+$"},
    {"label": "code", "kind": "code", "function": "capitals.v1"},
]


def labelled(path, days):
    rows = [
        {"text": f"{opening} the {place} will open late on {day}.", "label": label}
        for day in days
        for place in PLACES
        for opening, label in (("My cousin heard that", "fake"), ("My cousin knows that", "real"))
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def run(tmp_path, url, valid_days=("Friday", "Sunday")):
    train = labelled(tmp_path / "train.jsonl", ["Monday", "Tuesday", "Thursday"])
    valid = labelled(tmp_path / "valid.jsonl", valid_days)
    return CliRunner().invoke(app, ["features", "suggest", train, "--valid", valid], env={"FND_LLM_URL": url})


def test_proposals_are_checked_measured_and_ranked(tmp_path):
    reply = f"Here you are:\n```json\n{json.dumps({'features': FEATURES})}\n```"
    with serving(lambda request: (400, []) if "response_format" in request else reply) as server:
        result = run(tmp_path, server.url)
    suggestions = [json.loads(line) for line in result.stdout.splitlines()]
    assert [each["name"] for each in suggestions] == ["hearsay", "hearsay_2", "the"]
    best, _, useless = (each["gain"] for each in suggestions)
    assert best["log_loss_gain"] > 0.05
    assert best["weight"] > 0
    assert best["posts_matched"] == 16
    assert abs(useless["log_loss_gain"]) < 0.001
    assert "refused a proposal: a pattern may hold only" in result.stderr
    assert "refused a proposal: it has neither" in result.stderr
    assert "My cousin heard" in str(server.requests)
    assert "Friday" not in str(server.requests)


def test_replies_without_features_end_in_a_message(tmp_path):
    with serving(lambda _: "I cannot help.") as server:
        result = run(tmp_path, server.url)
    assert "dropped a reply" in result.stderr
    assert "no usable feature" in str(result.exception)


def test_no_gain_is_measured_on_posts_that_were_fitted(tmp_path):
    with serving(lambda _: "") as server:
        assert isinstance(run(tmp_path, server.url, ["Monday"]).exception, InputError)


def test_an_llm_is_needed(tmp_path):
    assert isinstance(run(tmp_path, None).exception, SetupError)


@pytest.mark.parametrize(
    "feature",
    [
        {"label": 'a"] [b] \\ 🙂', "words": ['"x", ]', "нібито"]},
        {"label": "Ціна", "pattern": r'\d{1,3}["\\]'},
    ],
)
def test_the_toml_loads_as_what_was_measured(tmp_path, feature):
    proposal = to_proposal(feature, "en")
    (tmp_path / "f.toml").write_text(to_toml(proposal), "utf-8")
    assert load_definitions(tmp_path / "f.toml") == dict([proposal])


@pytest.mark.parametrize(
    "feature",
    ["words", {"words": ["a"]}, {"label": "a", "words": [" "]}, {"label": "a\x1b[2J", "words": ["a"]}],
)
def test_a_malformed_proposal_is_refused(feature):
    with pytest.raises(ValueError, match=r"Expected|missing|control"):
        to_proposal(feature, "en")


@pytest.mark.parametrize(
    "pattern",
    [
        *(
            "a+b",
            ".*x",
            "a{2,}",
            "a{,9}",
            "a{1,99}",
            "(ab){2,9}",
            r"(a)\1",
            "(?=a)b",
            "(?x)a",
            "(a",
            "a)",
            "x?",
        ),
        *("[z-a]", "[[a]]", "(a|a)" * 12, "a?" * 20 + "b", r"\w{1,30}" * 3),
    ],
)
def test_a_pattern_outside_the_linear_subset_is_refused(pattern):
    with pytest.raises(ValueError, match=r"pattern|regular expression"):
        check_pattern(pattern)
