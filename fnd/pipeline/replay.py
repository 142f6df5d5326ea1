"""Recomputing stored verdicts from what was stored with them."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Row

from fnd.pipeline.batch import Batch
from fnd.pipeline.stages import Stages
from fnd.scoring.verdict import Verdict
from fnd.settings import Settings
from fnd.store.bundles import fetch_bundle
from fnd.store.database import Database
from fnd.store.evidence import StoredEvidence
from fnd.store.reading.past_verdicts import PastVerdict

_RISK_TOLERANCE = 0.01

Changes = dict[str, dict[Literal["stored", "replayed"], object]]


class Replay(Struct, frozen=True):
    """`notes` holds what differs without being a fault: the encoder's back end, and the policy's action."""

    event_id: str
    version: int
    cause: str
    result: Literal["agrees", "differs", "erased", "bundle missing"]
    verdict: str
    risk: float | None
    replayed_risk: float | None = None
    differences: Changes = {}
    notes: Changes = {}


def replay(database: Database, settings: Settings, verdicts: list[PastVerdict]) -> Iterator[Replay]:
    loaded: dict[str, Stages | None] = {}
    for row, post, reply in verdicts:
        stored = row.event_id, row.version, row.cause
        if post is None:
            yield Replay(*stored, "erased", row.verdict, row.risk)
            continue
        if row.bundle_id not in loaded:  # one at a time, since each holds encoders
            loaded = {row.bundle_id: _stages(database, settings, row.bundle_id)}
        if (stages := loaded[row.bundle_id]) is None:
            yield Replay(*stored, "bundle missing", row.verdict, row.risk)
            continue
        batch = Batch([post], [row.received_at], replies=[reply] if reply else [])
        batch = stages.embed(stages.features(batch, row.evidence_revision))
        yield _compare(row, stages.classify(batch)[0], batch.backend)


def _stages(database: Database, settings: Settings, bundle_id: str) -> Stages | None:
    bundle = fetch_bundle(database, bundle_id)
    return Stages(settings, StoredEvidence(database), bundle=bundle) if bundle else None


def _compare(row: Row[Any], again: Verdict, backend: str) -> Replay:
    differences = _changes(
        verdict=(row.verdict, again.verdict),
        confidence=(row.confidence, again.confidence),
        flags=(sorted(row.flags), sorted(again.flags)),
    )
    if row.risk is None or again.risk is None or abs(row.risk - again.risk) > _RISK_TOLERANCE:
        differences |= _changes(risk=(row.risk, again.risk))
    if differences:  # these show where the difference comes from
        before = {name: signal["contribution"] for name, signal in row.signals.items()}
        after = {name: signal.contribution for name, signal in again.signals.items()}
        differences |= _changes(contributions=(before, after))
    notes = _changes(backend=(row.backend, backend), action=(row.action, again.action))
    result: Literal["agrees", "differs"] = "differs" if differences else "agrees"
    return Replay(
        row.event_id, row.version, row.cause, result, row.verdict, row.risk, again.risk, differences, notes
    )


def _changes(**pairs: tuple[object, object]) -> Changes:
    return {name: {"stored": old, "replayed": new} for name, (old, new) in pairs.items() if old != new}
