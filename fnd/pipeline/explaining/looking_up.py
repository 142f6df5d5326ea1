"""Working off a batch of look-ups."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

import structlog

from fnd.evidence.live.fetch import SearchError
from fnd.evidence.live.query import search_query
from fnd.evidence.live.reply import Reply
from fnd.evidence.live.services import Service, load_services
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.work import follow_ups
from fnd.store.work.follow_ups import FollowUp, Job
from fnd.store.work.lookup_limits import cache_reply, cached_reply, take_turn
from fnd.store.work.lookups import commit_lookup, post_to_look_up

# A post gets one recheck, so a service that failed is retried before another's results are used without it.
_RETRIES_FOR_A_WHOLE_REPLY = 3

log = structlog.get_logger(__name__)


class LookingUp:
    """`single_pass` is for a process that will not be there for a retry."""

    def __init__(self, database: Database, settings: Settings, single_pass: bool) -> None:
        self._database = database
        self._settings = settings
        self._single_pass = single_pass
        self._services = load_services(settings)
        self._down: set[str] = set()

    def work(self, job: Job, batch: Sequence[FollowUp]) -> bool:
        """Says whether any service is still thought to answer."""
        if not self._single_pass:
            self._down.clear()
        for owed in batch:
            if reason := self._look_up(job, owed):
                follow_ups.discard(self._database, job, {owed.event_key: reason})
        # A service may refuse one query for ever, which must not fail its neighbours again.
        follow_ups.put_off(self._database, job, alone=True)
        return len(self._down) < len(self._services)

    def _look_up(self, job: Job, owed: FollowUp) -> str | None:
        """Returns the reason, if there is one, never to make this look-up."""
        if datetime.now(UTC) - owed.queued_at > follow_ups.PATIENCE:
            return "given_up"
        if (post := post_to_look_up(self._database, owed)) is None:
            return "deleted"
        if (query := search_query(post)) is None:
            return "too_few_words"
        answers = {service.name: self._ask(service, query) for service in self._services}
        unanswered = [name for name, answer in answers.items() if answer is None]
        reply = Reply(
            [claim for answer in answers.values() if answer for claim in answer.claims],
            [article for answer in answers.values() if answer for article in answer.articles],
        )
        last_chance = self._single_pass or owed.attempts >= _RETRIES_FOR_A_WHOLE_REPLY
        if not unanswered or (last_chance and not reply.empty):
            commit_lookup(self._database, job, owed, query, reply, unanswered)
        return None

    def _ask(self, service: Service, query: str) -> Reply | None:
        digest = self._database.hash_id(f"{service.identity}\n{query.casefold()}")
        if (cached := cached_reply(self._database, digest)) or service.name in self._down:
            return cached
        time.sleep(take_turn(self._database, service.name, 60 / self._settings.lookups_per_minute))
        try:
            reply = service.search(query)
        except SearchError as error:
            log.warning("lookup_failed", service=service.name, reason=str(error))
            self._down.add(service.name)  # or each post would wait out the deadline
            return None
        cache_reply(self._database, digest, reply, self._settings.lookup_cache_seconds)
        return reply
