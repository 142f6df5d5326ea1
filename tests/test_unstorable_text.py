"""NUL and lone surrogates, which neither UTF-8 nor Postgres can hold, in each field of a post."""

import json

import pytest
from typer.testing import CliRunner

import fnd
from fnd.cli.main import app
from fnd.evidence.claim import Claim
from fnd.evidence.knowledge import FixedEvidence
from fnd.settings import Settings
from fnd.store.schema import open_database
from tests.web.clients import Site

ODD = "\0\ud800"
HOAX = "Boiled velmora root cures diabetes in 9 days"
FIELDS = {
    "text": f"SHOCK{ODD}ING!!! {HOAX.replace('root', f'ro{ODD}ot')} http://cnn{ODD}.com.co",
    "title": f"BREAK{ODD}ING",
    "url": f"https://{ODD}@cnn.com.co/{ODD}",
    "links": [f"https://{ODD}.cnn.com.co"],
    "shares": [{"account": ODD, "parent": ODD}],
    **dict.fromkeys(["permalink", "author", "author_id", "language", ODD], ODD),
}
POSTS = [{"id": str(n), "text": HOAX, name: value} for n, (name, value) in enumerate(FIELDS.items())]
IDS = [post["id"] for post in POSTS]


def test_the_library_assesses_them_all():
    verdicts = fnd.Detector(evidence=FixedEvidence([Claim("1", HOAX, rating="false")])).check(POSTS)
    assert [each.verdict for each in verdicts] == ["FALSE"] * len(POSTS)
    assert b"\\u0000" not in json.dumps([each.to_dict() for each in verdicts], ensure_ascii=False).encode()


def test_http_checks_and_stores_them_all():
    with open_database(Settings()) as database:
        client, body = Site(database).api("service"), json.dumps({"posts": POSTS})
        assert [each["id"] for each in client.post("/v1/check", content=body).json()["verdicts"]] == IDS
        assert client.post("/v1/posts", content=body).json()["stored"] == len(POSTS)


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_submit_gives_them_all_verdicts_and_refuses_only_such_an_id(kind, request, tmp_path, monkeypatch):
    if kind == "postgres":
        monkeypatch.setenv("FND_DATABASE_URL", request.getfixturevalue("postgres_url"))
    (path := tmp_path / "posts.jsonl").write_text(
        "\n".join(map(json.dumps, [{"id": ODD, "text": "a"}, *POSTS]))
    )
    for command in (["db", "upgrade"], ["submit", str(path), "--wait"], ["status"]):
        result = CliRunner().invoke(app, command, catch_exceptions=False)
    status = json.loads(result.stdout)
    assert (status["pending"], status["verdicts"], status["dead_letters"]) == (0, len(POSTS), 1)
