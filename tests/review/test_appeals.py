import msgspec
import pytest

from fnd.errors import ConflictError, ForbiddenError, NotFoundError
from fnd.posts.post import Post
from fnd.review import queue
from fnd.review.deciding import appeals, chunks, decisions
from fnd.review.deciding.findings import Finding
from fnd.review.notices.notice import notice_for, token_for
from fnd.scoring.verdict import Match
from fnd.settings import Settings
from fnd.store.evidence_tables import claims
from fnd.store.tables import decisions as decision_tables
from fnd.store.tables.cases import cases
from fnd.store.tables.enforcement import decided_copies
from tests.review.steps import (
    SETTINGS,
    actions,
    appeal,
    apply_all,
    assessed,
    case_of,
    decide,
    published,
    rule_automatically,
    undo,
)
from tests.store.steps import commit, rows, send, take


def notice(database, post_id):
    return notice_for(database, SETTINGS, token_for(database, post_id))


def states(database):
    return [row.state for row in rows(database, decision_tables.appeals)]


def test_an_appeal_that_ends_harsher_can_itself_be_appealed(database):
    decide(database, case_of(database, "a"), "label")
    assert decide(database, appeal(database, "a").case_id, "remove", "bob").outcome == "overturned"
    notice = notice_for(database, SETTINGS, token_for(database, "a"))
    assert (notice.action, notice.can_appeal, notice.appeal) == ("remove", True, None)
    again = appeal(database, "a")
    with pytest.raises(ForbiddenError):
        decide(database, again.case_id, "allow", "bob")
    assert decide(database, again.case_id, "allow", "cy").outcome == "overturned"


def test_an_appeal_is_heard_once_by_someone_else(database):
    case = case_of(database, "a")
    with pytest.raises(ConflictError, match="nothing to appeal"):
        appeal(database, "a")
    decide(database, case, "demote", admin=True)
    with pytest.raises(ConflictError, match="time to appeal"):
        appeal(database, "a", Settings(appeal_days=0))
    send(database, Post(id="a", deleted=True))
    opened = appeal(database, "a")
    with pytest.raises(ConflictError, match="already"):
        appeal(database, "a")
    assert queue.next_case(database, SETTINGS, "ann", True) is None
    with pytest.raises(ForbiddenError):
        decide(database, opened.case_id, "allow", admin=True)
    assert queue.next_case(database, SETTINGS, "bob", False).kind == "appeal"
    upheld = decide(database, opened.case_id, "demote", "bob")
    assert upheld.outcome == published(database, "appeal")[0]["outcome"] == "upheld"
    with pytest.raises(ConflictError, match="has been decided"):
        appeal(database, "a")

    with pytest.raises(ForbiddenError):
        undo(database, upheld.id, "ann", admin=True)
    undo(database, upheld.id, "bob")
    assert states(database) == ["open"]
    assert decide(database, opened.case_id, "allow", "cy").outcome == "overturned"


def test_overturns_put_the_siblings_in_one_case(database, monkeypatch):
    ids = [f"p{number}" for number in range(8)]
    first = decide(database, case_of(database, *ids))
    assessed(database, "copy")
    rule_automatically(database, "copy", first.id)
    monkeypatch.setattr(chunks, "CHUNK", 3)
    for post_id in ids[:2]:
        decide(database, appeal(database, post_id).case_id, "allow", "bob")
        if post_id == "p0":
            assert queue.next_case(database, SETTINGS, "cy", False) is None
        apply_all(database)
    reversal = published(database, "appeal")[0]
    assert (reversal["id"], reversal["previous_action"], reversal["action"]) == ("p0", "remove", "allow")
    assert rows(database, decided_copies) == []
    look = queue.next_case(database, SETTINGS, "cy", False)
    assert (look.origin, sorted(look.post_ids)) == ("second_look", ["copy", *ids[2:]])
    assert queue.next_case(database, SETTINGS, "dee", False) is None

    # A second look that only confirms the removal does not answer an appeal.
    waiting = appeal(database, "p2")
    decide(database, look.id, "remove", "cy")
    apply_all(database)
    assert actions(database, "p0", "p2") == ["allow", "remove"]
    assert states(database)[-1] == "open"
    assert [queue.next_case(database, SETTINGS, user, False) for user in ("ann", "cy")] == [None, None]
    assert queue.next_case(database, SETTINGS, "bob", False).id == waiting.case_id


def test_a_notice_follows_the_appeal_and_shows_nothing_internal(database):
    finding = Finding("Cheese makes up the moon", "false")
    decided = decide(database, case_of(database, "a"), user="annabel", reason="secret", finding=finding)
    token = published(database)[0]["notice_url"].removeprefix("/notice/")
    first = notice_for(database, SETTINGS, token)
    assert (first.post.text, first.action, first.can_appeal) == ("The moon is made of cheese", "remove", True)
    assert (first.automated_detection, first.automated_decision) == (True, False)
    assert (first.appeal_deadline - first.decided_at).days == 183
    assert [check.claim for check in first.fact_checks] == [finding.claim]

    opened = appeals.open_by_link(database, SETTINGS, token, "It was a joke")
    assert (notice(database, "a").appeal.state, notice(database, "a").can_appeal) == ("open", False)
    decide(database, opened.case_id, "label", "robert", reason="secret")
    last = notice(database, "a")
    assert (last.action, last.current_action, last.appeal.state) == ("remove", "label", "overturned")
    shown = msgspec.json.encode([first, last]).decode()
    for internal in ("annabel", "robert", "secret", "risk", "signal", "case", decided.claim_id):
        assert internal not in shown


def test_a_notice_of_the_policys_decision_and_its_withdrawal(database):
    send(database, Post(id="a", text="The moon is made of cheese"))
    lease, verdicts = take(database)
    for verdict in verdicts.values():
        verdict.matches = [
            Match("1", 0.9, "asserts", "false", "https://checks.example/1"),
            Match("2", 0.8, "mentions", "false", "https://checks.example/2"),
        ]
    commit(database, lease, verdicts)
    with pytest.raises(NotFoundError):
        notice(database, "a")
    policy = rule_automatically(database, "a")
    assert notice(database, "a").automated_decision
    assert [check.url for check in notice(database, "a").fact_checks] == ["https://checks.example/1"]
    appeal(database, "a")
    undo(database, policy, admin=True)
    lifted = notice(database, "a")
    assert (lifted.current_action, lifted.can_appeal, lifted.appeal.state) == ("allow", False, "moot")


def test_only_a_signed_link_opens_a_notice(database):
    case = case_of(database, "a", "b")
    queue.take(database, SETTINGS, case, "ann", False)
    decisions.decide(
        database, Settings(public_url="https://fnd.example/"), case, "ann", False, "label", "why"
    )
    one, other = token_for(database, "a"), token_for(database, "b")
    assert published(database)[0]["notice_url"] == f"https://fnd.example/notice/{one}"
    for token in ("", "é" * 32, "_" * 32, one + "\n", other[:11] + one[11:]):
        with pytest.raises(NotFoundError):
            notice_for(database, SETTINGS, token)
        with pytest.raises(NotFoundError):
            appeals.open_by_link(database, SETTINGS, token, "why")


FINDING = Finding("The moon is made of cheese", "false")


def finding_stands(database):
    return [row.ended is None for row in rows(database, claims)]


def hear(database, post_id, action, user="bob", **more):
    return decide(database, appeal(database, post_id).case_id, action, user, **more)


@pytest.mark.parametrize(("action", "stands"), [("allow", False), ("label", True), ("remove", True)])
def test_a_finding_falls_when_its_only_post_is_allowed(database, action, stands):
    decide(database, case_of(database, "a"), finding=FINDING)
    hear(database, "a", action)
    assert finding_stands(database) == [stands]


@pytest.mark.parametrize(("action", "stands"), [("allow", False), ("remove", True)])
def test_the_second_look_settles_a_finding_that_other_posts_share(database, action, stands):
    decide(database, case_of(database, "debunk", "b"), finding=FINDING)
    hear(database, "debunk", "allow")
    assert finding_stands(database) == [True]
    (look,) = [row.key for row in rows(database, cases) if row.origin == "second_look"]
    decide(database, look, action, "bob")
    assert finding_stands(database) == [stands]
    if stands:
        hear(database, "b", "allow", "cat")
        assert finding_stands(database) == [False]


def test_a_finding_can_be_given_again_and_a_refused_overturn_retracts_nothing(database):
    decide(database, case_of(database, "a"), finding=FINDING)
    case = appeal(database, "a").case_id
    with pytest.raises((ConflictError, ForbiddenError)):
        decisions.decide(database, SETTINGS, case, "ann", False, "allow", "Mine to lift")
    assert finding_stands(database) == [True]
    decide(database, case, "allow", "bob", finding=FINDING)
    assert sorted(finding_stands(database)) == [False, True]
