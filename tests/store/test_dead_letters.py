"""`fnd dead-letters`, on both databases."""

import json
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.errors import InputError
from fnd.posts.mappings.loading import load_mapping
from fnd.posts.post import Post, Rejected, Share
from fnd.store import tables
from fnd.store.intake.receiving import receive
from fnd.store.reading.status import read_status
from fnd.store.work import leases
from tests.store.steps import assess, commit, rows, send, take
from workers.kafka_records import arrivals_from


@pytest.fixture
def letters(database):
    def run(*arguments, **variables):
        url = database.engine.url.render_as_string(hide_password=False)
        environment = {"FND_DATABASE_URL": url, **variables}
        result = CliRunner().invoke(
            app, ["dead-letters", *arguments], env=environment, catch_exceptions=False
        )
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run


def from_topic(database, *values, mapping=None):
    records = [
        SimpleNamespace(value=json.dumps(value).encode(), key=b"k1", offset=offset, timestamp=1234)
        for offset, value in enumerate(values)
    ]
    receive(database, arrivals_from(records, "fnd.posts/0", mapping), reader="fnd")


def mapping_file(tmp_path, content):
    path = tmp_path / "mapping.toml"
    path.write_text(content)
    return str(path)


def condemn(database):
    for _ in range(leases.MAX_STRIKES):
        leases.release(database, leases.grant(database, 1, 60).token, "embed: ValueError")
        leases.strike(database, leases.grant(database, 1, 60).token)


def test_a_mended_mapping_sees_the_record_s_key_and_timestamp(database, letters, tmp_path):
    template = "version.record_timestamp = true\n[fields]\nid = '@key'\ntext = '{}'"
    wrong = load_mapping(mapping_file(tmp_path, template.format("wrods")))
    from_topic(database, {"words": "Hello"}, mapping=wrong)
    [listed] = letters("list")
    assert (listed["kind"], listed["stream"], listed["position"]) == ("message", "fnd.posts/0", 0)
    assert "Hello" not in str(listed) and "Hello" in letters("list", "--raw")[0]["raw"]

    mended = mapping_file(tmp_path, template.format("words"))
    assert letters("replay", "--all", FND_MAPPING=mended) == [{"key": listed["key"], "stored": 1}]
    assert [(verdict.id, verdict.version) for verdict in assess(database).values()] == [("k1", 1_234_000)]
    assert letters("list") == []
    assert {name: n for name, n in read_status(database)["messages"].items() if n} == {"stored": 1}


def test_a_replay_does_not_undo_a_later_edit(database, letters, tmp_path):
    from_topic(database, {"id": "a", "words": "First"}, {"id": "a", "text": "Edited"})
    mapping = mapping_file(tmp_path, "[fields]\nid = 'id'\ntext = 'words'")
    assert letters("replay", "--all", "--mapping", mapping)[0]["skipped"] == 1
    assert len(rows(database, tables.versions)) == 1


def test_what_is_still_refused_stays(database, letters):
    send(database, *(Rejected("broken", b"\xff%d" % n) for n in range(70)))
    send(database, Post("a", version=1, text="one"), Post("a", version=1, text="other"))
    replayed = letters("replay", "--all")
    assert [each["dead_letters"] for each in replayed] == [1] * 71
    assert "UTF-8" in replayed[0]["cause"] and "other content" in replayed[-1]["cause"]
    assert len(letters("list", "--raw")) == read_status(database)["messages"]["dead_letters"] == 71


def test_a_post_goes_back_to_the_inbox_unless_it_was_deleted(database, letters):
    for post_id in ("kept", "gone"):
        send(database, Post(post_id, text="words"))
        condemn(database)
    kept, gone = letters("list")
    assert (kept["kind"], kept["id"], kept["version"], kept["cause"]) == (
        "post",
        "kept",
        1,
        "embed: ValueError",
    )
    send(database, Post("gone", deleted=True))
    assert letters("replay", str(kept["key"])) == [{"key": kept["key"], "queued": 1}]
    assert letters("replay", "--all") == [{"key": gone["key"], "skipped": 1}]
    assert [verdict.id for verdict in assess(database).values()] == ["kept"]
    assert [row.cause for row in rows(database, tables.verdicts)] == ["first"]


@pytest.mark.parametrize(
    ("arguments", "said"), [((), "either"), (("1", "--all"), "either"), (("7",), "key 7")]
)
def test_replay_must_name_letters_that_exist(letters, arguments, said):
    with pytest.raises(InputError, match=said):
        letters("replay", *arguments)


def test_a_replayed_recheck_is_no_second_first(database, letters):
    send(database, Post("p", text="words"), Post("p", shares=(Share("a"),)))
    first = take(database, size=1)
    condemn(database)
    assert letters("replay", "--all")[0]["queued"] == 1
    commit(database, *first)
    assess(database)
    assert [row.cause for row in rows(database, tables.verdicts)] == ["first", "retry"]


def test_a_letter_from_a_topic_that_is_not_named_needs_a_mapping(database, letters, tmp_path):
    wrong = load_mapping(mapping_file(tmp_path, "[fields]\nid = 'id'\ntext = 'wrods'"))
    from_topic(database, {"id": "a", "text": "Hello"}, mapping=wrong)
    send(database, Post("p", text="words"))
    condemn(database)
    with pytest.raises(InputError, match=r"fnd\.posts .* --mapping"):
        letters("replay", "--all", FND_KAFKA_POSTS_TOPIC="other")
    assert [letter["kind"] for letter in letters("list")] == ["message"]
    assert letters("replay", "--all", "--mapping", "none", FND_KAFKA_POSTS_TOPIC="other")[0]["stored"] == 1
