"""The bundles that a long-lived process has loaded, following `fnd models activate` and `rollback`."""

import gc
import math
import time
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from threading import Event, RLock, Thread

import structlog

from fnd.errors import FndError, UnavailableError
from fnd.pipeline.stages import STAGES, Stages
from fnd.settings import Settings
from fnd.store.activations import active_id
from fnd.store.bundles import store_bundle, stored_bundle
from fnd.store.database import Database
from fnd.store.evidence import StoredEvidence

_MOST_LOADED = 3
_IDLE_SECONDS = 60.0  # by then the batches that began before a change are through
_RETRY_SECONDS = 10.0
_POLL_SECONDS = 0.5

log = structlog.get_logger(__name__)


class BundleUnavailableError(UnavailableError):
    """This process lacks a bundle for now. Another may have it, and a rollback ends the need."""


class _Load:
    """In a thread, so that a download that hangs holds up neither a lease nor a rollback."""

    def __init__(self, name: str, make: Callable[[], Stages]) -> None:
        self.name, self.done = name, Event()
        self.stages: Stages | None = None
        self.fault = ""
        self.used, self.retry_at = time.monotonic(), math.inf
        Thread(target=copy_context().run, args=(self._run, make), name="load", daemon=True).start()

    def _run(self, make: Callable[[], Stages]) -> None:
        try:
            self.stages = make()
            log.info("bundle_loaded", bundle=self.stages.bundle.id, stored_as=self.name)
        except Exception as error:  # whatever it is, no post is to blame
            self.fault = str(error) if isinstance(error, FndError) else repr(error)
            self.retry_at = time.monotonic() + (0 if isinstance(error, UnavailableError) else _RETRY_SECONDS)
            log.error("bundle_not_loaded", bundle=self.name, reason=self.fault)
        self.used = time.monotonic()
        self.done.set()

    def result(self) -> Stages:
        if self.stages:
            return self.stages
        if self.fault:
            mend = "mend that, or run `fnd models rollback`"
            raise BundleUnavailableError(f"bundle {self.name} does not load here: {self.fault}; {mend}")
        raise BundleUnavailableError(f"bundle {self.name} is still loading")


class Shelf:
    """Hands out stages that are warm for `serves`. A stored bundle is waited for `patience` seconds.

    The process's own bundle, which is `own` or else that of the settings, decides while none is active.
    """

    def __init__(
        self,
        settings: Settings,
        database: Database,
        serves: Sequence[str] = STAGES,
        patience: float = math.inf,
        own: Stages | None = None,
    ) -> None:
        self.on_unload: Callable[[Stages], object] = lambda stages: None
        self._settings, self._database, self._serves, self._patience = settings, database, serves, patience
        self._own, self._own_is_warm, self._own_used = own, False, time.monotonic()
        self._loads: dict[tuple[str, bool], _Load] = {}  # by id, and whether FND_FEATURES is added
        self._stored: set[str] = set()
        self._lock = RLock()

    def start(self) -> str | None:
        """Loads the present bundle and returns its id. A stored one that fails does not stop the process."""
        try:
            return self._current(math.inf).bundle.id
        except BundleUnavailableError:
            return None

    def current(self) -> Stages:
        """For a new batch."""
        return self._current(self._patience)

    def by_id(self, bundle_id: str) -> Stages:
        """For a batch that another process may have begun."""
        if self._own and self._own.bundle.id == bundle_id:
            return self._own_stages()
        load = self._load(bundle_id, with_features=False)
        load.done.wait(None if self._patience == math.inf else self._patience)
        return load.result()

    def share(self, stages: Stages) -> None:
        """Makes sure that other processes, and replays, can fetch this bundle."""
        if stages.bundle.id not in self._stored:
            store_bundle(self._database, stages.bundle)
            self._stored.add(stages.bundle.id)

    def _current(self, patience: float) -> Stages:
        deadline = time.monotonic() + patience
        while wanted := active_id(self._database):
            load = self._load(wanted, with_features=self._settings.features is not None)
            if load.done.wait(min(_POLL_SECONDS, patience)) or time.monotonic() >= deadline:
                return load.result()
        return self._own_stages()

    def _own_stages(self) -> Stages:
        with self._lock:
            self._own = own = self._own or Stages(self._settings, StoredEvidence(self._database))
            if not self._own_is_warm:
                own.warm(self._serves)
            self._own_is_warm, self._own_used = True, time.monotonic()
            self._unload_idle(keep=None)
        return own

    def _load(self, bundle_id: str, with_features: bool) -> _Load:
        with self._lock:
            same = (
                each for each in self._loads.values() if each.stages and each.stages.bundle.id == bundle_id
            )
            load = self._loads.get((bundle_id, with_features)) or (
                None if with_features else next(same, None)
            )
            if load is None or time.monotonic() >= load.retry_at:
                load = _Load(bundle_id, partial(self._fetch, bundle_id, with_features))
                self._loads[bundle_id, with_features] = load
            load.used = time.monotonic()
            self._unload_idle(keep=load)
        return load

    def _fetch(self, bundle_id: str, with_features: bool) -> Stages:
        bundle = stored_bundle(self._database, bundle_id)
        self._stored.add(bundle_id)
        if with_features:
            bundle = bundle.with_features(self._settings.features)
        if self._settings.model:
            log.warning("own_bundle_outranked", bundle=bundle_id, setting="FND_MODEL")
        stages = Stages(self._settings, StoredEvidence(self._database), bundle)
        stages.warm(self._serves)
        return stages

    def _unload_idle(self, keep: _Load | None) -> None:
        """`keep` is what is wanted now; None stands for the process's own."""
        idle_before, unloaded = time.monotonic() - _IDLE_SECONDS, False
        if keep and self._own and self._own_used < idle_before:
            self.on_unload(self._own)
            self._own, self._own_is_warm, unloaded = None, False, True
        others = [key for key, load in self._loads.items() if load is not keep and load.done.is_set()]
        for rank, key in enumerate(sorted(others, key=lambda key: -self._loads[key].used), 2):
            if rank > _MOST_LOADED or self._loads[key].used < idle_before:
                self._unload(key)
                unloaded = True
        if unloaded:
            _collect()

    def _unload(self, key: tuple[str, bool]) -> None:
        if stages := self._loads.pop(key).stages:
            self.on_unload(stages)
            log.info("bundle_unloaded", bundle=stages.bundle.id)


def _collect() -> None:
    """Stages hold cycles, and workers hide what they load at start-up from the collector."""
    frozen = gc.get_freeze_count()
    gc.unfreeze()
    gc.collect()
    if frozen:
        gc.freeze()
