"""A decision is one act. A ruling is its effect on one post, with an event of its own."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Row, Select, select

from fnd.review.deciding import appeal_states
from fnd.review.deciding.events import announce_rulings
from fnd.settings import Settings
from fnd.store.audit.digests import RULING_DIGEST, ruling_digest
from fnd.store.audit.events import Event, append_events
from fnd.store.statements import Values, among, insert_all
from fnd.store.tables.decisions import decisions, rulings, standings

Kind = Literal["review", "appeal", "undo", "policy"]

ACTIONS = ("allow", "label", "demote", "remove")  # from the mildest to the harshest
SYSTEM = "fnd"

_undos = decisions.alias("undos")


class Standing(NamedTuple):
    """A ruling. `kind` and `actor` are its decision's, and `undone` says that its reversal is under way."""

    post_key: int
    ruling_key: int
    decision_key: int
    version: int
    verdict_key: int | None
    action: str
    automatic: bool
    at: datetime
    replaces: int | None
    previous_action: str
    kind: str
    actor: str
    undone: bool

    @property
    def by_person(self) -> bool:
        """Whether a person ruled on this very post, and has not taken it back."""
        return not self.automatic and not self.undone

    @property
    def ends_appeal(self) -> bool:
        """An appeal that ends harsher is a new restriction, which has its own notice and right of appeal."""
        return self.kind == "appeal" and ACTIONS.index(self.action) <= ACTIONS.index(self.previous_action)


class Target(NamedTuple):
    """A ruling to make. Without an `action` of its own it has its decision's."""

    decision_key: int
    post_key: int
    version: int
    verdict_key: int | None
    automatic: bool = False
    action: str | None = None


def new_decision(
    connection: Connection,
    kind: Kind,
    action: str,
    actor: str = SYSTEM,
    *,
    case_key: int | None = None,
    leased_at: datetime | None = None,
    undoes: int | None = None,
) -> int:
    """Returns its key. It has no effect on a post until `rule` gives it one."""
    values = {"kind": kind, "action": action, "actor": actor, "at": datetime.now(UTC)}
    insert = decisions.insert().values(**values, case_key=case_key, leased_at=leased_at, undoes=undoes)
    key: int = connection.execute(insert.returning(decisions.c.key)).scalar_one()
    return key


def standings_of(connection: Connection, post_keys: Collection[int]) -> dict[int, Standing]:
    """The ruling that holds for each post that has one, by post key."""
    if not post_keys:
        return {}
    query = _rulings().join(standings, standings.c.ruling_key == rulings.c.event_key)
    rows = connection.execute(query.where(among(connection, standings.c.post_key, post_keys))).all()
    return {row[0]: Standing._make(row) for row in rows}


def read_rulings(connection: Connection, ruling_keys: Collection[int]) -> list[Standing]:
    query = _rulings().where(among(connection, rulings.c.event_key, ruling_keys))
    return [Standing._make(row) for row in connection.execute(query).all()]


def rule(connection: Connection, settings: Settings, targets: Sequence[Target]) -> dict[int, int]:
    """Records, announces and puts in force at most one ruling a post. The caller holds the posts' locks.

    Returns the rulings' keys by post key. A target is passed over if its decision has been undone.
    """
    in_force = hold_decisions(connection, {target.decision_key for target in targets})
    targets = [target for target in targets if target.decision_key in in_force]
    if not targets:
        return {}
    now = datetime.now(UTC)
    before = standings_of(connection, [target.post_key for target in targets])
    rows = [_row(each, in_force[each.decision_key], before.get(each.post_key), now) for each in targets]
    for (event_type, actor), group in _by_event_type_and_actor(rows, in_force).items():
        details = [(row["post_key"], _detail(row, in_force[row["decision_key"]].kind)) for row in group]
        digests = ({RULING_DIGEST: ruling_digest(row, in_force[row["decision_key"]])} for row in group)
        covering = [(key, detail | digest) for (key, detail), digest in zip(details, digests, strict=True)]
        events = append_events(connection, event_type, actor, now, covering)
        _number(group, events)
        announce_rulings(connection, settings, event_type, group, [detail for _, detail in details], events)
    insert_all(connection, rulings, rows)
    made = {row["post_key"]: row["event_key"] for row in rows}
    set_standings(connection, made)
    appeal_states.follow_rulings(connection, [row for row in rows if row["replaces"]])
    return made


def set_standings(connection: Connection, ruling_keys: Mapping[int, int | None]) -> None:
    """By post key. None leaves the post without a ruling."""
    connection.execute(standings.delete().where(among(connection, standings.c.post_key, ruling_keys.keys())))
    rows = [{"post_key": post_key, "ruling_key": key} for post_key, key in ruling_keys.items() if key]
    insert_all(connection, standings, rows)


def hold_decisions(connection: Connection, keys: Collection[int]) -> dict[int, Row[Any]]:
    """Those that have not been undone. An undo waits for this transaction, and so finds what it rules."""
    if not keys:
        return {}
    query = select(decisions).where(among(connection, decisions.c.key, keys)).order_by(decisions.c.key)
    rows = connection.execute(query.with_for_update(read=True)).all()
    # A statement of its own, to see an undo that committed while the one above waited.
    undone = set(connection.scalars(select(_undos.c.undoes).where(_undos.c.undoes.in_(keys))))
    return {row.key: row for row in rows if row.key not in undone}


def _rulings() -> Select[Any]:
    own = rulings.c["decision_key", "version", "verdict_key", "action", "automatic", "at", "replaces"]
    return (
        select(rulings.c.post_key, rulings.c.event_key, *own, rulings.c.previous_action)
        .add_columns(decisions.c.kind, decisions.c.actor, _undos.c.undoes.is_not(None))
        .join_from(rulings, decisions, decisions.c.key == rulings.c.decision_key)
        .outerjoin(_undos, _undos.c.undoes == rulings.c.decision_key)
    )


def _row(target: Target, decision: Row[Any], before: Standing | None, now: datetime) -> Values:
    return {
        "decision_key": target.decision_key,
        "post_key": target.post_key,
        "version": target.version,
        "verdict_key": target.verdict_key,
        "action": target.action or decision.action,
        "previous_action": before.action if before else "allow",
        "automatic": target.automatic,
        "at": now,
        "replaces": before.ruling_key if before else None,
    }


def _by_event_type_and_actor(
    rows: Sequence[Values], in_force: Mapping[int, Row[Any]]
) -> dict[tuple[str, str], list[Values]]:
    groups = defaultdict(list)
    for row in rows:
        decision = in_force[row["decision_key"]]
        event_type = "appeal" if decision.kind == "appeal" else "decision"
        groups[event_type, SYSTEM if row["automatic"] else decision.actor].append(row)
    return groups


def _detail(row: Values, kind: str) -> Values:
    detail = {name: row[name] for name in ("version", "action", "previous_action", "automatic")}
    detail |= {"decision_id": row["decision_key"], "kind": kind}
    if kind == "appeal":
        detail["outcome"] = appeal_states.outcome(row["previous_action"], row["action"])
    return detail


def _number(rows: Sequence[Values], events: Sequence[Event]) -> None:
    for row, event in zip(rows, events, strict=True):
        row["event_key"] = event.key
