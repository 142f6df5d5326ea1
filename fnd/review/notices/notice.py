"""What the author of a restricted post is told. Nothing internal belongs here."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Row, select

from fnd.errors import NotFoundError
from fnd.evidence.claim import Claim
from fnd.review.audit.statements import was_detected
from fnd.review.deciding import appeals
from fnd.review.deciding.rulings import Standing, read_rulings, standings_of
from fnd.review.notices import links, wording
from fnd.review.post_locks import find_post
from fnd.scoring.policy import load_policy
from fnd.scoring.verdict import Match
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.evidence_tables import claims
from fnd.store.intake.known_posts import read_content
from fnd.store.tables import messages, posts, verdicts
from fnd.store.tables.cases import cases
from fnd.store.tables.decisions import decision_reasons, decisions, rulings

_AGAINST = ("false", "misleading")


class OwnPost(Struct):
    title: str = ""
    text: str = ""


class FactCheck(Struct):
    claim: str
    rating: str
    url: str | None
    publisher: str | None
    reviewed_at: datetime | None


class AppealStatus(Struct):
    """`state` is open, upheld, overturned or moot, and `outcome` says so in a sentence."""

    state: str
    outcome: str
    opened_at: datetime
    closed_at: datetime | None


class Notice(Struct, kw_only=True):
    """`action` is the restriction that was imposed, and `current_action` what holds now.

    `post` is None once its text is no longer kept.
    """

    post: OwnPost | None
    headline: str
    action: str
    current_action: str
    what_was_done: str
    decided_at: datetime
    territorial_scope: list[str]
    ground: str
    ground_explanation: str
    ground_url: str | None
    fact_checks: list[FactCheck]
    automated_detection: bool
    automated_decision: bool
    automation: str
    can_appeal: bool
    appeal_deadline: datetime
    appeal: AppealStatus | None
    redress: list[str]


class _Matched(Struct):
    matches: list[Match]


def token_for(database: Database, post_id: str) -> str:
    post_key = find_post(database, post_id)
    with database.snapshot() as connection:
        return links.sign(links.read_secret(connection), post_key)


def notice_for(database: Database, settings: Settings, token: str) -> Notice:
    """A bad token, an erased post and one that was never restricted all get the same NotFoundError."""
    terms = load_policy(settings.policy).statements
    with database.snapshot() as connection:
        post_key = links.post_key_of(connection, token)
        standing = standings_of(connection, [post_key]).get(post_key)
        imposed = _restriction(connection, post_key, standing)
        current = standing.action if standing else "allow"
        detected = was_detected(_how_found(connection, imposed))
        return Notice(
            post=_own_post(connection, imposed),
            headline=wording.HEADLINES[current],
            action=imposed.action,
            current_action=current,
            what_was_done=wording.what_was_done(imposed.action, current),
            decided_at=imposed.at,
            territorial_scope=list(terms.territorial_scope),
            ground=terms.ground,
            ground_explanation=terms.ground_explanation,
            ground_url=terms.reference_url,
            fact_checks=_matched_checks(connection, imposed) + _finding(connection, imposed),
            automated_detection=detected,
            automated_decision=imposed.automatic,
            automation=wording.automation(detected, imposed.automatic, imposed.kind),
            can_appeal=appeals.obstacle(connection, settings, standing) is None,
            appeal_deadline=appeals.deadline(settings, imposed),
            appeal=_appeal_status(connection, imposed),
            redress=list(wording.REDRESS),
        )


def _restriction(connection: Connection, post_key: int, standing: Standing | None) -> Standing:
    """The restriction that stands or was appealed; failing that, the last one that the post had."""
    if connection.scalar(select(posts.c.erased_at).where(posts.c.key == post_key)):
        raise NotFoundError(links.NO_NOTICE)
    if standing and standing.ends_appeal and standing.replaces:
        return read_rulings(connection, [standing.replaces])[0]
    if standing and standing.action != "allow":
        return standing
    keys = connection.scalars(select(rulings.c.event_key).where(rulings.c.post_key == post_key)).all()
    past = [each for each in read_rulings(connection, keys) if each.kind != "undo" and not each.ends_appeal]
    if not (restrictions := [each for each in past if each.action != "allow"]):
        raise NotFoundError(links.NO_NOTICE)
    return max(restrictions, key=lambda each: each.ruling_key)


def _how_found(connection: Connection, ruling: Standing) -> Row[*tuple[Any, ...]]:
    query = (
        select(rulings.c.automatic, cases.c.origin, verdicts.c.verdict)
        .join_from(rulings, decisions, decisions.c.key == rulings.c.decision_key)
        .outerjoin(cases, cases.c.key == decisions.c.case_key)
        .outerjoin(verdicts, verdicts.c.event_key == rulings.c.verdict_key)
    )
    return connection.execute(query.where(rulings.c.event_key == ruling.ruling_key)).one()


def _own_post(connection: Connection, ruling: Standing) -> OwnPost | None:
    content = read_content(connection, ruling.post_key, ruling.version)
    return msgspec.json.decode(content[1], type=OwnPost) if content else None


def _matched_checks(connection: Connection, ruling: Standing) -> list[FactCheck]:
    body = connection.scalar(select(messages.c.body).where(messages.c.event_key == (ruling.verdict_key or 0)))
    return [
        FactCheck(match.claim, match.rating, match.url, match.publisher, match.reviewed_at)
        for match in (msgspec.json.decode(body, type=_Matched).matches if body else [])
        if match.stance == "asserts" and match.rating in _AGAINST
    ]


def _finding(connection: Connection, ruling: Standing) -> list[FactCheck]:
    query = select(claims.c.body).join_from(
        decision_reasons, claims, claims.c.id == decision_reasons.c.claim_id
    )
    query = query.where(decision_reasons.c.decision_key == ruling.decision_key, claims.c.ended.is_(None))
    found = [msgspec.json.decode(body, type=Claim) for body in connection.scalars(query)]
    return [
        FactCheck(claim.text, claim.rating, claim.url, claim.publisher, claim.reviewed_at)
        for claim in found
        if claim.rating in _AGAINST
    ]


def _appeal_status(connection: Connection, ruling: Standing) -> AppealStatus | None:
    if (appeal := appeals.appeal_against(connection, ruling.ruling_key)) is None:
        return None
    return AppealStatus(appeal.state, wording.APPEAL_STATES[appeal.state], appeal.opened_at, appeal.closed_at)
