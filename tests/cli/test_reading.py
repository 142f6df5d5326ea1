"""The options for reading files, on each command that reads one."""

import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.main import get_command
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.errors import InputError
from fnd.evidence.claim_files import read_claims
from fnd.evidence.sources.rating_files import read_ratings
from fnd.posts.layout import Layout

OPTIONS = {"column", "header", "sheet", "dates", "encoding"}
POST_COMMANDS = ["check", "submit", "train", "evaluate", "compare", "features suggest", "claims search"]
HEADLESS = 'header = ["id", "label", "said", "on"]\n[fields]\nid = "id"\ntext = "said"\npublished_at = "on"'


@pytest.fixture
def saved(tmp_path):
    def saved(name, content):
        (tmp_path / name).write_text(content)
        return tmp_path / name

    return saved


def fnd(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def evaluated(monkeypatch):
    """What `fnd evaluate` would measure."""
    monkeypatch.setattr("fnd.training.metrics.detector_for", lambda *_: None)
    monkeypatch.setattr("fnd.training.metrics.evaluate", lambda _, examples: {"examples": examples})

    def evaluated(*arguments):
        examples = json.loads(fnd("evaluate", *arguments).stdout)["examples"]
        return [(*post.values(), fake) for post, fake, *_ in examples]

    return evaluated


@pytest.mark.parametrize("name", [*POST_COMMANDS, "claims import", "sources import"])
def test_every_option_that_a_message_names_is_there(name):
    command = get_command(app)
    for word in name.split():
        command = command.commands[word]
    wanted = OPTIONS | {"plain", "mapping"} if name in POST_COMMANDS else OPTIONS
    assert wanted <= {each.name for each in command.params}


def test_files_of_one_kind_are_read_as_one(saved, evaluated):
    fakes, reals = saved("Fake.txt", "One\nTwo\n"), saved("True.csv", "text\nThree\n")
    mixed = saved("mixed.csv", "text,label\nFirst,real\n")
    with pytest.raises(InputError, match="--fake-file"):
        evaluated(fakes, reals)
    found = evaluated(mixed, "--fake-file", fakes, "--real-file", reals)
    assert found == [("1", "First", False), ("2", "One", True), ("3", "Two", True), ("4", "Three", False)]


def test_a_mapping_names_the_columns_of_a_headless_file(saved, evaluated):
    table = saved("rows.tsv", 'a\tpants-fire\t"Odd" words\t01/02/2024\t0\nb\thalf-true\tMore\t\t1\n')
    found = evaluated(table, "--mapping", saved("mapping.toml", HEADLESS), "--dates", "day-first")
    assert found == [("a", '"Odd" words', "2024-02-01T00:00:00Z", True), ("b", "More", False)]


def test_the_label_may_be_in_any_column(saved, evaluated):
    table = saved("rows.csv", "text,label,Our Call\nx,real,1\n")
    assert evaluated(table, "--column", "label=Our Call", "--fake", "1") == [("1", "x", True)]


def test_parquet_comes_through_a_pipe(tmp_path):
    pq.write_table(pa.table({"Site": ["a.example"], "Trust": [0.25]}), tmp_path / "list")
    script = "from fnd.evidence.sources.rating_files import *; import pathlib; "
    script += "print(next(read_ratings(pathlib.Path('-'), Layout({'score': 'trust'}))).credibility)"
    content = (tmp_path / "list").read_bytes()
    assert subprocess.check_output([sys.executable, "-c", script], input=content).strip() == b"0.25"


def test_submit_takes_the_options(saved):
    result = fnd("submit", saved("rows.csv", "a;Hello\nb;01/02/2024\n"), "--header", "id,text")
    assert json.loads(result.stdout)["stored"] == 2


def test_a_replay_does_not_read_a_record_by_other_keys(saved):
    rows = saved("rows.jsonl", '{"id": "shard", "key": "a", "text": "Hi", "reach": 5, "views": "lots"}')
    fnd("submit", rows, "--column", "id=key", "--column", "reach=views")
    assert json.loads(fnd("dead-letters", "replay", "--all").stdout)["dead_letters"] == 1


def test_mastodon_without_its_mapping_gets_a_warning(saved):
    result = fnd("submit", saved("status.json", '{"id": "1", "content": "<p>Hi</p>", "spoiler_text": ""}'))
    assert "--mapping mastodon" in result.stderr


def test_a_claims_date_is_left_out_with_a_word(saved):
    table, notes = saved("claims.csv", "Statement;Verdict;Date\nOwls vote;FALSE;01/02/2024\n"), []
    (claim,) = read_claims(table, Layout(note=notes.append))
    assert (claim.text, claim.rating, claim.reviewed_at) == ("Owls vote", "false", None)
    assert "--dates" in notes[0]
    assert next(read_claims(table, Layout(day_first=True))).reviewed_at.month == 2


def test_plain_text_makes_no_claims(saved):
    with pytest.raises(InputError, match="--header"):
        next(read_claims(saved("claims.txt", "Owls vote\n")))


@pytest.mark.parametrize("content", ["Site;Score\na.example;0,25\n", ";type;2nd type;\na.example;rumor;;\n"])
def test_ratings_between_semicolons(saved, content):
    (rating,) = read_ratings(saved("list.csv", content))
    assert (rating.domain, rating.credibility) == ("a.example", 0.25)


def test_a_path_that_no_database_stores_is_rejected(saved):
    (bad,) = read_ratings(saved("list.csv", "domain,score\na.example/%00,1\n"))
    assert "not a domain" in bad.cause
