"""What receivers are told of a ruling. It names no moderator and gives no reason."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import Connection, select

from fnd.review.notices import links
from fnd.settings import Settings
from fnd.store.audit.events import Event
from fnd.store.outbox import announce
from fnd.store.reading.identities import post_ids
from fnd.store.statements import Values, among
from fnd.store.tables import messages
from fnd.store.work.wakeups import wake


class Ruled(Struct, omit_defaults=True):
    id: str
    version: int
    action: str
    previous_action: str
    automatic: bool
    decision_id: int
    kind: str
    outcome: str | None = None
    notice_url: str | None = None


def announce_rulings(
    connection: Connection,
    settings: Settings,
    event_type: str,
    rows: Sequence[Values],
    details: Sequence[Values],
    events: Sequence[Event],
) -> None:
    """`rows` are those of `rulings`. Nothing is sent for a post whose id retention has taken."""
    ids = post_ids_of(connection, [(row["post_key"], row["verdict_key"]) for row in rows])
    secret = links.read_secret(connection)
    announced = []
    for row, detail, event in zip(rows, details, events, strict=True):
        if (post_id := ids.get(row["post_key"])) is None:
            continue
        ruled = Ruled(post_id, **detail)
        if ruled.action != "allow" or ruled.previous_action != "allow":
            ruled.notice_url = links.notice_url(settings, links.sign(secret, row["post_key"]))
        announced.append((event, post_id, ruled))
    announce(connection, event_type, announced)
    wake(connection, "fnd_outbox")


def post_ids_of(connection: Connection, posts: Sequence[tuple[int, int | None]]) -> dict[int, str]:
    """The platform's ids by post key, given each post's key and, if it has one, a verdict's."""
    by_verdict = {verdict_key: post_key for post_key, verdict_key in posts if verdict_key}
    # A verdict's message has the id in a column of its own, which spares reading the post's text.
    query = select(messages.c.event_key, messages.c.post_id)
    rows = connection.execute(query.where(among(connection, messages.c.event_key, by_verdict))).all()
    found = {by_verdict[verdict_key]: post_id for verdict_key, post_id in rows}
    if rest := [post_key for post_key, _ in posts if post_key not in found]:
        found |= post_ids(connection, rest)
    return found
