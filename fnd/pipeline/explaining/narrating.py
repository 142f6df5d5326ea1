"""Working off a batch of narratives."""

from collections.abc import Sequence

import structlog
from msgspec.structs import replace

from fnd.explain.narrator import Narrator
from fnd.store.database import Database
from fnd.store.work import follow_ups
from fnd.store.work.follow_ups import FollowUp, Job
from fnd.store.work.narratives import commit_narratives, verdicts_to_narrate

log = structlog.get_logger(__name__)


def narrate(database: Database, narrator: Narrator, job: Job, batch: Sequence[FollowUp]) -> bool:
    """Says whether the LLM answered throughout."""
    verdicts, moot = verdicts_to_narrate(database, batch)
    narrations = dict(zip(verdicts, narrator.narrate(list(verdicts.values())), strict=True))
    kept = {
        owed: replace(verdicts[owed], narrative=narration.text)
        for owed, narration in narrations.items()
        if narration.text
    }
    commit_narratives(database, job, narrator.model, kept)
    dropped = {owed.event_key: f"dropped_{each.dropped}" for owed, each in narrations.items() if each.dropped}
    follow_ups.discard(database, job, moot | dropped)
    follow_ups.put_off(database, job, alone=False)
    if unanswered := sum(narration.unavailable for narration in narrations.values()):
        log.warning("narratives_put_off", batch=job.token, count=unanswered, reason=narrator.last_fault)
    return not unanswered
