from concurrent.futures import ThreadPoolExecutor

import pytest

from fnd.errors import ConflictError, ForbiddenError, NotFoundError
from fnd.posts.post import Post
from fnd.review import queue, reports
from fnd.review.cases import add_members, members_for, open_case
from fnd.review.deciding import decisions
from fnd.settings import Settings
from fnd.store.case_totals import lock_cases
from fnd.store.tables.decisions import escalations
from tests.review.steps import SETTINGS, assessed, audited, case_of, case_row, decide, lapse
from tests.store.steps import rows, send


def next_id(database, user, admin=False):
    lease = queue.next_case(database, SETTINGS, user, admin)
    return lease and lease.id


def test_a_moderator_holds_one_case_until_the_lease_lapses(database, monkeypatch):
    monkeypatch.setattr(queue, "MOST_POST_IDS", 2)
    calm, urgent = case_of(database, "d", priority=1), case_of(database, "a", "b", "c", priority=2)
    first = queue.next_case(database, SETTINGS, "ann", False)
    assert (first.id, first.kind, first.post_ids, first.size) == (urgent, "review", ["a", "b"], 3)
    again = queue.next_case(database, Settings(case_lease_seconds=5000), "ann", False)
    assert again.id == urgent
    assert again.expires_at > first.expires_at
    assert [next_id(database, "bob"), next_id(database, "cy")] == [calm, None]
    with pytest.raises(ConflictError, match="another moderator"):
        queue.take(database, SETTINGS, urgent, "bob", True)
    lapse(database, urgent)
    assert queue.take(database, SETTINGS, urgent, "bob", False).id == urgent
    assert next_id(database, "cy") == calm
    with pytest.raises(ConflictError, match="another moderator"):
        queue.renew(database, SETTINGS, urgent, "ann", False)
    for key in (0, 99, 2**70):
        with pytest.raises(NotFoundError):
            queue.skip(database, SETTINGS, key, "ann", False)


def test_a_lapsed_lease_decides_only_an_unchanged_case(database):
    same, changed = case_of(database, "a"), case_of(database, "b")
    queue.take(database, SETTINGS, same, "ann", False)
    lapse(database, same)
    assert decisions.decide(database, SETTINGS, same, "ann", False, "label", "why").applied
    queue.take(database, SETTINGS, changed, "ann", False)
    lapse(database, changed)
    keys = assessed(database, "c", text="Other words")
    with database.transaction() as connection:
        case = lock_cases(connection, [changed])[changed]
        add_members(connection, {case: members_for(connection, database, keys)})
    with pytest.raises(ConflictError, match="has changed"):
        decisions.decide(database, SETTINGS, changed, "ann", False, "label", "why")


def test_skipping_and_escalating(database):
    case = case_of(database, "a", "b")
    next_id(database, "ann")
    queue.skip(database, SETTINGS, case, "ann", False)
    assert [next_id(database, "ann"), next_id(database, "bob")] == [None, case]
    queue.skip(database, Settings(skip_hours=0), case, "bob", False)
    assert next_id(database, "bob") == case
    queue.escalate(database, SETTINGS, case, "bob", False, "Ask legal\0")
    assert next_id(database, "cy") is None
    with pytest.raises(ForbiddenError):
        queue.take(database, SETTINGS, case, "cy", False)
    assert next_id(database, "root", admin=True) == case
    assert [row.note for row in rows(database, escalations)] == ["Ask legal\ufffd"]
    assert [actor for actor, _ in audited(database, "skip")] == ["ann", "bob"]
    assert audited(database, "escalation") == [("bob", {"case_id": case, "size": 2})]


def test_twenty_moderators_never_share_a_case(database):
    keys = assessed(database, *map(str, range(40)))
    with database.transaction() as connection:
        opened = [
            open_case(connection, "flagged", [each]) for each in members_for(connection, database, keys)
        ]

    def work(user):
        taken = []
        while case := next_id(database, user):
            taken.append(decisions.decide(database, SETTINGS, case, user, False, "label", "why").case_id)
        return taken

    with ThreadPoolExecutor(20) as pool:
        taken = [case for each in pool.map(work, [f"m{n}" for n in range(20)]) for case in each]
        assert sorted(taken) == opened
        for name in "abc":
            case_of(database, name)
        assert len(set(pool.map(lambda _: next_id(database, "ann"), range(8)))) == 1


def test_a_flood_of_reports_makes_one_case_even_before_a_verdict(database):
    send(database, Post(id="a", text="Not yet assessed"))
    first = reports.report(database, "a", "A lie", "platform")
    before = case_row(database, first.case_id)
    with ThreadPoolExecutor(5) as pool:
        more = list(pool.map(lambda _: reports.report(database, "a", "A lie", "platform"), range(9)))
    assert {(each.case_id, each.outcome) for each in more} == {(first.case_id, "added")}
    assert (first.outcome, before.origin) == ("opened", "report")
    assert case_row(database, first.case_id).priority > before.priority
    assert len(audited(database, "report")) == 10
    assert queue.next_case(database, SETTINGS, "ann", False).post_ids == ["a"]
    assert decide(database, first.case_id, "allow").applied

    assert reports.report(database, "a", "Still a lie", "platform").outcome == "decided"
    send(database, Post(id="a", text="Edited"))
    assert reports.report(database, "a", "A new lie", "platform").outcome == "opened"
    send(database, Post(id="a", deleted=True))
    assert reports.report(database, "a", "Gone", "platform").outcome == "deleted"
    with pytest.raises(NotFoundError):
        reports.report(database, "unknown", "A lie", "platform")
