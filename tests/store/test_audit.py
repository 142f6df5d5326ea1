import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace
from sqlalchemy.exc import IntegrityError
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.posts.post import Post
from fnd.scoring.verdict import Signal
from fnd.settings import Settings
from fnd.store import tables
from fnd.store.audit.chain import seal
from fnd.store.audit.digests import EVENT_FIELDS, VERDICT_FIELDS
from fnd.store.audit.events import append_events
from fnd.store.audit.verification import verify
from fnd.store.database import Database
from fnd.store.schema import open_database, upgrade
from fnd.store.tables.audit import audit_seals
from tests.store.steps import assess, commit, rows, send, take

GUARDED = {"audit_events": "actor = 'x'", "audit_seals": "number = 99", "verdicts": "risk = 0"}


def three_seals(database):
    """Of two events each, with the keys 1 to 6. Returns the head after each."""
    heads = []
    for name in "abc":
        send(database, Post(name + "1", text="words"), Post(name + "2", text="words"))
        assess(database)
        heads.append(verify(database).head)
    return heads


def as_owner(database, statements):
    """The tables' owner can take the guards away."""
    with database.transaction() as connection:
        for table in GUARDED:
            for name in ("no_update", "no_delete") if database.is_sqlite else ():
                connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS {table}_{name}")
            if not database.is_sqlite:
                connection.exec_driver_sql(f"ALTER TABLE {table} DISABLE TRIGGER append_only")
        for statement in statements.split(";"):
            connection.exec_driver_sql(statement)


def found(database, head=None):
    fault = verify(database, head and bytes.fromhex(head)).fault
    return fault and (fault.problem, fault.event_key)


def test_the_chain_covers_every_column():
    assert set(EVENT_FIELDS) == set(tables.audit_events.c.keys())
    assert {"event_key", *VERDICT_FIELDS} == set(tables.verdicts.c.keys())


def test_an_intact_chain_holds_every_earlier_head(database):
    heads = [verify(database).head, *three_seals(database)]
    assert len(set(heads)) == 4
    assert {verify(database, bytes.fromhex(head)) for head in heads} == {(6, heads[-1], None)}


def test_a_backlog_is_sealed_and_checked_in_parts(database, monkeypatch):
    for name in ("chain._COMMITS_A_SEAL", "verification._SEALS_A_QUERY", "verification._EVENTS_A_QUERY"):
        monkeypatch.setattr(f"fnd.store.audit.{name}", 2)
    for n in range(5):
        send(database, Post(f"a{n}", deleted=True), Post(f"b{n}", deleted=True))
    assert verify(database)[::2] == (10, None)
    assert len(rows(database, audit_seals)) == 3


def test_numbers_that_a_database_rewrites_still_verify(database):
    send(database, Post("a", text="words"), Post("b", deleted=True))
    lease, verdicts = take(database)
    signals = {"source": Signal(1, -0.0), "b": Signal(1e-7, 1e22), "language": Signal(0.1 + 0.2, 5e-324)}
    odd = {"risk": None, "base": -0.0, "override": 0, "signals": signals}
    commit(database, lease, {key: replace(verdict, **odd) for key, verdict in verdicts.items()})
    assert verify(database)[::2] == (2, None)


def test_the_database_refuses_changes(database):
    head = three_seals(database)[-1]
    for table, change in GUARDED.items():
        other = f"REPLACE INTO {table} SELECT * FROM {table}" if database.is_sqlite else f"TRUNCATE {table}"
        for statement in (f"UPDATE {table} SET {change}", f"DELETE FROM {table}", other):
            with pytest.raises(IntegrityError, match="append-only"), database.transaction() as connection:
                connection.exec_driver_sql(statement)
    assert verify(database).head == head


def test_the_first_fault_is_named(database):
    """Each change lies before the last, so each in turn is the first."""
    three_seals(database)
    for statement, fault in [
        (
            "INSERT INTO audit_events SELECT 9, 'x', 9, 1, type, actor, at, detail "
            "FROM audit_events WHERE key = 1",
            ("unchained", 9),
        ),
        ("UPDATE audit_seals SET hash = entries WHERE number = 3", ("seal_altered", 5)),
        ("DELETE FROM audit_seals WHERE number = 2", ("seal_missing", 5)),
        ("UPDATE verdicts SET risk = 0.1 WHERE event_key = 2", ("altered", 2)),
        ("DELETE FROM audit_events WHERE key = 2", ("missing", 2)),
        ("UPDATE verdicts SET signals = '[]' WHERE event_key = 1", ("altered", 1)),
        ("DELETE FROM verdicts WHERE event_key = 1", ("altered", 1)),
    ]:
        as_owner(database, statement)
        assert found(database) == fault


def test_a_tail_cut_off_is_found_by_a_head_kept_elsewhere(database):
    head = three_seals(database)[-1]
    as_owner(database, "DELETE FROM audit_seals WHERE number = 3")
    assert found(database) == ("unchained", 5)
    as_owner(database, "DELETE FROM audit_events WHERE key > 4")
    assert found(database) == ("unchained", 5)
    as_owner(database, "DELETE FROM verdicts WHERE event_key > 4")
    assert (found(database), found(database, head)) == (None, ("head_not_found", 4))


def test_a_change_before_sealing_is_found(database):
    send(database, Post("a", text="words"))
    assess(database)
    as_owner(database, "UPDATE audit_events SET actor = 'someone'")
    assert found(database) == ("altered", 1)


def test_a_late_commit_is_sealed_and_sealers_can_race(postgres_url):
    def append(connection, post_key):
        append_events(connection, "deleted", "platform", datetime.now(UTC), [(post_key, {})])

    def append_and_seal(post_key):
        with database.transaction() as connection:
            append(connection, post_key)
        return seal(database)

    with Database(Settings(database_url=postgres_url)) as database:
        upgrade(database)
        with database.transaction() as late, ThreadPoolExecutor(4) as pool:
            append(late, 0)
            assert sum(pool.map(append_and_seal, range(1, 41))) == 40
        assert seal(database) == 1
        assert verify(database)[::2] == (41, None)


def test_the_command_prints_the_head_or_fails_with_the_event():
    with open_database(Settings()) as database:
        head = three_seals(database)[-1]
        assert rows(database, audit_seals)[-1].hash.hex() == head
        result = CliRunner().invoke(app, ["audit", "verify", "--head", head])
        assert json.loads(result.stdout) == {"ok": True, "events": 6, "head": head, "fault": None}
        assert "64 hexadecimal" in str(CliRunner().invoke(app, ["audit", "verify", "--head", "x"]).exception)
        event_id = rows(database, tables.audit_events)[2].event_id
        as_owner(database, "UPDATE audit_events SET at = 'never' WHERE key = 3")
    result = CliRunner().invoke(app, ["audit", "verify"])
    assert result.exit_code == 1
    assert json.loads(result.stdout)["fault"] == {"problem": "altered", "event_key": 3, "event_id": event_id}
