"""Cases as the real stages open them. The policy sends all to review, so the classifier has no say."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from sqlalchemy import select

from fnd.evidence.claim import Claim
from fnd.pipeline.runner import Runner
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post, Share
from fnd.review import queue, reports
from fnd.review.opening import CaseOpener
from fnd.scoring.policy import Policy
from fnd.settings import Settings
from fnd.store.evidence import StoredEvidence
from fnd.store.evidence_changes import import_claims
from fnd.store.tables import messages
from fnd.store.tables.cases import case_posts, case_wordings, cases
from fnd.store.work import leases
from tests.review.steps import SETTINGS, case_row, decide, lapse
from tests.store.steps import rows, send

HOAX = "The government of Canada will seize all savings above 20,000 dollars next month."
REWORDED = "Canada's government will seize all the savings above $20,000 next month."
UNRELATED = "Drinking hot lemon water every morning cures cancer."
ALLOWED = "Bonjour à tous, la bibliothèque ouvre à neuf heures demain matin."
POLICY = '[actions]\nUNCERTAIN = "review"\nTRUE = "review"\n'


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    policy = tmp_path_factory.mktemp("policy") / "policy.toml"
    policy.write_text(POLICY)
    return Settings(policy=policy, sample_rate=0)


@pytest.fixture(scope="module")
def stages(settings):
    return Stages(settings)


# The tests without this mark cover the queries that differ between the two databases.
on_postgres = pytest.mark.parametrize("database", ["postgres"], indirect=True)


@pytest.fixture
def runner(database, stages, settings):
    return Runner(database, stages, settings)


def embedded(runner, size=256):
    return runner.embed(runner.features(leases.grant(runner.database, size, 60).token))


def post(runner, *posts, **texts):
    send(runner.database, *posts, *(Post(name, text=text) for name, text in texts.items()))
    runner.classify(embedded(runner))


def held(database, state="open"):
    """The ids in each case, outliers first, by the case's key."""
    query = (
        select(cases.c.key, messages.c.post_id)
        .join_from(cases, case_posts, cases.c.key == case_posts.c.case_key)
        .join(messages, messages.c.event_key == case_posts.c.verdict_key)
        .where(cases.c.state == state)
        .order_by(cases.c.key, case_posts.c.similarity)
    )
    found = {}
    with database.snapshot() as connection:
        for key, post_id in connection.execute(query):
            found.setdefault(key, []).append(post_id)
    return found


def groups(database):
    return sorted(map(sorted, held(database).values()))


def test_copies_and_paraphrases_share_a_case_and_nothing_else_does(runner, database):
    post(runner, debunk=f"FALSE: {HOAX}")
    post(runner, a=HOAX, b=HOAX.upper(), c=f"WAKE UP!!! {HOAX} Share before they delete it! #truth")
    others = {
        "question": f"Is it true that {HOAX[:-1]}?",
        "mockery": f"{HOAX} And I am the Queen of England. #wakeup #share",
        "denial": HOAX.replace("will", "will not"),
        "name": HOAX.replace("Canada", "Australia"),
        "number": HOAX.replace("20,000", "500,000"),
        "object": HOAX.replace("savings", "tractors"),
    }
    post(runner, d=REWORDED, e=HOAX, **others)
    assert groups(database) == sorted([list("abcde"), ["debunk"], *([name] for name in others)])
    hoax = held(database)[2]
    assert (set(hoax[:2]), case_row(database, 2).size) == ({"c", "d"}, 5)


@on_postgres
def test_long_posts_are_grouped_by_the_fact_checked_claim_that_they_assert(database, settings):
    with database.transaction() as connection:
        import_claims(connection, [Claim("1", HOAX, rating="false")])
    runner = Runner(database, Stages(settings, StoredEvidence(database)), settings)
    weather, sport = "It rained on the hills all week. " * 30, "Our team trained hard for the match. " * 30
    post(runner, a=weather + HOAX, debunk=f"{weather}Fact check: {HOAX} This is false.")
    post(runner, b=sport + HOAX, c=sport)
    assert groups(database) == [["a", "b"], ["c"], ["debunk"]]


def test_two_workers_committing_at_once_open_one_case(database, stages, settings, monkeypatch):
    send(database, Post("a", text=HOAX), Post("b", text=REWORDED))
    runners = [Runner(database, stages, settings) for _ in range(2)]
    parcels = [embedded(each, size=1) for each in runners]
    both, prepare = Barrier(2), CaseOpener.prepare
    monkeypatch.setattr(CaseOpener, "prepare", lambda *given: (prepare(*given), both.wait(30)))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(Runner.classify, runners, parcels))
    assert groups(database) == [["a", "b"]]


def test_a_leased_case_takes_only_exact_copies_and_later_merges(runner, database):
    post(runner, a=HOAX)
    queue.take(database, SETTINGS, 1, "ann", False)
    post(runner, copy=HOAX.lower(), b=REWORDED)
    assert groups(database) == [["a", "copy"], ["b"]]
    lapse(database, 1)
    post(runner, c=f"URGENT: {REWORDED}")
    assert groups(database) == [["a", "b", "c", "copy"]]
    assert [(each.state, each.size) for each in rows(database, cases)] == [("open", 4), ("closed", 0)]


@on_postgres
def test_after_a_decision_a_paraphrase_and_an_edit_each_open_a_case_that_shows_it(runner, database):
    post(runner, a=HOAX)
    decide(database, 1)
    post(runner, Post("a", 2, text=ALLOWED), b=REWORDED)
    decided, *later = rows(database, cases)
    assert [(each.origin, each.precedent) for each in later] == [
        ("edit", decided.decision_key),
        ("flagged", decided.decision_key),
    ]
    assert [each.version for each in rows(database, case_posts)] == [1, 2, 1]


def test_an_edit_moves_a_post_that_no_one_has_seen_and_keeps_its_reports(runner, database):
    post(runner, a=HOAX, b=HOAX, c=HOAX, reported=HOAX, other=UNRELATED)
    reports.report(database, "reported", "It is a lie", "platform")
    post(runner, Post("b", 2, text=UNRELATED), Post("c", 2, text=ALLOWED), Post("reported", 2, text=ALLOWED))
    assert groups(database) == [["a"], ["b", "other"], ["reported"]]
    assert case_row(database, 3).origin == "report"


@on_postgres
def test_a_recheck_that_clears_a_post_takes_it_out_unless_the_case_is_leased(runner, database, monkeypatch):
    post(runner, a=HOAX)
    post(runner, b=UNRELATED)
    queue.take(database, SETTINGS, 2, "ann", False)
    monkeypatch.setattr(runner.shelf.current()._scorer, "_policy", Policy(actions={"LIKELY_FALSE": "allow"}))
    post(runner, *(Post(name, shares=(Share("x"),)) for name in "ab"))
    assert groups(database) == [["b"]]
    assert case_row(database, 1).state == "closed"
    assert [each.case_key for each in rows(database, case_wordings)] == [2]


@on_postgres
def test_vectors_of_another_encoder_are_not_compared(runner, database):
    post(runner, a=HOAX)
    with database.transaction() as connection:
        connection.execute(case_wordings.update().values(encoder="another", vector=b"\0\0"))
    post(runner, copy=HOAX, b=REWORDED)
    assert groups(database) == [["a", "copy"], ["b"]]


@on_postgres
def test_samples_of_allowed_posts_stop_at_their_limit(database, stages, settings):
    sampling = settings.model_copy(update={"sample_rate": 0.5, "sample_limit": 3})
    runner = Runner(database, stages, sampling)
    post(runner, **{f"p{n}": ALLOWED for n in range(60)})
    post(runner, **{f"q{n}": ALLOWED for n in range(60)})
    assert [(each.origin, each.size) for each in rows(database, cases)] == [("sample", 1)] * 3
