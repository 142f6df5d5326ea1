"""Short ways to put the store in a state."""

from sqlalchemy import select

from fnd.scoring.verdict import Evidence, Signal, Verdict
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.verdicts import Provenance, commit_verdicts
from fnd.store.work import leases
from fnd.store.work.inbox import leased_entries

PROVENANCE = Provenance("default@abc123", "test-fp32", 7)


def send(database, *messages):
    return dict(receive(database, [Arrival(message) for message in messages]))


def verdict_on(post):
    evidence = [Evidence("text", 0, len(post.text), post.text, "sensational")]
    return Verdict(
        id=post.id,
        version=post.version,
        verdict="LIKELY_FALSE",
        risk=0.9,
        confidence="LOW",
        action="review",
        base=-1.0,
        override=0.0,
        signals={"language": Signal(0.8, 3.2, evidence)},
        features={},
        flags=["unsourced_statistics"],
        matches=[],
        explanation=f"It says {post.text}",
        model="default@abc123",
    )


def take(database, size=256, seconds=60):
    """A lease, and verdicts that are ready to commit under it."""
    lease = leases.grant(database, size, seconds)
    return lease, {entry.key: verdict_on(entry.post) for entry in leased_entries(database, lease)}


def commit(database, lease, verdicts):
    return commit_verdicts(database, lease.token, verdicts, PROVENANCE)


def assess(database):
    return commit(database, *take(database))


def rows(database, table):
    with database.snapshot() as connection:
        return connection.execute(select(table).order_by(*table.primary_key)).all()
