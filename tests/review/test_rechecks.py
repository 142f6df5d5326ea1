import json

import pytest
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.evidence.claim import Claim
from fnd.pipeline import embedded, rechecks
from fnd.pipeline.rechecks import find_rechecks, recheck_step
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post
from fnd.review.cases import members_for, open_case
from fnd.review.deciding.findings import Finding
from fnd.review.post_locks import find_post
from fnd.scoring.verdict import Match
from fnd.settings import Settings
from fnd.store.evidence import StoredEvidence
from fnd.store.evidence_changes import import_claims, retract_claim
from fnd.store.schema import open_database
from fnd.store.tables import inbox, verdicts
from fnd.store.verdicts import Provenance, commit_verdicts
from tests.review.steps import SETTINGS, actions, case_of, decide, published, undo
from tests.store.steps import rows, send, take

HOAX = "The Eiffel Tower was sold to a Canadian company and will be moved to Toronto in 2030."
PLAIN = "The town library opens at nine on weekdays and stays shut on Sundays."
CLAIM = Claim("c", HOAX, rating="false")


def commit(database, lease, found, revision=0, matches=()):
    for each in found.values():
        each.matches = list(matches)
    return commit_verdicts(database, lease.token, found, Provenance("b", "test", revision))


def assess(database, *posts, **how):
    send(database, *posts)
    return commit(database, *take(database), **how)


def add(database, *claims):
    with database.transaction() as connection:
        import_claims(connection, claims)


def queued(database, settings=SETTINGS):
    find_rechecks(database, settings)
    return [(row.post_key, row.version) for row in rows(database, inbox) if row.cause == "claims"]


def test_a_new_claim_rechecks_the_latest_versions_that_come_near_it(database):
    padded = f"{PLAIN * 20} {HOAX} {PLAIN}"
    assess(database, *(Post(each, text=HOAX) for each in ("mended", "gone")), Post("edited", text=PLAIN))
    assess(database, Post("mended", text=PLAIN), Post("edited", text=padded), Post("gone", deleted=True))
    add(database, CLAIM)
    assess(database, Post("later", text=HOAX), revision=1)
    assert queued(database) == [(find_post(database, "edited"), 2)]
    assert not recheck_step(database, SETTINGS)


def test_old_posts_are_left_alone(database):
    assess(database, Post("a", text=HOAX))
    add(database, CLAIM)
    assert queued(database, Settings(recheck_days=0)) == []


def test_a_retraction_finds_the_posts_that_cite_the_claim_in_any_words(database):
    add(database, CLAIM)
    assert queued(database) == []
    assess(database, Post("a", text=PLAIN), revision=1, matches=[Match("c", 0.8, "asserts", "false", None)])
    with database.transaction() as connection:
        retract_claim(connection, "c")
    assert len(queued(database)) == 1


def test_a_batch_in_flight_under_the_old_revision_is_waited_for(database):
    send(database, Post("a", text=HOAX))
    in_flight = take(database)
    add(database, CLAIM)
    assert queued(database) == []
    commit(database, *in_flight)
    assert len(queued(database)) == 1


def test_rechecks_come_a_few_at_a_time_and_add_no_verdict_that_finds_nothing_new(database, monkeypatch):
    monkeypatch.setattr(rechecks, "VERDICTS_A_STEP", 2)
    monkeypatch.setattr(rechecks, "MOST_QUEUED", 3)
    assess(database, *(Post(str(number), text=HOAX) for number in range(9)))
    add(database, CLAIM)
    rounds = []
    while found := queued(database):
        rounds.append(found)
        assert commit(database, *take(database), revision=1) == {}
    assert list(map(len, rounds)) == [4, 4, 1]
    assert len({each for found in rounds for each in found}) == len(rows(database, verdicts)) == 9


def test_a_moderator_s_finding_and_its_undo_recheck_too(database):
    assess(database, Post("other", text=f"Wow! {HOAX}"))
    decision = decide(database, case_of(database, "a", text=PLAIN), finding=Finding(HOAX, "false"))
    assert queued(database) == [(find_post(database, "other"), 1)]
    commit(database, *take(database), revision=1)
    undo(database, decision.id)
    assert queued(database) == [(find_post(database, "other"), 1)]


def test_the_commands_finish_their_rechecks_and_spare_a_person_s_decision(tmp_path, monkeypatch):
    (policy := tmp_path / "policy.toml").write_text('actions = {FALSE = "label"}')
    monkeypatch.setenv("FND_POLICY", str(policy))
    (claims := tmp_path / "claims.jsonl").write_text(
        json.dumps({"id": "c", "claim": HOAX, "rating": "false"})
    )

    def fnd(*arguments):
        assert CliRunner().invoke(app, ["claims", *arguments], catch_exceptions=False).exit_code == 0
        events = published(database, "verdict")[3:]
        return sorted((event["id"], event["verdict"] == "FALSE", event["action"]) for event in events)

    with open_database(Settings()) as database:
        send(database, Post("hoax", text=HOAX), Post("plain", text=PLAIN))
        send(database, Post("ruled", text=f"Wow! {HOAX}"))
        embedded.work_off(database, Stages(Settings(), StoredEvidence(database)), Settings())
        ruled = find_post(database, "ruled")
        with database.transaction() as connection:
            case = open_case(connection, "report", members_for(connection, database, [ruled]))
        decide(database, case, "allow")
        assert fnd("import", str(claims)) == [("hoax", True, "label"), ("ruled", True, "allow")]
        assert actions(database, "hoax", "ruled") == ["label", "allow"]
        assert len(fnd("retract", "c")) == 4
        assert actions(database, "hoax", "ruled") == ["allow", "allow"]

        monkeypatch.setattr(embedded, "work_off", lambda *_: pytest.fail("nothing matches"))
        claims.write_text(json.dumps({"id": "d", "claim": "Owls ate the ballots", "rating": "false"}))
        assert len(fnd("import", str(claims))) == 4
