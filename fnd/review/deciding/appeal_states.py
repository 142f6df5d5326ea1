"""How an appeal ends, or follows the post when another ruling takes the place of the one appealed."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from fnd.store.case_totals import NO_LEASE, lock_grouping
from fnd.store.statements import Values, among
from fnd.store.tables.cases import cases
from fnd.store.tables.decisions import appeals, case_bars, decisions, rulings


def outcome(appealed_action: str, action: str) -> str:
    return "upheld" if action == appealed_action else "overturned"


def follow_rulings(connection: Connection, new_rulings: Sequence[Values]) -> None:
    """An open appeal passes to a ruling that only repeats the one appealed. Any other makes it moot."""
    by_replaced = {row["replaces"]: row for row in new_rulings}
    if not by_replaced:
        return
    query = (
        select(*appeals.c["key", "ruling_key", "case_key"], rulings.c.version)
        .join_from(appeals, rulings, rulings.c.event_key == appeals.c.ruling_key)
        .where(among(connection, appeals.c.ruling_key, by_replaced), appeals.c.state == "open")
        .order_by(appeals.c.case_key)
    )
    if affected := connection.execute(query).all():
        lock_grouping(connection)
    for appeal in affected:
        new = by_replaced[appeal.ruling_key]
        decision = connection.execute(select(decisions).where(decisions.c.key == new["decision_key"])).one()
        repeats = (new["version"], new["action"]) == (appeal.version, new["previous_action"])
        if repeats and decision.kind != "undo":
            chosen = appeals.update().where(appeals.c.key == appeal.key)
            connection.execute(chosen.values(ruling_key=new["event_key"]))
            bar(connection, appeal.case_key, decision.actor)
        else:
            close(connection, appeal.key, "moot")
            set_case_state(connection, appeal.case_key, "closed")


def close(connection: Connection, appeal_key: int, state: str) -> None:
    chosen = appeals.update().where(appeals.c.key == appeal_key)
    connection.execute(chosen.values(state=state, closed_at=datetime.now(UTC)))


def set_case_state(
    connection: Connection, case_key: int, state: str, decision_key: int | None = None
) -> None:
    """It ends any lease."""
    case = cases.update().where(cases.c.key == case_key)
    connection.execute(case.values(state=state, decision_key=decision_key, **NO_LEASE))


def bar(connection: Connection, case_key: int, moderator: str, until: float | None = None) -> None:
    """Keeps a case from a moderator: for good, unless `until` is given."""
    row = (case_bars.c.case_key == case_key) & (case_bars.c.moderator == moderator)
    connection.execute(case_bars.delete().where(row))
    connection.execute(case_bars.insert().values(case_key=case_key, moderator=moderator, until=until))
