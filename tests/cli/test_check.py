import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.cli.output import print_json


def fnd(*arguments, stdin=""):
    command = [Path(sys.executable).with_name("fnd"), *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)


def test_bad_rows_are_reported_and_the_rest_get_verdicts(home):
    result = fnd(
        "check", "-", stdin='{"id": "a", "text": "Hello there"}\n{"text": []}\n{"text": "Good night"}\n'
    )
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["a", "3"]
    assert result.returncode == 1
    assert "error: row 2: " in result.stderr
    assert not home.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "missing.csv"], "missing.csv: No such file"),
        (["check", "--text", "x", "--model", "nowhere"], "not a whole bundle"),
        (["train", "a", "--valid", "b", "--out", "c", "--recipe", "nope"], "no recipe `nope`"),
    ],
)
def test_a_failure_is_a_message(arguments, message):
    result = fnd(*arguments)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_a_verdict_has_the_documented_fields():
    verdict = json.loads(CliRunner().invoke(app, ["check", "--text", "Rain is due today"]).stdout)
    fields = (
        "id version verdict risk confidence action base override signals features flags matches explanation"
    )
    assert list(verdict) == [*fields.split(), "model", "language"]


def test_the_demo_shows_flagged_and_unflagged_posts():
    output = CliRunner().invoke(app, ["demo"]).stdout
    assert all(label in output for label in (" FALSE", " TRUE", "LIKELY_FALSE", "UNCERTAIN", "NOT_ASSESSED"))


def test_search_ranks_the_imported_claims(tmp_path):
    (claims := tmp_path / "claims.csv").write_text(
        "id,claim,rating\nferry,Fares doubled.,false\ncar,Doctors say that cars make children ill.,false"
    )
    (posts := tmp_path / "posts.csv").write_text(
        "id,text\np,Physicians: automobiles are harming kids\nempty,"
    )
    assert "claims import" in str(CliRunner().invoke(app, ["claims", "search", str(posts)]).exception)
    CliRunner().invoke(app, ["claims", "import", str(claims)], catch_exceptions=False)
    output = CliRunner().invoke(app, ["claims", "search", str(posts), "--top", "2"]).stdout
    found = {
        each["id"]: [m["claim_id"] for m in each["matches"]] for each in map(json.loads, output.splitlines())
    }
    assert found == {"p": ["car", "ferry"], "empty": []}


def test_nothing_printed_can_steer_a_terminal(capsys, monkeypatch):
    assert "\x1b" not in fnd("check", "\x1b[2Jmissing.csv").stderr
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_json({"text": "a\x9b\u202e\x1bb"})
    printed = capsys.readouterr().out
    assert printed.isascii()
    assert json.loads(printed) == {"text": "a\x9b\u202e\x1bb"}
