"""The verdict message."""

from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct

from fnd.evidence.claim import Stance

Label = Literal["FALSE", "LIKELY_FALSE", "UNCERTAIN", "TRUE", "NOT_ASSESSED"]
Confidence = Literal["LOW", "MEDIUM", "HIGH"]
Action = Literal["allow", "review", "label", "demote", "remove"]

FLAGGED: frozenset[Label] = frozenset({"FALSE", "LIKELY_FALSE"})


class Evidence(Struct, frozen=True):
    """`quote` is the post's `field` from `start` to `end`, in code points. `links.0` is its first link."""

    field: str
    start: int
    end: int
    quote: str
    note: str


class Signal(Struct, frozen=True):
    score: float
    contribution: float
    evidence: list[Evidence] = []


class Match(Struct, frozen=True):
    claim_id: str
    similarity: float
    stance: Stance
    rating: str
    url: str | None
    claim: str = ""
    publisher: str | None = None
    reviewed_at: datetime | None = None


class Verdict(Struct, kw_only=True):
    """`logit(risk)` is `base`, plus the signals' contributions, plus `override`."""

    id: str
    version: int
    verdict: Label
    risk: float | None
    confidence: Confidence
    action: Action
    base: float
    override: float
    signals: dict[str, Signal]
    features: dict[str, float]
    flags: list[str]
    matches: list[Match]
    explanation: str
    model: str
    language: str | None = None
    narrative: str | msgspec.UnsetType | None = msgspec.UNSET

    @property
    def flagged(self) -> bool:
        return self.verdict in FLAGGED

    def to_dict(self) -> dict[str, Any]:
        message: dict[str, Any] = msgspec.to_builtins(self)
        return message
