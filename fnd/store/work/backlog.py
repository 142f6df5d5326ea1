"""Posts that were sent to review by a release that had no cases."""

from datetime import UTC, datetime
from itertools import batched

from sqlalchemy import Connection, func, select

from fnd.store.audit.events import lock_posts
from fnd.store.tables import verdicts
from fnd.store.work.requeue import requeue_latest

FIRST_WITH_CASES = "0008"
_BATCH = 1000


def requeue_unreviewed(connection: Connection) -> None:
    """Grouping takes a model, so they reach their cases by way of a recheck."""
    last = select(func.max(verdicts.c.event_key)).group_by(verdicts.c.post_key)
    query = select(verdicts.c.post_key).where(verdicts.c.event_key.in_(last), verdicts.c.action == "review")
    keys, now = connection.scalars(query.order_by(verdicts.c.post_key)).all(), datetime.now(UTC)
    for some in batched(keys, _BATCH):
        requeue_latest(connection, lock_posts(connection, some), "upgrade", now)
