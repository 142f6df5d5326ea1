"""What the audit chain hashes. Any change here makes every existing chain fail to verify."""

import struct
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

from msgspec.msgpack import encode

EVENT_FIELDS = ("key", "event_id", "post_key", "sequence", "type", "actor", "at", "detail")
VERDICT_FIELDS = (
    *("signals", "risk", "base", "override", "flags", "post_key", "version", "cause", "verdict"),
    *("confidence", "action", "bundle_id", "backend", "evidence_revision", "reach", "shares_revision"),
    *("lookup_key", "received_at", "assessed_at"),
)
RULING_FIELDS = (
    *("decision_key", "post_key", "version", "verdict_key", "action", "previous_action", "automatic"),
    *("at", "replaces"),
)
DECISION_FIELDS = ("key", "kind", "case_key", "action", "actor", "at", "leased_at", "undoes")
RULING_DIGEST = "ruling_digest"  # its name in the detail of a ruling's event

ENTRY = struct.Struct(">q32s")  # an event's key and digest
FIRST_HASH = bytes(32)


def event_digest(event: Sequence[Any], verdict: Sequence[Any] | None) -> bytes:
    """Takes the values of EVENT_FIELDS and, if the event has a verdict, those of VERDICT_FIELDS."""
    return sha256(encode((event, verdict and _canonical(verdict)))).digest()


def ruling_digest(ruling: Mapping[str, Any], decision: object) -> str:
    """Goes in the detail of the ruling's event, so that the chain covers both rows."""
    values = [ruling[name] for name in RULING_FIELDS], [getattr(decision, name) for name in DECISION_FIELDS]
    return sha256(encode(values)).hexdigest()[:32]


def seal_hash(previous: bytes, entries: bytes) -> bytes:
    return sha256(previous + entries).digest()


def _canonical(verdict: Sequence[Any]) -> tuple[object, ...]:
    """Databases reorder JSON, and don't keep -0.0 apart from 0.0 or 1 from 1.0. Adding 0.0 evens them out."""
    signals, risk, base, override = verdict[:4]
    parts = [(name, each["score"] + 0.0, each["contribution"] + 0.0) for name, each in signals.items()]
    parts.sort()
    return parts, None if risk is None else risk + 0.0, base + 0.0, override + 0.0, verdict[4:]
