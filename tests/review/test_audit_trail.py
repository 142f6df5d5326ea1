import csv
import io
import json
from datetime import UTC, date, datetime, timedelta, timezone
from itertools import product

import pytest
from msgspec.structs import replace
from sqlalchemy.exc import IntegrityError
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.errors import InputError, NotFoundError
from fnd.posts.post import Post
from fnd.review import reports
from fnd.review.audit.dossier import decision_record
from fnd.review.audit.period_report import report
from fnd.review.audit.search import Filters, all_events, search_audit
from fnd.review.audit.statements import as_csv, statements
from fnd.review.deciding import appeals, decisions
from fnd.review.views.overview import overview
from fnd.scoring.statement_terms import StatementTerms
from fnd.settings import Settings
from fnd.store.audit.digests import DECISION_FIELDS, RULING_FIELDS
from fnd.store.audit.verification import verify
from fnd.store.reading.record import read_record
from fnd.store.schema import open_database
from fnd.store.tables import decisions as decision_tables
from tests.review.audit_steps import automatic, case_of, decide, stored
from tests.review.statement_rules import faults
from tests.store.steps import assess, rows, send

NAMES = ("pair1", "pair2", "single", "reported", "sampled", "policy", "copy", "fine")
DATES = {"single": datetime(2024, 5, 1, tzinfo=UTC), "pair1": datetime(1970, 1, 1, tzinfo=UTC)}


def appeal(database, post_id, action):
    appeals.open_appeal(database, Settings(), post_id, "private plea", "platform")
    decide(database, read_record(database, post_id)["appeals"][0]["case_id"], action, "private", "bo")


def history(database):
    """Decision 1 is on the pair, and the copy inherits it."""
    posts = [
        Post(name, text=f"private {name}", author_id=name[0], published_at=DATES.get(name)) for name in NAMES
    ]
    for post in posts:
        send(database, post)  # one at a time, for keys in this order
    assess(database)
    first = decide(database, case_of(database, ["pair1", "pair2"]), reason="private reason")
    decide(database, case_of(database, ["single"]), "demote")
    reports.report(database, "reported", "private complaint", "platform")
    decide(database, read_record(database, "reported")["reports"][0]["case_id"], "label")
    decide(database, case_of(database, ["sampled"], "sample"), "label")
    automatic(database, "policy")
    automatic(database, "copy", first)
    decide(database, case_of(database, ["fine"]), "allow")
    appeal(database, "single", "label")
    appeal(database, "policy", "label")


def test_show_has_decisions_appeals_and_reports(database):
    history(database)
    record = read_record(database, "single")
    shown = [(each["kind"], each["actor"], each["action"], each["standing"]) for each in record["decisions"]]
    assert shown == [("review", "ana", "demote", False), ("appeal", "bo", "label", True)]
    assert [(each["state"], each["reason"]) for each in record["appeals"]] == [("overturned", "private plea")]
    assert read_record(database, "reported")["reports"][0]["reason"] == "private complaint"


def test_every_combination_of_conditions_pages_through_what_a_scan_finds(database, monkeypatch):
    monkeypatch.setattr("fnd.review.audit.search._POSTS_A_QUERY", 2)
    monkeypatch.setattr("fnd.review.audit.search._QUERIES_A_PAGE", 1)
    history(database)
    everything = list(all_events(database, Filters()))
    assert len(everything) == verify(database).events
    assert [each.at for each in everything] == sorted((each.at for each in everything), reverse=True)
    middle = everything[len(everything) // 2].at.astimezone(timezone(timedelta(hours=5)))
    choices = (
        [None, "policy"],
        [None, "p"],
        [None, "ana", "fnd"],
        [None, "decision"],
        [None, "since", "until"],
    )
    for post, author, moderator, kind, bound in product(*choices):
        filters = Filters(post=post, author=author, moderator=moderator, type=kind)
        filters = replace(filters, **({bound: middle} if bound else {}))
        pages = [search_audit(database, filters, None, 3)]
        while pages[-1].next:
            pages.append(search_audit(database, filters, pages[-1].next, 3))
        assert sorted(each.event_id for page in pages for each in page.events) == sorted(
            each.event_id
            for each in everything
            if post in (None, each.post_id)
            and author in (None, each.post_id[0])
            and moderator in (None, each.actor)
            and kind in (None, each.type)
            and bound in (None, "since" if each.at >= middle else "until")
        )
    for filters, cursor in [(Filters(), "x"), (Filters(), "0-999"), (Filters(author="\0"), None)]:
        with pytest.raises(InputError):
            search_audit(database, filters, cursor)
    long = "".join(chr(0x4E00 + n * 7919 % 20_000) for n in range(5000))
    stored(database, Post('a"\\', text="words", author_id=long))
    assert [each.post_id for each in search_audit(database, Filters(author=long)).events] == ['a"\\']


def test_a_decision_is_exported_in_parts(database, monkeypatch):
    monkeypatch.setattr("fnd.review.audit.dossier._PAGE", 2)
    history(database)
    decisions.undo(database, Settings(), 1, "ana", False)
    record = json.loads(b"".join(decision_record(database, 1)))
    assert (record["decision"]["reason"], record["decision"]["undone_by"]) == ("private reason", 9)
    assert [
        (each["post"]["id"], each["verdict"]["id"], each["ruling"]["automatic"]) for each in record["posts"]
    ] == [(name, name, name == "copy") for name in ("pair1", "pair2", "copy")]
    assert [event["type"] for event in record["posts"][0]["audit"]] == ["verdict", "decision", "decision"]
    for key in (99, 2**70):
        with pytest.raises(NotFoundError):
            decision_record(database, key)


def test_the_report_and_the_overview_count_what_happened(database):
    empty = report(database)
    assert (empty.share_automated, empty.reversal_rate, (empty.last - empty.first).days) == (None, None, 29)
    history(database)
    case_of(database, ["fine", "copy"])
    times = [row.at.date() for row in rows(database, decision_tables.rulings)]
    made = report(database, min(times) - timedelta(1), max(times))
    assert (made.actions, made.allowed) == ({"label": 3, "demote": 1, "remove": 3}, 1)
    assert (made.automated, made.share_automated, made.user_reports) == (2, round(2 / 7, 4), 1)
    assert (made.appeals["opened"], made.reversal_rate) == (2, 0.5)
    assert [each.count for each in made.handling_seconds.values()] == [5, 2, 7]
    assert report(database, last=min(times) - timedelta(1)).allowed == 0
    assert report(database, date.min, date.max).actions == made.actions
    with pytest.raises(InputError, match="after its last day"):
        report(database, date(2026, 1, 2), date(2026, 1, 1))
    for days, steps in ((1, 24), (7, 7)):
        seen = overview(database, days)
        assert (len(seen.volume), seen.total, seen.verdicts["LIKELY_FALSE"]) == (steps, 8, 8)
    assert (seen.queue.posts, seen.queue.ages["under 1 hour"]) == (2, 1)
    assert [(band.low, band.decisions, band.agreed) for band in seen.agreement if band.decisions] == [
        (0.9, 5, 4)
    ]


def test_statements_are_valid_anonymous_and_true_to_the_record(database, monkeypatch):
    monkeypatch.setattr("fnd.review.audit.statements._PAGE", 3)
    history(database)
    terms = StatementTerms(ground="=cmd()", reference_url="https://example.org/rules")
    made = list(statements(database, terms))
    assert [faults(each) for each in made] == [set()] * 8
    assert faults(made[0] | {"automated_decision": "Yes", "puid": "at://x"}) == {"automated_decision", "puid"}
    posts = {each.event_id: each.post_id for each in all_events(database, Filters())}
    assert [
        (
            posts.pop(each["puid"]),
            each["decision_visibility"][0].rpartition("_")[2],
            each["source_type"].rpartition("_")[2],
            each["automated_detection"],
            each["automated_decision"].removeprefix("AUTOMATED_DECISION_"),
        )
        for each in made
    ] == [
        ("pair1", "REMOVED", "VOLUNTARY", "Yes", "PARTIALLY"),
        ("pair2", "REMOVED", "VOLUNTARY", "Yes", "PARTIALLY"),
        ("single", "DEMOTED", "VOLUNTARY", "Yes", "NOT_AUTOMATED"),
        ("reported", "LABELLED", "NOTIFICATION", "No", "NOT_AUTOMATED"),
        ("sampled", "LABELLED", "VOLUNTARY", "No", "NOT_AUTOMATED"),
        ("policy", "LABELLED", "VOLUNTARY", "Yes", "FULLY"),
        ("copy", "REMOVED", "VOLUNTARY", "Yes", "FULLY"),
        ("single", "LABELLED", "VOLUNTARY", "Yes", "NOT_AUTOMATED"),
    ]
    assert made[2]["content_date"] == "2024-05-01"
    sheet = b"".join(as_csv(made)).decode()
    assert not any(word in sheet for word in ("private", "pair", "single"))
    assert [row["incompatible_content_ground"] for row in csv.DictReader(io.StringIO(sheet))] == [
        "'=cmd()"
    ] * 8


def test_rulings_and_decisions_are_guarded_and_chained(database):
    assert {"event_key", *RULING_FIELDS} == set(decision_tables.rulings.c.keys())
    assert set(DECISION_FIELDS) == set(decision_tables.decisions.c.keys())
    history(database)
    assert verify(database).fault is None
    for table in ("decisions", "rulings"):
        other = f"REPLACE INTO {table} SELECT * FROM {table}" if database.is_sqlite else f"TRUNCATE {table}"
        for statement in (f"UPDATE {table} SET action = 'allow'", f"DELETE FROM {table}", other):
            with pytest.raises(IntegrityError, match="append-only"), database.transaction() as connection:
                connection.exec_driver_sql(statement)
        guards = (
            [f"{table}_no_update", f"{table}_no_delete"]
            if database.is_sqlite
            else [f"append_only ON {table}"]
        )
        with database.transaction() as connection:
            for guard in guards:
                connection.exec_driver_sql(f"DROP TRIGGER {guard}")
    first = {row.decision_key: row.event_key for row in reversed(rows(database, decision_tables.rulings))}
    slipped_in = "SELECT 999, 1, post_key, 1, 1, action, action, automatic, at, NULL FROM rulings LIMIT 1"
    for statement, fault in [
        (f"INSERT INTO rulings {slipped_in}", ("unchained", 999)),
        ("DELETE FROM decisions WHERE key = 4", ("altered", first[4])),
        ("DELETE FROM rulings WHERE decision_key = 3", ("altered", first[3])),
        ("UPDATE decisions SET leased_at = NULL WHERE key = 2", ("altered", first[2])),
        ("UPDATE rulings SET action = 'label' WHERE decision_key = 1", ("altered", first[1])),
    ]:
        with database.transaction() as connection:
            connection.exec_driver_sql(statement)
        found = verify(database).fault
        assert (found.problem, found.event_key) == fault


def test_the_commands():
    def run(line):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    with open_database(Settings()) as database:
        history(database)
    assert json.loads(run("audit search --moderator bo --since 2020-01-01 --limit 1"))["post_id"] == "policy"
    assert len(json.loads(run("audit decision 1"))["posts"]) == 3
    assert [len(run(f"audit statements {form}").splitlines()) for form in ("", "--csv")] == [8, 9]
    assert json.loads(run("report --from 2020-01-01"))["from"] == "2020-01-01"
    assert json.loads(run("erase --author p"))["posts"] == 3
    assert [each["post"] is None for each in json.loads(run("audit decision 1"))["posts"]] == [
        True,
        True,
        False,
    ]
    assert len(run("audit statements").splitlines()) == 8
    with pytest.raises(InputError, match="--since takes"):
        run("audit search --since yesterday")
