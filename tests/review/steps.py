"""Short ways to put cases, decisions and appeals in a state, without a model."""

import json

from sqlalchemy import select

from fnd.posts.post import Post
from fnd.review import queue
from fnd.review.cases import members_for, open_case
from fnd.review.deciding import appeals, decisions, rulings
from fnd.review.deciding.applying import apply_chunk
from fnd.review.post_locks import find_post, lock_unerased
from fnd.settings import Settings
from fnd.store.statements import read_clock
from fnd.store.tables import audit_events, messages
from fnd.store.tables.cases import cases
from tests.store.steps import commit, send, take

SETTINGS = Settings.model_construct()


def assessed(database, *ids, text="The moon is made of cheese"):
    """Stores posts with a verdict each and no case, and returns their keys."""
    for each in ids:  # singly, so that their keys are in this order
        send(database, Post(id=each, text=text))
    commit(database, *take(database, size=4096))
    return [find_post(database, each) for each in ids]


def case_of(database, *ids, origin="flagged", priority=None, **post):
    keys = assessed(database, *ids, **post)
    with database.transaction() as connection:
        key = open_case(connection, origin, members_for(connection, database, keys))
        if priority is not None:
            connection.execute(cases.update().where(cases.c.key == key).values(priority=priority))
    return key


def decide(database, case, action="remove", user="ann", admin=False, reason="It is false", **more):
    queue.take(database, SETTINGS, case, user, admin)
    return decisions.decide(database, SETTINGS, case, user, admin, action, reason, **more)


def undo(database, decision, user="ann", admin=False):
    return decisions.undo(database, SETTINGS, decision, user, admin)


def appeal(database, post_id, settings=SETTINGS):
    return appeals.open_appeal(database, settings, post_id, "It was a joke", "platform")


def rule_automatically(database, post_id, decision=None, action="label"):
    """As a copy inherits `decision`, or as the policy enforces. Returns the decision's key."""
    key = find_post(database, post_id)
    with database.transaction() as connection:
        lock_unerased(connection, [key])
        (post,) = members_for(connection, database, [key])
        decision = decision or rulings.new_decision(connection, "policy", action)
        rulings.rule(
            connection, SETTINGS, [rulings.Target(decision, key, post.version, post.verdict_key, True)]
        )
    return decision


def apply_all(database):
    while apply_chunk(database, SETTINGS):
        pass


def lapse(database, case):
    with database.transaction() as connection:
        expiry = {"lease_expires": read_clock(connection)}
        connection.execute(cases.update().where(cases.c.key == case).values(expiry))


def standing(database, post_id):
    key = find_post(database, post_id)
    with database.snapshot() as connection:
        return rulings.standings_of(connection, [key]).get(key)


def actions(database, *ids):
    return [found.action if (found := standing(database, each)) else None for each in ids]


def case_row(database, key):
    with database.snapshot() as connection:
        return connection.execute(select(cases).where(cases.c.key == key)).one()


def published(database, *types):
    with database.snapshot() as connection:
        bodies = connection.scalars(select(messages.c.body).order_by(messages.c.event_key)).all()
    return [event for event in map(json.loads, bodies) if event["type"] in (types or ("decision", "appeal"))]


def audited(database, kind):
    query = select(audit_events).where(audit_events.c.type == kind).order_by(audit_events.c.key)
    with database.snapshot() as connection:
        return [(row.actor, json.loads(row.detail)) for row in connection.execute(query)]
