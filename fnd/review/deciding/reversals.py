"""Applying an undo."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from fnd.review.deciding import appeal_states
from fnd.review.deciding.chunks import Work, fill_case, leave_case, open_cases_of, ruled_posts
from fnd.review.deciding.rulings import Standing, Target, read_rulings, rule, set_standings, standings_of
from fnd.review.post_locks import lock_unerased
from fnd.settings import Settings
from fnd.store.case_totals import lock_grouping
from fnd.store.database import Database
from fnd.store.tables.decisions import appeals, decisions


def reverse(connection: Connection, database: Database, settings: Settings, work: Work) -> Work | None:
    undo = work.decision
    undone = connection.execute(select(decisions).where(decisions.c.key == undo.undoes)).one()
    post_keys = ruled_posts(connection, undone.key, work.done_up_to)
    standing = standings_of(connection, lock_unerased(connection, post_keys))
    falling = {key: each for key, each in standing.items() if each.decision_key == undone.key}
    # An undo of the policy's decision stands itself, as a person's allow. Others leave things as they were.
    earlier = {} if undone.kind == "policy" else _earlier_rulings(connection, falling.values())
    rule(connection, settings, [_target(undo.key, each, earlier.get(key)) for key, each in falling.items()])
    if undone.kind != "policy":
        set_standings(
            connection, {key: earlier[key].ruling_key if key in earlier else None for key in falling}
        )
    if undone.kind == "appeal":
        _reopen_appeal(connection, undone.case_key, {each.ruling_key for each in earlier.values()})
    if undone.kind == "review":
        work = _refill(connection, database, work, post_keys, falling)
    return work.after(post_keys)


def _target(undo_key: int, falling: Standing, earlier: Standing | None) -> Target:
    action = earlier.action if earlier else "allow"
    return Target(undo_key, falling.post_key, falling.version, falling.verdict_key, action=action)


def _earlier_rulings(connection: Connection, falling: Collection[Standing]) -> dict[int, Standing]:
    """By post key, the last ruling before each whose own decision has not been undone."""
    found: dict[int, Standing] = {}
    while keys := [each.replaces for each in falling if each.replaces]:
        earlier = read_rulings(connection, keys)
        found |= {each.post_key: each for each in earlier if not each.undone}
        falling = [each for each in earlier if each.undone]
    return found


def _reopen_appeal(connection: Connection, case_key: int, restored: Collection[int]) -> None:
    lock_grouping(connection)
    appeal = connection.execute(select(appeals).where(appeals.c.case_key == case_key)).one()
    if appeal.ruling_key in restored:
        connection.execute(
            appeals.update().where(appeals.c.key == appeal.key).values(state="open", closed_at=None)
        )
        appeal_states.set_case_state(connection, case_key, "open")
    else:
        appeal_states.close(connection, appeal.key, "moot")
        appeal_states.set_case_state(connection, case_key, "closed")


def _refill(
    connection: Connection,
    database: Database,
    work: Work,
    post_keys: Collection[int],
    fallen: Mapping[int, Standing],
) -> Work:
    """The reopened case gains the copies that had inherited, and loses the posts ruled on since."""
    case_key, waiting = work.fills_case or 0, open_cases_of(connection, fallen)
    copies = [each for key, each in fallen.items() if key not in waiting]
    work = fill_case(connection, database, work, copies, "flagged")
    leave_case(connection, case_key, set(post_keys) - fallen.keys())
    return work
