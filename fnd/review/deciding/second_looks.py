"""After an overturn, the other posts under the same decision go up for another look."""

from sqlalchemy import Connection, select

from fnd.review.deciding.chunks import Work, fill_case, leave_case, open_cases_of, ruled_posts
from fnd.review.deciding.rulings import hold_decisions, standings_of
from fnd.review.post_locks import lock_unerased
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.tables.decisions import appeals, rulings

_ORIGIN = "second_look"


def gather_siblings(connection: Connection, database: Database, _: Settings, work: Work) -> Work | None:
    query = select(rulings.c.decision_key).join_from(
        appeals, rulings, rulings.c.event_key == appeals.c.ruling_key
    )
    doubted: int = connection.execute(query.where(appeals.c.case_key == work.decision.case_key)).scalar_one()
    post_keys = ruled_posts(connection, doubted, work.done_up_to)
    present = lock_unerased(connection, post_keys)
    if not hold_decisions(connection, [doubted]):
        return None
    standing = standings_of(connection, present - open_cases_of(connection, present, _ORIGIN).keys())
    siblings = [each for each in standing.values() if each.decision_key == doubted]
    return fill_case(connection, database, work, siblings, _ORIGIN, doubted).after(post_keys)


def withdraw(connection: Connection, post_key: int) -> None:
    """A post whose appeal has been decided has had its second look."""
    if case_key := open_cases_of(connection, [post_key], _ORIGIN).get(post_key):
        leave_case(connection, case_key, [post_key])
