"""Telling, without a model, which posts a change to the claims may concern."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fnd.evidence.claim import Claim
from fnd.evidence.matching.index import ClaimIndex
from fnd.evidence.matching.segments import segments
from fnd.features.measure import passages_of
from fnd.store.database import Database
from fnd.store.work.sweeps import Stored, Sweep, changed_claims

# Matching embeds a text whose promise for any claim reaches 1, and may then match it to a claim that it falls
# short of. So a few changed claims get a wider gate. For many, that would let a large share of posts through.
_FEW_CLAIMS = 100
_PROMISE_FOR_FEW = 0.7


class Gate:
    """`others` are the unchanged claims, by which words are judged rare or common."""

    def __init__(self, changed: Sequence[Claim], others: Sequence[Claim]) -> None:
        claims = [*changed, *others]
        self._ids = {claim.id for claim in changed}
        self._changed = len(changed)  # a claim that was altered is there twice, under one id
        self._index = ClaimIndex(claims, np.empty((len(claims), 0), np.float32))
        self._least = _PROMISE_FOR_FEW if others and len(changed) <= _FEW_CLAIMS else 1.0

    def passing(self, stored: Sequence[Stored]) -> list[Stored]:
        """Those whose words come near a changed claim, or whose verdict cites one."""
        parts = [
            (place, passage.text[start:end])
            for place, each in enumerate(stored)
            for passage in passages_of(each.post)
            for start, end in segments(passage.text)
        ]
        promise = self._index.promise([text for _, text in parts], first=self._changed)
        near = {parts[row][0] for row in np.flatnonzero(promise >= self._least)}
        return [
            each
            for place, each in enumerate(stored)
            if place in near or any(match.claim_id in self._ids for match in each.finding.matches)
        ]


@lru_cache(1)
def gate_for(database: Database, done: int, target: int) -> Gate:
    return Gate(*changed_claims(database, Sweep(done, target)))
