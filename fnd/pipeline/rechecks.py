"""Rechecking the recent posts that match claims which have been added, changed or retracted.

Evidence revisions drive it, so whoever changes the claims need do nothing. Its progress is in the database.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from fnd.pipeline.recheck_gate import gate_for
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.work import inbox, sweeps
from fnd.store.work.sweeps import Judged, Sweep

VERDICTS_A_STEP = 1000
# A new post waits behind no more rechecks than these and one step's.
MOST_QUEUED = 500
_CHARACTERS_A_STEP = 1 << 20
# Verdicts' keys follow their times only as well as the workers' clocks agree.
_CLOCK_SLACK = timedelta(hours=1)


def recheck_step(database: Database, settings: Settings) -> bool:
    """False if there is nothing to do, or nothing until the workers have got further."""
    sweep, latest = sweeps.read(database)
    if sweep.done == sweep.target:
        if latest <= sweep.done:
            return False
        # These may have read the older revision. Any batch leased from now on reads the new one.
        awaited = " ".join(sweeps.batches_in_flight(database))
        sweeps.advance(database, sweep, sweep._replace(target=latest, awaited=awaited))
    elif sweep.awaited and sweeps.batches_in_flight(database).intersection(sweep.awaited.split()):
        return False
    elif sweep.queued < MOST_QUEUED:
        _walk(database, sweep, datetime.now(UTC) - timedelta(days=settings.recheck_days))
    elif inbox.is_done_up_to(database, sweep.inbox_key):
        sweeps.advance(database, sweep, sweep._replace(queued=0))
    else:
        return False
    return True


def find_rechecks(database: Database, settings: Settings) -> bool:
    """Takes every step that needs no model. Says whether work is left that does."""
    while recheck_step(database, settings):
        pass
    sweep, _ = sweeps.read(database)
    return sweep.done < sweep.target or not inbox.is_done_up_to(database, sweep.inbox_key)


def _walk(database: Database, sweep: Sweep, since: datetime) -> None:
    page = sweeps.page(database, sweep.below, VERDICTS_A_STEP)
    stale = [each for each in page if each.revision < sweep.target and each.received_at >= since]
    matching, stopped_at = _matching(database, sweep, stale) if stale else ([], None)
    if stopped_at or (len(page) == VERDICTS_A_STEP and page[-1].assessed_at >= since - _CLOCK_SLACK):
        ahead = sweep._replace(awaited="", below=stopped_at or page[-1].event_key)
    else:
        ahead = sweep._replace(done=sweep.target, awaited="", below=None)
        gate_for.cache_clear()
    sweeps.advance(database, sweep, ahead, matching)


def _matching(database: Database, sweep: Sweep, stale: Sequence[Judged]) -> tuple[list[int], int | None]:
    """Post keys; and the last verdict looked at, if long posts ended the step early."""
    gate = gate_for(database, sweep.done, sweep.target)
    matching, characters = [], 0
    for part in sweeps.still_standing(database, stale):
        matching += [each.judged.post_key for each in gate.passing(part)]
        characters += sum(len(each.post.title) + len(each.post.text) for each in part)
        if characters > _CHARACTERS_A_STEP:
            return matching, part[-1].judged.event_key
    return matching, None
