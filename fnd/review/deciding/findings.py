"""A moderator's finding, which joins the fact-checked claims."""

import secrets
from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import Connection

from fnd.errors import InputError
from fnd.evidence.claim import Claim
from fnd.evidence.ratings import fold_rating
from fnd.review import writing
from fnd.store.evidence_changes import import_claims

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
