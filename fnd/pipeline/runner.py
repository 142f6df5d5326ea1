"""Taking leased batches through the stages. Celery's tasks and the embedded mode both call this."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import TypeVar

import structlog
from msgspec import Struct
from msgspec.structs import replace

from fnd.errors import SetupError, UnavailableError
from fnd.measuring import count, measured
from fnd.metrics import STAGE_POSTS
from fnd.pipeline.batch import Batch
from fnd.pipeline.follow_up_rules import FollowUpRules
from fnd.pipeline.reviewing import Reviewing
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post, Share
from fnd.settings import Settings
from fnd.store import leases
from fnd.store.bundles import fetch_bundle, store_bundle
from fnd.store.database import Database, is_database_fault
from fnd.store.evidence import StoredEvidence
from fnd.store.inbox import Entry, leased_entries
from fnd.store.leases import Lease
from fnd.store.verdicts import Provenance, commit_verdicts

# A fault in code that the probe does not reach is blamed on the posts that do reach it.
PROBE = Post(
    id="probe",
    version=1,
    text="The town library opens at nine on weekdays and stays shut on Sundays.",
    url="https://example.org/library",
    links=("https://example.com/hours",),
    published_at=datetime(2024, 1, 1, tzinfo=UTC),
    shares=(Share("a", None, 60.0, 400.0, 50), Share("b", "a", 120.0, 900.0, 20)),
)

# Each holds its encoders in memory. Two cover a change of bundle that is made one worker at a time.
_OTHER_BUNDLES = 2

Result = TypeVar("Result")
log = structlog.get_logger(__name__)


class Parcel(Struct, frozen=True):
    """What one stage hands to the next."""

    token: str
    bundle_id: str
    inbox_keys: list[int]
    lookup_keys: dict[int, int]  # by inbox key
    batch: bytes

    def __repr__(self) -> str:
        # Celery takes the repr of every result: the whole batch would be slow, and would show post text.
        return f"Parcel({self.token})"


def _probe(lease: Lease) -> Entry:
    """A new text each time: one that a stage remembers would pass without testing it."""
    return Entry(0, replace(PROBE, text=f"{PROBE.text} {lease.token}"), datetime.now(UTC))


class Runner:
    """Each stage returns the next one's argument, or None when the batch goes no further.

    A failure that a post may have caused hands the batch back to be shrunk. SetupError and
    UnavailableError hand it back whole, and are raised.

    `features` uses this runner's bundle. The later stages use that same one, whichever runner they are on.
    """

    def __init__(self, database: Database, stages: Stages, settings: Settings) -> None:
        self.database = database
        self.stages = stages
        self.lease_seconds = settings.lease_seconds
        self._settings = settings
        self._bundle_stored = False
        self._other_stages = lru_cache(_OTHER_BUNDLES)(self._fetch_stages)
        self._reviewing = lru_cache(1 + _OTHER_BUNDLES)(lambda each: Reviewing(database, each, settings))

    def features(self, token: str) -> Parcel | None:
        return self._under_lease(token, "features", self._features)

    def embed(self, parcel: Parcel) -> Parcel | None:
        return self._under_lease(parcel.token, "embed", lambda _: self._embed(parcel))

    def classify(self, parcel: Parcel) -> None:
        self._under_lease(parcel.token, "classify", lambda lease: self._classify(lease, parcel))

    def _features(self, lease: Lease) -> Parcel | None:
        if not self._bundle_stored:
            store_bundle(self.database, self.stages.bundle)
            self._bundle_stored = True
        entries = [_probe(lease)] if lease.probe else leased_entries(self.database, lease)
        if not entries:
            leases.drop(self.database, lease.token)
            return None
        batch = Batch([entry.post for entry in entries], [entry.received_at for entry in entries])
        lookup_keys = {entry.key: entry.found.key for entry in entries if entry.found}
        if lookup_keys:
            batch = replace(batch, replies=[entry.found.reply if entry.found else None for entry in entries])
        keys, payload = [entry.key for entry in entries], self.stages.features(batch).to_bytes()
        count(STAGE_POSTS, "features", by=len(keys))
        return self._pass_on(Parcel(lease.token, self.stages.bundle.id, keys, lookup_keys, payload), "embed")

    def _embed(self, parcel: Parcel) -> Parcel | None:
        batch = self._stages_for(parcel).embed(Batch.from_bytes(parcel.batch))
        count(STAGE_POSTS, "embed", by=len(parcel.inbox_keys))
        return self._pass_on(replace(parcel, batch=batch.to_bytes()), "classify")

    def _classify(self, lease: Lease, parcel: Parcel) -> None:
        stages, batch = self._stages_for(parcel), Batch.from_bytes(parcel.batch)
        verdicts = dict(zip(parcel.inbox_keys, stages.classify(batch), strict=True))
        count(STAGE_POSTS, "classify", by=len(verdicts))
        if lease.probe:
            leases.strike(self.database, lease.token)
            return
        provenance = Provenance(parcel.bundle_id, batch.backend, batch.evidence_revision, parcel.lookup_keys)
        rules = FollowUpRules(self._settings, stages.bundle.manifest.threshold)
        owed = rules.owed if rules.kinds else None
        hooks = self._reviewing(stages).hooks(batch, verdicts)
        kept = commit_verdicts(self.database, lease.token, verdicts, provenance, owed, hooks)
        log.debug("batch_committed", batch=lease.token, verdicts=len(kept))

    def _stages_for(self, parcel: Parcel) -> Stages:
        own = parcel.bundle_id == self.stages.bundle.id
        return self.stages if own else self._other_stages(parcel.bundle_id)

    def _fetch_stages(self, bundle_id: str) -> Stages:
        if (bundle := fetch_bundle(self.database, bundle_id)) is None:
            raise SetupError(f"bundle {bundle_id} is not in the database: restart the `features` workers")
        log.info("bundle_fetched", bundle=bundle_id)
        return Stages(self._settings, StoredEvidence(self.database), bundle)

    def _pass_on(self, parcel: Parcel, stage: str) -> Parcel | None:
        return parcel if leases.pass_on(self.database, parcel.token, stage, self.lease_seconds) else None

    def _under_lease(self, token: str, stage: str, work: Callable[[Lease], Result | None]) -> Result | None:
        lease = leases.begin(self.database, token, stage, self.lease_seconds)
        if lease is None:
            log.info("stale_task_dropped", batch=token, stage=stage)
            return None
        try:
            with measured(stage, token):
                return work(lease)
        except UnavailableError:
            # A full disk or a time-out is not the posts' doing, but a lease left to lapse would blame them.
            with suppress(UnavailableError):
                leases.release(self.database, token)
            raise
        except (SetupError, KeyboardInterrupt):
            leases.release(self.database, token)
            raise
        except Exception as error:
            self._fail(lease, stage, error)
            return None

    def _fail(self, lease: Lease, stage: str, error: Exception) -> None:
        if is_database_fault(error):
            # A probe writes no verdict, so it would pass and condemn every post in turn.
            leases.release(self.database, lease.token)
            reason = str(getattr(error, "orig", error)).partition("\n")[0]
            raise SetupError(f"the database at {self.database.name} refuses a batch: {reason}") from None
        cause = f"{stage}: {type(error).__name__}: {error}"
        leases.release(self.database, lease.token, cause)
        if lease.probe:
            raise SetupError(f"even a plain test post fails, so no post is to blame: {cause}") from error
        log.warning("batch_failed", batch=lease.token, stage=stage, exc_info=error)
