"""How much is stored, and how long the rest has waited. No query here reads a whole table that can be big."""

from datetime import UTC, datetime

from sqlalchemy import Connection, func, select

from fnd.store.counting import count_rows, total_verdicts
from fnd.store.database import Database
from fnd.store.intake.accounting import message_totals
from fnd.store.statements import Values, distinct_values
from fnd.store.tables import audit_events, dead_letters, follow_up_counts, follow_ups, inbox, leases, outbox
from fnd.store.work.follow_ups import KINDS, Kind
from fnd.store.work.leases import LEASED_STAGES


def read_status(database: Database) -> Values:
    with database.snapshot() as connection:
        pending, leased = count_rows(connection, inbox.c.key), _leased(connection)
        unpublished = {
            receiver: count_rows(connection, outbox.c.event_key, outbox.c.receiver == receiver)
            for receiver in distinct_values(connection, outbox.c.receiver)
        }
        owed = {f"{kind}s": _outcomes(connection, kind) for kind in KINDS}
        return {
            "pending": pending,
            "verdicts": total_verdicts(connection),
            "dead_letters": count_rows(connection, dead_letters.c.key),
            "batches_in_flight": connection.scalar(select(func.count()).select_from(leases)),
            "unpublished": sum(unpublished.values()),
            "unpublished_by_receiver": unpublished,
            "messages": message_totals(connection),
            **owed,
            "backlog": {
                "inbox": max(0, pending - sum(leased.values())),
                **leased,
                "explain": sum(outcomes["pending"] for outcomes in owed.values()),
                "outbox": sum(unpublished.values()),
            },
            "backlog_age_seconds": _ages(_oldest(connection, list(unpublished))),
        }


def _leased(connection: Connection) -> dict[str, int]:
    held = inbox.c.key.between(leases.c.first_key, leases.c.last_key) & (
        inbox.c.lease_token == leases.c.token
    )
    size = select(func.count()).select_from(inbox).where(held).correlate(leases).scalar_subquery()
    sizes = dict.fromkeys(LEASED_STAGES, 0)
    for stage, posts in connection.execute(select(leases.c.stage, size)):
        sizes[stage] += posts
    return sizes


def _outcomes(connection: Connection, kind: Kind) -> Values:
    ended = select(*follow_up_counts.c["outcome", "total"]).where(follow_up_counts.c.kind == kind)
    return {
        "pending": count_rows(connection, follow_ups.c.event_key, follow_ups.c.kind == kind),
        **{row[0]: row[1] for row in connection.execute(ended.order_by(follow_up_counts.c.outcome))},
    }


def _oldest(connection: Connection, receivers: list[str]) -> dict[str, datetime | None]:
    free = select(inbox.c.queued_at).where(inbox.c.lease_token.is_(None)).order_by(inbox.c.key).limit(1)
    leased = select(leases.c.stage, func.min(leases.c.queued_at)).group_by(leases.c.stage)
    first_owed = select(follow_ups.c.queued_at).order_by(follow_ups.c.event_key).limit(1)
    owed = [connection.scalar(first_owed.where(follow_ups.c.kind == kind)) for kind in KINDS]
    first_unsent = select(func.min(outbox.c.event_key))
    unsent = [connection.scalar(first_unsent.where(outbox.c.receiver == each)) for each in receivers]
    return {
        "inbox": connection.scalar(free),
        **dict.fromkeys(LEASED_STAGES),
        **{row[0]: row[1] for row in connection.execute(leased)},
        "explain": min(filter(None, owed), default=None),
        "outbox": connection.scalar(
            select(audit_events.c.at).where(audit_events.c.key == min(unsent, default=0))
        ),
    }


def _ages(oldest: dict[str, datetime | None]) -> dict[str, float]:
    now = datetime.now(UTC)
    return {
        place: max(0.0, round((now - (since or now)).total_seconds(), 3)) for place, since in oldest.items()
    }
