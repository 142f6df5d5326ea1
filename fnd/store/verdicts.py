"""Committing a batch: verdicts, audit events, outbox rows and follow-ups, all or none."""

from collections.abc import Callable, Container, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from fnd.monitoring.measuring import count_verdicts
from fnd.scoring.verdict import Verdict
from fnd.store.audit.events import append_events, lock_shares_revisions
from fnd.store.counting import add_to_hour, add_verdicts
from fnd.store.database import Database
from fnd.store.outbox import announce
from fnd.store.reading.last_verdicts import unchanged
from fnd.store.statements import Values, among, insert_all
from fnd.store.tables import audit_events, inbox, verdicts
from fnd.store.work import follow_ups, leases, sweeps
from fnd.store.work.follow_ups import FollowUp, Kind
from fnd.store.work.lookups import found_for
from fnd.store.work.requeue import requeue
from fnd.store.work.wakeups import wake


class Provenance(NamedTuple):
    """`lookup_keys` gives, by inbox key, the stored reply that a recheck used."""

    bundle_id: str
    backend: str
    evidence_revision: int = 0
    lookup_keys: Mapping[int, int] = {}


class _Request(NamedTuple):
    """What a verdict keeps of its inbox row, and the reply that was read with it."""

    post_key: int
    version: int
    cause: str
    reach: int | None
    shares_revision: int | None
    received_at: datetime
    lookup_key: int | None


class Assessed(NamedTuple):
    """A verdict that is being committed. `event_key` is 0 until its row is written."""

    inbox_key: int
    post_key: int
    version: int
    cause: str
    verdict: Verdict
    event_key: int = 0


class Hooks(NamedTuple):
    """Both run in the verdicts' transaction, with their posts locked. `before` may set a verdict's action."""

    before: Callable[[Connection, Sequence[Assessed]], None]
    after: Callable[[Connection, Sequence[Assessed]], None]


def commit_verdicts(
    database: Database,
    token: str,
    by_inbox_key: Mapping[int, Verdict],
    provenance: Provenance,
    owed: Callable[[Verdict, str], Sequence[Kind]] | None = None,
    hooks: Hooks | None = None,
) -> dict[int, Verdict]:
    """Ends the lease, and returns the verdicts kept, by event key.

    None is kept if the lease has passed to another worker, nor one for a post deleted meanwhile.
    `owed` names the follow-ups to queue for a verdict with its cause.
    """
    now = datetime.now(UTC)
    with database.transaction() as connection:
        if not (lease := leases.end(connection, token)):
            return {}
        requests = _take_requests(connection, lease, provenance.lookup_keys)
        live = lock_shares_revisions(connection, {request.post_key for request in requests.values()})
        requests = _still_wanted(connection, requests, live)
        for key in _behind_on_shares(connection, requests, live):
            if (request := requests[key]).cause == "first":  # every version gets one, so a recheck follows it
                requeue(connection, request.post_key, request.version, "shares", now)
            else:
                del requests[key]
        for key in _found_nothing_new(connection, requests, by_inbox_key):
            del requests[key]
        assessed = [
            Assessed(key, *requests[key][:3], verdict)
            for key, verdict in by_inbox_key.items()
            if key in requests
        ]
        if hooks:
            hooks.before(connection, assessed)
        kept = [(requests[each.inbox_key], each.verdict) for each in assessed]
        details = [(request.post_key, _detail(request, verdict)) for request, verdict in kept]
        rows = [_row(*pair, provenance, now) for pair in kept]
        events = append_events(connection, "verdict", "fnd", now, details, rows)
        for event, row in zip(events, rows, strict=True):
            row["event_key"] = event.key
        insert_all(connection, verdicts, rows)
        announced = [(event, verdict.id, verdict) for event, (_, verdict) in zip(events, kept, strict=True)]
        announce(connection, "verdict", announced)
        if hooks:
            written = zip(assessed, events, strict=True)
            hooks.after(connection, [Assessed(*each[:-1], event.key) for each, event in written])
        if owed:
            queued = [
                (kind, FollowUp(event.key, request.post_key, request.version, now))
                for event, (request, verdict) in zip(events, kept, strict=True)
                for kind in owed(verdict, request.cause)
            ]
            follow_ups.enqueue(connection, queued)
        wake(connection, "fnd_inbox", "fnd_outbox")
        add_to_hour(connection, now, (row["verdict"] for row in rows if row["cause"] == "first"))
        add_verdicts(connection, len(kept))
    firsts = (request.received_at for request, _ in kept if request.cause == "first")
    count_verdicts((verdict.verdict for _, verdict in kept), firsts)
    return {event.key: verdict for event, _, verdict in announced}


def _take_requests(
    connection: Connection, lease: leases.Lease, lookup_keys: Mapping[int, int]
) -> dict[int, _Request]:
    columns = [inbox.c[name] for name in _Request._fields[:-1]]
    rows = connection.execute(inbox.delete().where(lease.rows).returning(inbox.c.key, *columns))
    return {row[0]: _Request._make((*row[1:], lookup_keys.get(row[0]))) for row in rows.all()}


def _still_wanted(
    connection: Connection, requests: Mapping[int, _Request], live: Container[int]
) -> dict[int, _Request]:
    """Those for live posts.

    A recheck that was read before a look-up's reply came could commit after that reply's own recheck, and
    undo it. It is left out: the reply's recheck has the same shares, or newer ones.
    """
    without_reply = {
        key: request
        for key, request in requests.items()
        if request.cause != "first" and not request.lookup_key
    }
    found = found_for(connection, {request.post_key for request in without_reply.values()})
    overtaken = {
        key for key, request in without_reply.items() if (request.post_key, request.version) in found
    }
    return {
        key: request for key, request in requests.items() if request.post_key in live and key not in overtaken
    }


def _behind_on_shares(
    connection: Connection, requests: Mapping[int, _Request], revisions: Mapping[int, int | None]
) -> list[int]:
    """The inbox keys of those whose version already has a verdict on newer shares."""
    old = {key: each for key, each in requests.items() if each.shares_revision != revisions[each.post_key]}
    if not old:
        return []
    query = (
        select(*verdicts.c["post_key", "version", "shares_revision"])
        .join_from(audit_events, verdicts, verdicts.c.event_key == audit_events.c.key)
        .where(among(connection, audit_events.c.post_key, {each.post_key for each in old.values()}))
        .where(verdicts.c.shares_revision.is_not(None))
        .order_by(verdicts.c.shares_revision)
    )
    newest = {(post_key, version): revision for post_key, version, revision in connection.execute(query)}
    return [
        key
        for key, each in old.items()
        if (each.shares_revision or 0) < newest.get((each.post_key, each.version), 0)
    ]


def _found_nothing_new(
    connection: Connection, requests: Mapping[int, _Request], by_inbox_key: Mapping[int, Verdict]
) -> list[int]:
    """Posts are picked for a changed claim by their words alone, and most turn out not to match it."""
    picked = (key for key, each in requests.items() if each.cause == sweeps.CAUSE and key in by_inbox_key)
    return unchanged(connection, {key: (requests[key].post_key, by_inbox_key[key]) for key in picked})


def _detail(request: _Request, verdict: Verdict) -> Values:
    return {
        "version": request.version,
        "cause": request.cause,
        "verdict": verdict.verdict,
        "risk": verdict.risk,
        "action": verdict.action,
        "model": verdict.model,
    }


def _row(request: _Request, verdict: Verdict, provenance: Provenance, now: datetime) -> Values:
    return {
        "verdict": verdict.verdict,
        "risk": verdict.risk,
        "confidence": verdict.confidence,
        "action": verdict.action,
        "base": verdict.base,
        "override": verdict.override,
        # The numbers only: evidence quotes the post.
        "signals": {
            name: {"score": signal.score, "contribution": signal.contribution}
            for name, signal in verdict.signals.items()
        },
        "flags": verdict.flags,
        "post_key": request.post_key,
        "version": request.version,
        "cause": request.cause,
        "reach": request.reach,
        "shares_revision": request.shares_revision,
        "received_at": request.received_at,
        "lookup_key": request.lookup_key,
        "bundle_id": provenance.bundle_id,
        "backend": provenance.backend,
        "evidence_revision": provenance.evidence_revision,
        "assessed_at": now,
    }
