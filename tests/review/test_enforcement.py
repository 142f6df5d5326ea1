"""Policy, the cap, the switch and inheritance, on made-up verdicts."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.posts.post import Post
from fnd.review.copies import Digests
from fnd.review.deciding import applying
from fnd.review.enforcement import limits
from fnd.review.enforcement.batch import Enforcer
from fnd.review.post_locks import find_post
from fnd.scoring.policy import Policy, Rule
from fnd.store.forgetting.side_rows import delete_side_rows
from fnd.store.tables import enforcement as tables
from fnd.store.tables import inbox
from fnd.store.tables.cases import case_posts
from fnd.store.verdicts import Hooks, commit_verdicts
from fnd.store.work import follow_ups, leases
from fnd.store.work.inbox import leased_entries
from fnd.store.work.narratives import commit_narratives, verdicts_to_narrate
from tests.review.steps import (
    SETTINGS,
    actions,
    appeal,
    apply_all,
    audited,
    case_of,
    decide,
    published,
    standing,
    undo,
)
from tests.store.steps import PROVENANCE, rows, send, verdict_on

HOAX = "Garlic water cures measles in children overnight"
PLAIN = "The library opens early on weekday mornings"
LABEL = Policy(actions={"LIKELY_FALSE": "label"})
BY_REACH = Policy(rules=(Rule("remove", frozenset({"LIKELY_FALSE"}), min_reach=100),))


def start(database, policy=LABEL, size=256, flagged=True, owed=None, settled=lambda: None):
    """Reads a batch, and returns what commits it: each verdict's id, action and need of a person."""
    lease = leases.grant(database, size, 60)
    posts = {entry.key: entry.post for entry in leased_entries(database, lease)}
    verdicts = {key: verdict_on(post) for key, post in posts.items()}
    for key, each in verdicts.items():
        each.verdict = "LIKELY_FALSE" if flagged and posts[key].text != PLAIN else "UNCERTAIN"
        each.action = policy.action(each, posts[key].reach)
    enforcer, wanted = Enforcer(SETTINGS, policy, posts, Digests(database, posts)), set()

    def after(connection, assessed):
        settled()
        wanted.update(enforcer.enforce(connection, assessed))

    def commit():
        commit_verdicts(database, lease.token, verdicts, PROVENANCE, owed, Hooks(enforcer.settle, after))
        return [(each.id, each.action, key in wanted) for key, each in verdicts.items()]

    return commit


def run(database, *posts, **how):
    send(database, *posts)
    return start(database, **how)()


def hoaxes(*ids):
    return [Post(each, text=HOAX) for each in ids]


def recheck(database, post_id, **how):
    shares = [{"account": f"a{len(published(database, 'verdict'))}"}]
    return run(database, msgspec.convert({"id": post_id, "shares": shares}, Post), **how)


def used(database):
    return limits.state(database).actions_today


def test_the_policy_s_action_is_a_ruling_that_a_recheck_or_edit_can_reverse(database):
    assert run(database, *hoaxes("a", "b")) == [("a", "label", False), ("b", "label", False)]
    assert standing(database, "a").decision_key != standing(database, "b").decision_key
    assert recheck(database, "a") == [("a", "label", False)]
    assert (len(published(database)), used(database)) == (2, 2)
    limits.switch(database, False, "ann")
    assert recheck(database, "a", flagged=False) == [("a", "allow", False)]
    assert run(database, Post("b", text=PLAIN)) == [("b", "allow", False)]
    changes = [(e["id"], e["previous_action"], e["action"], e["automatic"]) for e in published(database)[2:]]
    assert changes == [("a", "label", "allow", True), ("b", "label", "allow", True)]


def test_only_a_post_s_latest_version_is_ruled_on(database):
    send(database, Post("a", text=HOAX))
    original = start(database)
    run(database, Post("a", text=PLAIN))
    assert original()[0][1] == "review"
    run(database, Post("b", text=HOAX), Post("b", text=PLAIN))
    assert actions(database, "a", "b") == [None, None]


def test_the_cap_is_exact_among_workers_and_starts_again_each_day(database):
    policy = replace(LABEL, daily_cap=10)
    send(database, *hoaxes(*map(str, range(24))))
    batches = [start(database, policy, size=3) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        results = [each[1:] for batch in pool.map(lambda commit: commit(), batches) for each in batch]
    assert sorted(results) == [("label", False)] * 10 + [("review", True)] * 14
    assert len(published(database)) == used(database) == 10
    with database.transaction() as connection:
        connection.execute(tables.enforcement.update().values(day=tables.enforcement.c.day - 1))
    assert run(database, *hoaxes("next"), policy=policy) == [("next", "label", False)]
    assert used(database) == 1


def test_the_switch_stops_even_a_batch_under_way_but_no_person(database):
    case = case_of(database, "first", text=PLAIN)
    send(database, *hoaxes("a"))
    under_way = start(database)
    limits.switch(database, False, "ann")
    limits.switch(database, False, "bob")
    assert under_way() == [("a", "review", True)]
    decide(database, case)
    assert run(database, Post("copy", text=PLAIN)) == [("copy", "review", True)]
    assert actions(database, "first", "a", "copy") == ["remove", None, None]
    limits.switch(database, True, "bob")
    assert run(database, *hoaxes("b")) == [("b", "label", False)]
    assert audited(database, "enforcement") == [("ann", {"on": False}), ("bob", {"on": True})]


def test_the_command_switches_whatever_the_policy_file(monkeypatch):
    monkeypatch.setenv("FND_POLICY", "missing.toml")
    said = [
        CliRunner().invoke(app, ["enforcement", word]).stdout for word in ("status", "off", "status", "on")
    ]
    assert [json.loads(each)["on"] for each in said] == [True, False, False, True]


def test_a_harsher_action_over_the_cap_leaves_the_milder_in_force(database):
    run(database, *hoaxes("a"))
    harsher = Policy(actions={"LIKELY_FALSE": "remove"}, daily_cap=1)
    assert recheck(database, "a", policy=harsher) == [("a", "label", True)]


def test_reach_that_crosses_a_rule_takes_effect(database):
    run(database, Post("a", text=HOAX, reach=5), Post("plain", text=PLAIN), policy=BY_REACH)
    send(database, Post("a", reach=99), Post("plain", reach=500))
    assert not rows(database, inbox)
    assert run(database, Post("a", reach=100), policy=BY_REACH) == [("a", "remove", False)]
    send(database, Post("a", reach=1000))
    assert not rows(database, inbox)


def test_reach_that_arrives_during_a_batch_is_not_missed_or_undone(database):
    send(database, *hoaxes("a"))
    first = start(database, BY_REACH)
    send(database, Post("a", reach=50))
    first()
    send(database, msgspec.convert({"id": "a", "shares": [{"account": "x"}]}, Post), *hoaxes("b"))
    stale = start(database, BY_REACH)
    assert run(database, Post("a", reach=100), Post("b", reach=100), policy=BY_REACH) == [
        ("a", "remove", False)
    ]
    assert [action for _, action, _ in stale()] == ["remove", "review"]
    start(database, BY_REACH)()
    assert [(e["id"], e["action"]) for e in published(database)] == [("a", "remove"), ("b", "remove")]


@pytest.mark.parametrize(("action", "flagged"), [("allow", True), ("remove", False)])
@pytest.mark.parametrize("applied", [True, False])
def test_no_recheck_overrides_a_person(database, monkeypatch, action, flagged, applied):
    if not applied:
        monkeypatch.setattr(applying, "apply_if_small", lambda *_: False)
    decide(database, case_of(database, "a", text=HOAX), action)
    assert recheck(database, "a", flagged=flagged) == [("a", action, False)]
    apply_all(database)
    edited = run(database, Post("a", text=HOAX + " again"), flagged=flagged)
    assert edited == [("a", "review" if action == "allow" else "remove", True)]
    assert [(e["action"], e["automatic"]) for e in published(database)] == [(action, False)]


def test_an_undone_automatic_action_does_not_come_back(database):
    run(database, *hoaxes("a"))
    undo(database, standing(database, "a").decision_key, admin=True)
    assert recheck(database, "a") == [("a", "allow", False)]


def test_copies_inherit_under_the_cap_and_fall_with_the_undo(database):
    decision = decide(database, case_of(database, "first", text=HOAX)).id
    copies = Post("a", text=f"  {HOAX.upper()}"), Post("other", text=HOAX + "?"), *hoaxes("b", "c")
    found = run(database, *copies, policy=Policy(daily_cap=2), flagged=False)
    assert found == [
        ("a", "remove", False),
        ("other", "allow", False),
        ("b", "remove", False),
        ("c", "review", True),
    ]
    assert [(e["decision_id"], e["automatic"]) for e in published(database)[1:]] == [(decision, True)] * 2
    assert recheck(database, "a", policy=Policy(inherit_hours=0), flagged=False) == [("a", "remove", False)]
    assert run(database, Post("b", text=PLAIN)) == [("b", "allow", False)]
    undo(database, decision)
    assert actions(database, "first", "a") == [None, None]


def test_an_inherited_allow_is_free_and_beats_the_policy(database):
    decide(database, case_of(database, "first", text=HOAX), "allow")
    assert run(database, *hoaxes("a")) == [("a", "allow", False)]
    assert (actions(database, "a"), used(database)) == (["allow"], 0)


@pytest.mark.parametrize("text", ["lol", "", "@ann @bob @cyd @dee look at this"])
def test_trivial_texts_pass_nothing_on(database, text):
    decide(database, case_of(database, "first", text=text))
    assert run(database, Post("a", text=text), flagged=False) == [("a", "allow", False)]


@pytest.mark.parametrize("end", ["undo", "overturn", "time", "erasure"])
def test_inheritance_ends(database, end):
    decision = decide(database, case_of(database, "first", text=HOAX)).id
    key = find_post(database, "first")
    if end == "undo":
        undo(database, decision)
    elif end == "overturn":
        decide(database, appeal(database, "first").case_id, "allow", user="bob")
    else:
        with database.transaction() as connection:
            if end == "erasure":
                delete_side_rows(connection, [key])
            else:
                long_ago = datetime.now(UTC) - timedelta(hours=73)
                connection.execute(tables.decided_copies.update().values(decided_at=long_ago))
    assert run(database, *hoaxes("a"), flagged=False) == [("a", "allow", False)]
    assert not rows(database, tables.decided_copies)


@pytest.mark.parametrize("end", ["undo", "overturn"])
def test_a_copy_that_is_inheriting_when_its_decision_falls_is_not_left_behind(database, end):
    decision = decide(database, case_of(database, "first", text=HOAX)).id
    case = appeal(database, "first").case_id
    ends = {
        "undo": lambda: undo(database, decision),
        "overturn": lambda: decide(database, case, "allow", "bob"),
    }
    with ThreadPoolExecutor(1) as pool:
        falls = []

        def let_it_try():
            falls.append(pool.submit(ends[end]))
            with pytest.raises(TimeoutError):
                falls[0].result(0.2)

        assert run(database, *hoaxes("a"), settled=let_it_try) == [("a", "remove", False)]
        falls[0].result()
    apply_all(database)
    assert find_post(database, "a") in [row.post_key for row in rows(database, case_posts)]
    assert actions(database, "a") == [None if end == "undo" else "remove"]


def test_a_narrative_carries_a_ruling_made_while_it_was_written(database):
    run(database, *hoaxes("a"), owed=lambda *_: ["narrative"])
    job = follow_ups.grant(database, "narrative", 60)
    verdicts, _ = verdicts_to_narrate(database, follow_ups.begin(database, job, 60))
    undo(database, standing(database, "a").decision_key, admin=True)
    commit_narratives(
        database, job, "m", {key: replace(each, narrative="Words") for key, each in verdicts.items()}
    )
    assert [event["action"] for event in published(database, "verdict", "narrative")] == ["label", "allow"]
