"""Short ways to give the record some history."""

from sqlalchemy import select

from fnd.review import cases, queue
from fnd.review.deciding import decisions, rulings
from fnd.review.post_locks import find_post
from fnd.settings import Settings
from fnd.store.tables import metadata
from tests.store.steps import assess, send


def stored(database, *posts):
    send(database, *posts)
    assess(database)


def case_of(database, ids, origin="flagged"):
    keys = [find_post(database, each) for each in ids]
    with database.transaction() as connection:
        return cases.open_case(connection, origin, cases.members_for(connection, database, keys))


def decide(database, case_key, action="remove", reason="It is false.", user="ana", finding=None):
    """Returns the decision's key."""
    queue.take(database, Settings(), case_key, user, True)
    decisions.decide(database, Settings(), case_key, user, True, action, reason, finding)
    with database.snapshot() as connection:
        return max(connection.scalars(select(metadata.tables["decisions"].c.key)))


def automatic(database, post_id, decision_key=None):
    """A label by policy, or the ruling that a copy inherits from a decision."""
    key = find_post(database, post_id)
    with database.transaction() as connection:
        (member,) = cases.members_for(connection, database, [key])
        decision_key = decision_key or rulings.new_decision(connection, "policy", "label")
        target = rulings.Target(decision_key, key, member.version, member.verdict_key, automatic=True)
        rulings.rule(connection, Settings(), [target])


def tables_holding(database, text):
    with database.snapshot() as connection:
        values = (
            (name, value if isinstance(value, bytes) else str(value).encode())
            for name, table in metadata.tables.items()
            for row in connection.execute(select(table)).all()
            for value in row
        )
        return {name for name, value in values if text.encode() in value.lower()}
