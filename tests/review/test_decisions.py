from concurrent.futures import ThreadPoolExecutor

import pytest

from fnd.errors import ConflictError, ForbiddenError, InputError, UnavailableError
from fnd.review import queue
from fnd.review.deciding import applying, chunks, decisions, rulings
from fnd.review.deciding.findings import Finding
from fnd.store.evidence import StoredEvidence
from fnd.store.tables.decisions import appeals
from tests.review.steps import (
    SETTINGS,
    actions,
    appeal,
    apply_all,
    assessed,
    audited,
    case_of,
    case_row,
    decide,
    published,
    rule_automatically,
    standing,
    undo,
)
from tests.store.steps import rows

IDS = [f"p{number}" for number in range(10)]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK", 3)
    monkeypatch.setattr(applying, "CHUNK", 3)


def changes(database):
    return [(each["id"], each["previous_action"], each["action"]) for each in published(database)]


def test_a_decision_gives_each_post_an_event_without_the_reason(database):
    case = case_of(database, "a", "b")
    with pytest.raises(ConflictError, match="do not hold"):
        decisions.decide(database, SETTINGS, case, "ann", True, "remove", "why")
    for action, reason in (("remove", " \u200b\n"), ("remove", "x" * 5001), ("review", "why")):
        with pytest.raises(InputError):
            decide(database, case, action, reason=reason)
    decided = decide(database, case, reason="secret")
    assert (decided.size, decided.applied) == (2, True)
    detail = {"version": 1, "action": "remove", "previous_action": "allow", "automatic": False}
    detail |= {"decision_id": decided.id, "kind": "review"}
    trail = audited(database, "decision")
    assert [(actor, {name: each[name] for name in detail}) for actor, each in trail] == [("ann", detail)] * 2
    assert "secret" not in str(trail)
    first, second = published(database)
    assert first.pop("notice_url") != second["notice_url"]
    assert first == detail | {"id": "a", "type": "decision", "sequence": 2, "event_id": first["event_id"]}
    with pytest.raises(ConflictError, match="decided"):
        decisions.decide(database, SETTINGS, case, "ann", False, "allow", "why")


def test_a_large_decision_survives_a_failure_and_is_applied_once(database, small_chunks, monkeypatch):
    assert not decide(database, case_of(database, *IDS)).applied
    applying.apply_chunk(database, SETTINGS)

    def fail(*_):
        raise UnavailableError("cut off")

    with monkeypatch.context() as patch:
        patch.setattr(rulings, "set_standings", fail)
        with pytest.raises(UnavailableError):
            applying.apply_chunk(database, SETTINGS)
    assert len(published(database)) == 3
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(apply_all, [database] * 3))
    assert changes(database) == [(each, "allow", "remove") for each in IDS]


def test_an_undo_overtakes_a_decision_that_is_being_applied(database, small_chunks):
    case = case_of(database, *IDS)
    decided = decide(database, case)
    applying.apply_chunk(database, SETTINGS)
    assert not undo(database, decided.id).applied
    assert queue.next_case(database, SETTINGS, "bob", False) is None
    apply_all(database)
    assert changes(database)[3:] == [(each, "remove", "allow") for each in IDS[:3]]
    assert actions(database, *IDS) == [None] * 10
    assert queue.next_case(database, SETTINGS, "bob", False).post_ids == IDS


def test_an_undo_reverses_copies_and_spares_later_rulings(database):
    case = case_of(database, "plain", "labelled", "appealing", "overturned")
    policy = rule_automatically(database, "labelled")
    decided = decide(database, case, finding=Finding("The moon is made of cheese", "False"))
    evidence = StoredEvidence(database)
    assert [(each.id, each.rating) for each in evidence.claims(1)] == [(decided.claim_id, "false")]
    assessed(database, "copy", "late copy")
    rule_automatically(database, "copy", decided.id)
    waiting = appeal(database, "appealing")
    decide(database, appeal(database, "overturned").case_id, "demote", "bob")

    with pytest.raises(ForbiddenError):
        undo(database, decided.id, "bob")
    undone = undo(database, decided.id)
    rule_automatically(database, "late copy", decided.id)
    ids = "plain", "labelled", "appealing", "overturned", "copy", "late copy"
    assert actions(database, *ids) == [None, "label", None, "demote", None, None]
    assert standing(database, "labelled").decision_key == policy
    assert ("labelled", "remove", "label") in changes(database)
    assert [row.state for row in rows(database, appeals)] == ["moot", "overturned"]
    assert case_row(database, waiting.case_id).state == "closed"
    assert evidence.claims(evidence.revision()) == []
    lease = queue.next_case(database, SETTINGS, "bob", False)
    assert (lease.id, sorted(lease.post_ids)) == (case, ["appealing", "copy", "labelled", "plain"])
    assert queue.next_case(database, SETTINGS, "cy", False) is None
    for key in (decided.id, undone.id):
        with pytest.raises(ConflictError):
            undo(database, key)


def test_an_undo_does_not_bring_back_what_was_undone_before(database):
    first = decide(database, case_of(database, "a"), "label")
    second = decide(database, case_of(database, "a", text="An edit"), "remove")
    undo(database, first.id)
    assert actions(database, "a") == ["remove"]
    undo(database, second.id)
    assert changes(database)[-1] == ("a", "remove", "allow")


def test_a_ruling_on_an_old_version_does_not_replace_one_on_a_newer(database):
    old, new = case_of(database, "a"), case_of(database, "a", text="Corrected")
    decide(database, new, "allow")
    decide(database, old, "remove")
    assert changes(database) == [("a", "allow", "allow")]


def test_an_admins_undo_of_the_policy_is_a_persons_allow(database):
    assessed(database, "a")
    policy = rule_automatically(database, "a")
    with pytest.raises(ForbiddenError):
        undo(database, policy, "fnd")
    undo(database, policy, "root", admin=True)
    now = standing(database, "a")
    assert (now.action, now.by_person, now.actor) == ("allow", True, "root")


def test_a_finding_falls_with_its_decision(database):
    case, finding = case_of(database, "a"), Finding("The moon is made of cheese", "false")
    with pytest.raises(ConflictError):
        decisions.decide(database, SETTINGS, case, "ann", False, "remove", "why", finding)
    with pytest.raises(InputError, match="rating"):
        decide(database, case, finding=Finding("The moon is made of cheese", "banana"))
    assert (StoredEvidence(database).revision(), case_row(database, case).state) == (0, "open")
