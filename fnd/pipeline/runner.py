"""Taking leased batches through the stages. Celery's tasks and the embedded mode both call this."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import UTC, datetime

import structlog
from msgspec import Struct
from msgspec.structs import replace

from fnd.errors import SetupError, UnavailableError
from fnd.monitoring.measuring import count, measured
from fnd.monitoring.metrics import STAGE_POSTS
from fnd.pipeline.batch import Batch
from fnd.pipeline.explaining.follow_up_rules import FollowUpRules
from fnd.pipeline.reviewing import Reviewing
from fnd.pipeline.shelf import Shelf
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post, Share
from fnd.settings import Settings
from fnd.store.database import Database, is_database_fault
from fnd.store.verdicts import Provenance, commit_verdicts
from fnd.store.work import leases
from fnd.store.work.inbox import Entry, leased_entries
from fnd.store.work.leases import Lease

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

# For a slow bundle's parts. The batches that wait behind this one are on leases too.
_SHARE_OF_A_LEASE = 0.2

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

    `features` uses the active bundle. The later stages use that same one, whichever runner they are on.
    Stages given in place of a shelf are those to use while no bundle is active.
    `probing` is entered, with the stage's name, for as long as a stage has the test post.
    """

    def __init__(
        self,
        database: Database,
        bundles: Shelf | Stages,
        settings: Settings,
        probing: Callable[[str], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self.database = database
        self.shelf = bundles if isinstance(bundles, Shelf) else Shelf(settings, database, own=bundles)
        self.lease_seconds = settings.lease_seconds
        self._settings, self._probing = settings, probing
        self._reviewing: dict[Stages, Reviewing] = {}
        self.shelf.on_unload = lambda stages: self._reviewing.pop(stages, None)

    def features(self, token: str) -> Parcel | None:
        stages = self._stages_for(token, "features", None)
        return self._under_lease(token, "features", lambda lease: self._features(lease, stages))

    def embed(self, parcel: Parcel) -> Parcel | None:
        stages = self._stages_for(parcel.token, "embed", parcel.bundle_id)
        return self._under_lease(parcel.token, "embed", lambda lease: self._embed(lease, parcel, stages))

    def classify(self, parcel: Parcel) -> None:
        stages = self._stages_for(parcel.token, "classify", parcel.bundle_id)
        self._under_lease(parcel.token, "classify", lambda lease: self._classify(lease, parcel, stages))

    def _stages_for(self, token: str, stage: str, bundle_id: str | None) -> Stages:
        """Before the stage begins: a lease that lapses, or a worker that dies, then blames no post."""
        try:
            if bundle_id:
                return self.shelf.by_id(bundle_id)
            stages = self.shelf.current()
            self.shelf.share(stages)
            return stages
        except BaseException:
            with suppress(UnavailableError):
                leases.release_unstarted(self.database, token, stage)
            raise

    def _features(self, lease: Lease, stages: Stages) -> Parcel | None:
        entries = [_probe(lease)] if lease.probe else leased_entries(self.database, lease)
        if not entries:
            leases.drop(self.database, lease.token)
            return None
        batch = Batch([entry.post for entry in entries], [entry.received_at for entry in entries])
        lookup_keys = {entry.key: entry.found.key for entry in entries if entry.found}
        if lookup_keys:
            batch = replace(batch, replies=[entry.found.reply if entry.found else None for entry in entries])
        keys, payload = [entry.key for entry in entries], stages.features(batch).to_bytes()
        count(STAGE_POSTS, "features", by=len(keys))
        return self._pass_on(Parcel(lease.token, stages.bundle.id, keys, lookup_keys, payload), "embed")

    def _embed(self, lease: Lease, parcel: Parcel, stages: Stages) -> Parcel | None:
        batch = stages.embed(Batch.from_bytes(parcel.batch), self.lease_seconds * _SHARE_OF_A_LEASE)
        done, left = parcel.inbox_keys[: len(batch.posts)], parcel.inbox_keys[len(batch.posts) :]
        if left:
            leases.shed(self.database, lease, left)
        count(STAGE_POSTS, "embed", by=len(done))
        return self._pass_on(replace(parcel, inbox_keys=done, batch=batch.to_bytes()), "classify")

    def _classify(self, lease: Lease, parcel: Parcel, stages: Stages) -> None:
        batch = Batch.from_bytes(parcel.batch)
        verdicts = dict(zip(parcel.inbox_keys, stages.classify(batch), strict=True))
        count(STAGE_POSTS, "classify", by=len(verdicts))
        if lease.probe:
            leases.strike(self.database, lease.token)
            return
        provenance = Provenance(parcel.bundle_id, batch.backend, batch.evidence_revision, parcel.lookup_keys)
        rules = FollowUpRules(self._settings, stages.bundle.manifest.threshold)
        owed = rules.owed if rules.kinds else None
        if stages not in self._reviewing:
            self._reviewing[stages] = Reviewing(self.database, stages, self._settings)
        hooks = self._reviewing[stages].hooks(batch, verdicts)
        kept = commit_verdicts(self.database, lease.token, verdicts, provenance, owed, hooks)
        log.debug("batch_committed", batch=lease.token, verdicts=len(kept))

    def _pass_on(self, parcel: Parcel, stage: str) -> Parcel | None:
        return parcel if leases.pass_on(self.database, parcel.token, stage, self.lease_seconds) else None

    def _under_lease[Result](
        self, token: str, stage: str, work: Callable[[Lease], Result | None]
    ) -> Result | None:
        lease = leases.begin(self.database, token, stage, self.lease_seconds)
        if lease is None:
            log.info("stale_task_dropped", batch=token, stage=stage)
            return None
        try:
            with measured(stage, token), self._probing(stage) if lease.probe else nullcontext():
                return work(lease)
        except UnavailableError:
            # A full disk or a time-out is not the posts' doing, but a lease left to lapse would blame them.
            with suppress(UnavailableError):
                leases.release(self.database, token)
            raise
        except SetupError, KeyboardInterrupt:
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
