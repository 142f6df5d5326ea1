"""Deleting all that can name a person from posts. Retention and erasure share this."""

from collections import Counter, defaultdict
from collections.abc import Collection

import msgspec
from sqlalchemy import Connection, select, union

from fnd.posts.post import Post
from fnd.store.forgetting.striking import strike
from fnd.store.receivers import UNASSIGNED
from fnd.store.statements import among
from fnd.store.tables import audit_events, contents, lookups, messages, narratives, outbox, posts, share_trees
from fnd.store.tables.audit import receivers
from fnd.store.tables.cases import case_posts, case_wordings, reports
from fnd.store.tables.decisions import appeals, decision_reasons, decisions, escalations, rulings
from fnd.store.tables.enforcement import decided_copies, reach_watches


def delete_side_rows(connection: Connection, keys: Collection[int]) -> Counter[str]:
    """Counts the rows deleted or emptied, by table. The caller holds the posts' locks."""
    removed: Counter[str] = Counter()
    about = posts_by_decision(connection, keys)
    query = select(audit_events.c.key).where(among(connection, audit_events.c.post_key, keys))
    events = connection.scalars(query).all()
    names = [*connection.scalars(select(receivers.c.name)), UNASSIGNED]
    unsent = outbox.delete().where(
        outbox.c.receiver.in_(names), among(connection, outbox.c.event_key, events)
    )
    removed[outbox.name] = connection.execute(unsent).rowcount
    removed[escalations.name] = _clear_notes(connection, keys, events)
    for table in (contents, share_trees, lookups, case_posts, case_wordings, decided_copies, reach_watches):
        delete = table.delete().where(among(connection, table.c.post_key, keys))
        removed[table.name] = connection.execute(delete).rowcount
    for table in (messages, narratives):
        delete = table.delete().where(among(connection, table.c.event_key, events))
        removed[table.name] = connection.execute(delete).rowcount
    for table in (reports, appeals):
        given = table.update().where(among(connection, table.c.post_key, keys), table.c.reason.is_not(None))
        removed[table.name] = connection.execute(given.values(reason=None)).rowcount
    removed[decision_reasons.name] = sum(_clear_reason(connection, *each) for each in sorted(about.items()))
    # Or a later version's verdict would name shares that it never saw.
    shared = posts.update().where(among(connection, posts.c.key, keys), posts.c.shares_revision.is_not(None))
    connection.execute(shared.values(shares_revision=None))
    return +removed


def posts_by_decision(connection: Connection, keys: Collection[int]) -> dict[int, list[Post]]:
    """Every version of these posts, under each decision that ruled on it or on a case that held it."""
    held = select(case_posts.c.post_key, decisions.c.key).join_from(
        case_posts, decisions, decisions.c.case_key == case_posts.c.case_key
    )
    query = union(
        select(*rulings.c["post_key", "decision_key"]).where(among(connection, rulings.c.post_key, keys)),
        held.where(among(connection, case_posts.c.post_key, keys)),
    )
    pairs = connection.execute(query).all()
    versions = read_posts(connection, {post_key for post_key, _ in pairs})
    about: defaultdict[int, list[Post]] = defaultdict(list)
    for post_key, decision in pairs:
        about[decision] += versions[post_key]
    return about


def read_posts(connection: Connection, keys: Collection[int]) -> defaultdict[int, list[Post]]:
    query = select(*contents.c["post_key", "body"]).where(among(connection, contents.c.post_key, keys))
    versions = defaultdict(list)
    for key, body in connection.execute(query):
        versions[key].append(msgspec.json.decode(body, type=Post))
    return versions


def _clear_notes(connection: Connection, keys: Collection[int], events: Collection[int]) -> int:
    """A note is about a whole case, and is of no use later, so it goes with the first of its posts."""
    held = select(case_posts.c.case_key).where(among(connection, case_posts.c.post_key, keys))
    noted = escalations.update().where(escalations.c.note.is_not(None)).values(note=None)
    theirs = (escalations.c.case_key.in_(held), among(connection, escalations.c.event_key, events))
    return sum(connection.execute(noted.where(each)).rowcount for each in theirs)


def _clear_reason(connection: Connection, decision_key: int, gone: list[Post]) -> bool:
    """A reason goes with its decision's last post. Says whether it changed."""
    its = decision_reasons.c.decision_key == decision_key
    reason = connection.scalar(select(decision_reasons.c.reason).where(its).with_for_update())
    if reason is None:
        return False
    if not _has_posts(connection, decision_key):
        connection.execute(decision_reasons.delete().where(its))
        return True
    struck = strike(reason, gone)
    connection.execute(decision_reasons.update().where(its).values(reason=struck))
    return bool(struck != reason)


def _has_posts(connection: Connection, decision_key: int) -> bool:
    """A large decision's posts are in its case before they have rulings."""
    content = select(contents.c.version).where(contents.c.post_key == rulings.c.post_key).limit(1)
    ruled = select(rulings.c.post_key).where(
        rulings.c.decision_key == decision_key, content.scalar_subquery().is_not(None)
    )
    case_key = select(decisions.c.case_key).where(decisions.c.key == decision_key).scalar_subquery()
    held = select(case_posts.c.post_key).where(case_posts.c.case_key == case_key)
    # Retention works upwards, so what is left is found soonest from the top.
    queries = (held, ruled.order_by(rulings.c.post_key.desc()))
    return any(connection.scalar(query.limit(1)) for query in queries)
