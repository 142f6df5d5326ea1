"""A moderator's finding, which joins the fact-checked claims and falls with its decision."""

import secrets
from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import Connection, select

from fnd.errors import InputError
from fnd.evidence.claim import Claim
from fnd.evidence.ratings import fold_rating
from fnd.review import writing
from fnd.store.evidence_changes import import_claims, lock_evidence, retract_claim
from fnd.store.tables import posts
from fnd.store.tables.cases import case_posts, cases
from fnd.store.tables.decisions import decision_reasons, decisions, rulings, standings

PUBLISHER = "the platform's moderators"


class Finding(Struct, frozen=True):
    claim: str
    rating: str


def add_finding(connection: Connection, finding: Finding) -> str:
    """Returns the claim's id."""
    text, rated_as = writing.required(finding.claim, "claim"), writing.required(finding.rating, "rating")
    if (rating := fold_rating(rated_as)) == "unknown":
        raise InputError("a finding's rating must be false, misleading, true or satire")
    claim_id, now = f"finding-{secrets.token_hex(8)}", datetime.now(UTC)
    claim = Claim(claim_id, text, rating=rating, rated_as=rated_as, publisher=PUBLISHER, reviewed_at=now)
    import_claims(connection, [claim])
    return claim_id


def retract_finding(connection: Connection, decision_key: int) -> None:
    if claim_id := _claim_of(connection, decision_key):
        retract_claim(connection, claim_id)


def retract_overturned(connection: Connection, case_key: int) -> None:
    """For a case whose posts are being allowed: retracts the findings of the decisions that it overturns.

    An appeal is about one post, which may only have debunked the claim. So a finding outlasts it while
    another of its posts is restricted, and the second look at those settles it.
    """
    origin = connection.scalar(select(cases.c.origin).where(cases.c.key == case_key))
    for decision_key in _doubted(connection, case_key):
        if claim_id := _claim_of(connection, decision_key):
            lock_evidence(connection)  # or appeals of its last two posts would each count on the other
            if origin == "second_look" or not _restricts_others(connection, decision_key, case_key):
                retract_claim(connection, claim_id)


def _claim_of(connection: Connection, decision_key: int) -> str | None:
    query = select(decision_reasons.c.claim_id).where(decision_reasons.c.decision_key == decision_key)
    claim_id: str | None = connection.scalar(query)
    return claim_id


def _doubted(connection: Connection, case_key: int | None) -> Iterator[int]:
    """The decision that a case looks at again, and those that this decision had itself looked at again."""
    query = select(decisions.c.key, decisions.c.case_key).where(cases.c.origin.in_(("appeal", "second_look")))
    query = query.join_from(cases, decisions, decisions.c.key == cases.c.precedent)
    while row := connection.execute(query.where(cases.c.key == case_key)).first():
        decision_key, case_key = row
        yield decision_key


def _restricts_others(connection: Connection, decision_key: int, case_key: int) -> bool:
    """Whether a post that it ruled on, outside this case, is restricted still. An erased one has no say."""
    present = rulings.alias()
    query = (
        select(rulings.c.post_key)
        .join(standings, standings.c.post_key == rulings.c.post_key)
        .join(present, present.c.event_key == standings.c.ruling_key)
        .join(posts, posts.c.key == rulings.c.post_key)
        .where(
            rulings.c.decision_key == decision_key, present.c.action != "allow", posts.c.erased_at.is_(None)
        )
        .where(
            rulings.c.post_key.not_in(select(case_posts.c.post_key).where(case_posts.c.case_key == case_key))
        )
    )
    return connection.scalar(query.limit(1)) is not None
