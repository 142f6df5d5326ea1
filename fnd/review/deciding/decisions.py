"""Deciding a case, and undoing a decision. Both are recorded here; `applying` takes them to the posts."""

from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, Row, func, select

from fnd.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from fnd.review import queue, writing
from fnd.review.deciding import appeals, applying, inheritance
from fnd.review.deciding.appeal_states import set_case_state
from fnd.review.deciding.findings import Finding, add_finding, retract_finding, retract_overturned
from fnd.review.deciding.rulings import ACTIONS, new_decision
from fnd.settings import Settings
from fnd.store.case_totals import lock_grouping, refresh
from fnd.store.database import Database
from fnd.store.tables.cases import cases
from fnd.store.tables.decisions import decision_reasons, decisions, rulings


class Decided(Struct, kw_only=True):
    """`size` counts the posts that it covers. Until it is `applied`, some are still to get their events."""

    id: int
    kind: str
    case_id: int | None
    action: str
    size: int
    applied: bool = False
    outcome: str | None = None
    claim_id: str | None = None
    undoes: int | None = None


def decide(
    database: Database,
    settings: Settings,
    case_key: int,
    user: str,
    admin: bool,
    action: str,
    reason: str,
    finding: Finding | None = None,
) -> Decided:
    """Decides the versions that the case holds, for the user who has its lease."""
    if action not in ACTIONS:
        raise InputError(f"the action must be one of {', '.join(ACTIONS)}")
    reason = writing.required(reason, "reason")
    queue.check_key(case_key, "case")
    with database.transaction() as connection:
        # First, so that nothing else is locked while it waits for an import of claims to end.
        claim_id = add_finding(connection, finding) if finding else None
        if action == "allow":
            retract_overturned(connection, case_key)
        appeal = appeals.begin_hearing(connection, case_key, action)
        case = queue.lock_held(connection, case_key, user, admin)
        key = new_decision(connection, case.kind, action, user, case_key=case_key, leased_at=case.leased_at)
        connection.execute(
            decision_reasons.insert().values(decision_key=key, reason=reason, claim_id=claim_id)
        )
        set_case_state(connection, case_key, "decided", key)
        decided = Decided(
            id=key, kind=case.kind, case_id=case_key, action=action, size=case.size, claim_id=claim_id
        )
        if appeal:
            decided.outcome = appeals.settle(connection, settings, appeal, key, action)
        else:
            inheritance.remember(connection, key, case_key)
            applying.schedule(connection, key)
    decided.applied = applying.apply_if_small(database, settings, key, case.size)
    return decided


def undo(
    database: Database,
    settings: Settings,
    decision_key: int,
    user: str,
    admin: bool,
    reason: str | None = None,
) -> Decided:
    """Reverses a decision on every post where it still stands, and puts its case back in the queue."""
    reason = writing.optional(reason, "reason")
    queue.check_key(decision_key, "decision")
    with database.transaction() as connection:
        retract_finding(connection, decision_key)
        undone = _lock_undoable(connection, decision_key, user, admin)
        key = new_decision(connection, "undo", "allow", user, case_key=undone.case_key, undoes=decision_key)
        if reason:
            connection.execute(decision_reasons.insert().values(decision_key=key, reason=reason))
        size = connection.execute(
            select(func.count()).where(rulings.c.decision_key == undone.key)
        ).scalar_one()
        inheritance.forget(connection, decision_key)
        lock_grouping(connection)
        _close_second_looks(connection, decision_key)
        if undone.kind == "review":
            set_case_state(connection, undone.case_key, "open")
            refresh(connection, undone.case_key)
        applying.schedule(connection, key, undone.case_key)
    undoing = Decided(
        id=key, kind="undo", case_id=undone.case_key, action="allow", size=size, undoes=undone.key
    )
    undoing.applied = applying.apply_if_small(database, settings, key, size)
    return undoing


def _lock_undoable(connection: Connection, key: int, user: str, admin: bool) -> Row[Any]:
    decision = connection.execute(select(decisions).where(decisions.c.key == key).with_for_update()).first()
    if decision is None:
        raise NotFoundError("there is no such decision")
    if not admin and (decision.kind == "policy" or decision.actor != user):
        raise ForbiddenError("only an admin can undo another's decision")
    if decision.kind == "appeal":
        queue.refuse_first_moderator(connection, decision.case_key, user)
    if decision.kind == "undo":
        raise ConflictError("an undo cannot be undone: decide the case again")
    if connection.scalar(select(decisions.c.key).where(decisions.c.undoes == key)):
        raise ConflictError(f"decision {key} has been undone already")
    return decision


def _close_second_looks(connection: Connection, decision_key: int) -> None:
    """Their posts return to the decision's own case."""
    looks = cases.c.state == "open", cases.c.origin == "second_look", cases.c.precedent == decision_key
    for case_key in connection.scalars(select(cases.c.key).where(*looks)).all():
        set_case_state(connection, case_key, "closed")
