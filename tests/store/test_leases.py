from types import SimpleNamespace

import pytest

from fnd.posts.post import Post
from fnd.store import tables
from fnd.store.database import Database
from fnd.store.reading.status import read_status
from fnd.store.work import leases
from tests.store.steps import commit, rows, send, take
from workers.tasks import Reserved


def fill(database, count, text="words"):
    send(database, *(Post(str(n), text=text) for n in range(count)))


def test_no_post_is_in_two_batches(database):
    fill(database, 5)
    batches = [[verdict.id for verdict in take(database, size=2)[1].values()] for _ in range(3)]
    assert batches == [["0", "1"], ["2", "3"], ["4"]]
    assert leases.grant(database, 2, 60) is None


def test_long_posts_make_small_batches(database):
    fill(database, 3, "x" * leases.MAX_BATCH_BYTES)
    assert len(take(database)[1]) == 1


def test_the_cap_grows_with_the_batches_being_worked_on(database):
    fill(database, 20)

    def grant_all():
        return list(iter(lambda: leases.grant(database, 1, 60, spare=2), None))

    waiting = grant_all()
    assert len(waiting) == 2
    leases.begin(database, waiting[0].token, "features", 60)
    assert len(grant_all()) == 2


def test_a_stage_renews_the_lease_and_runs_once(database):
    fill(database, 1)
    lease = leases.grant(database, 1, seconds=-1)
    assert leases.begin(database, lease.token, "embed", 60) is None
    assert leases.begin(database, lease.token, "features", 60) == lease
    assert leases.begin(database, lease.token, "features", 60) is None
    leases.release_expired(database)
    assert leases.pass_on(database, lease.token, "embed", 60)


def test_a_lapsed_lease_cannot_commit_and_its_successor_can(database):
    fill(database, 16)
    slow = take(database, seconds=-1)
    leases.release_expired(database)
    successor = take(database)
    assert not leases.pass_on(database, slow[0].token, "embed", 60)
    assert commit(database, *slow) == {}
    # The first lease lapsed in a queue, so the batch did not shrink.
    assert len(commit(database, *successor)) == 16


def test_a_post_that_kills_its_workers_is_the_only_dead_letter(database):
    fill(database, 40)
    while read_status(database)["pending"]:
        lease, verdicts = take(database)
        if lease.probe:
            leases.strike(database, lease.token)
        elif any(verdict.id == "17" for verdict in verdicts.values()):
            leases.begin(database, lease.token, "features", seconds=-1)
            leases.release_expired(database)
        else:
            commit(database, lease, verdicts)
    [letter] = rows(database, tables.dead_letters)
    assert letter.cause == "features: the worker died or ran out of time"
    assert {row.post_id for row in rows(database, tables.messages)} == {str(n) for n in range(40)} - {"17"}


def test_workers_that_die_on_everything_condemn_nothing(database):
    fill(database, 1)
    for _ in range(leases.MAX_STRIKES * 3):
        leases.begin(database, leases.grant(database, 1, 60).token, "features", seconds=-1)
        leases.release_expired(database)
    assert [row.strikes for row in rows(database, tables.inbox)] == [0]


def test_a_lease_ends_with_its_worker_s_connection(box):
    fill(box.database, 2)
    alive, dead = (leases.grant(box.database, 1, 3600).token for _ in range(2))
    leases.begin(box.database, alive, "features", 3600)
    with Database(box.settings) as other:
        leases.begin(other, dead, "features", 3600)
    box.wait_until(lambda: leases.release_expired(box.database) or len(rows(box.database, tables.leases)) < 2)
    assert [row.token for row in rows(box.database, tables.leases)] == [alive]


def test_a_stopping_worker_hands_back_only_what_it_had_not_begun(box):
    fill(box.database, 3)
    waiting, running, passed = (leases.grant(box.database, 1, 3600).token for _ in range(3))
    leases.begin(box.database, running, "features", 3600)
    leases.pass_on(box.database, passed, "embed", 3600)
    reserved = Reserved(processes=1)
    for token in (waiting, running, passed):
        reserved.note(SimpleNamespace(name="fnd.features", args=[token]))
    reserved.hand_back(box.settings)
    assert {row.token for row in rows(box.database, tables.leases)} == {running, passed}


def test_status_places_the_backlog(database):
    fill(database, 3)
    leases.pass_on(database, leases.grant(database, 1, 60).token, "embed", 60)
    status = read_status(database)
    assert (status["pending"], status["verdicts"], status["batches_in_flight"]) == (3, 0, 1)
    assert {place for place, age in status["backlog_age_seconds"].items() if age} == {"inbox", "embed"}


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_lease_stuck_in_mid_commit_holds_up_no_other(database):
    fill(database, 2)
    stuck, _ = (leases.grant(database, 1, seconds=-1).token for _ in range(2))
    with database.transaction() as vanished:
        # So that waiting for the lock fails the test, and does not hang it.
        vanished.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '20s'")
        leases.end(vanished, stuck)
        leases.release_expired(database)
        assert [row.lease_token for row in rows(database, tables.inbox)] == [stuck, None]


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_the_server_is_told_to_give_up_on_a_silent_host(database):
    with database.snapshot() as connection:
        names = set(
            connection.exec_driver_sql("SELECT name FROM pg_settings WHERE source = 'session'").scalars()
        )
    assert names >= {
        "tcp_keepalives_idle",
        "tcp_keepalives_interval",
        "tcp_keepalives_count",
        "tcp_user_timeout",
    }
