"""A moderator's finding may quote an erased post, and other posts' verdicts quote the finding."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import partial

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from fnd.evidence.claim import Claim
from fnd.posts.post import Post
from fnd.store.database import encode
from fnd.store.evidence_changes import retract_claim
from fnd.store.evidence_tables import claim_vectors, claims
from fnd.store.forgetting.side_rows import posts_by_decision, read_posts
from fnd.store.forgetting.striking import strike
from fnd.store.intake.history import digest_of
from fnd.store.statements import among
from fnd.store.tables import contents, messages, narratives
from fnd.store.tables.decisions import decision_reasons, rulings

_OTHERS_READ = 200


def strike_findings(connection: Connection, keys: Collection[int]) -> Counter[str]:
    """Retracts and strikes a finding that has words of these posts which its decision's others lack."""
    about, removed = posts_by_decision(connection, keys), Counter[str]()
    query = select(*decision_reasons.c["decision_key", "claim_id"]).where(
        among(connection, decision_reasons.c.decision_key, about), decision_reasons.c.claim_id.is_not(None)
    )
    for decision_key, claim_id in connection.execute(query).all():
        clean = partial(strike, posts=about[decision_key], common=_others(connection, decision_key, keys))
        if changed := _strike_claim(connection, claim_id, clean):
            retract_claim(connection, claim_id)
            removed.update(
                {claims.name: changed, messages.name: _strike_verdicts(connection, claim_id, clean)}
            )
    return removed


def _others(connection: Connection, decision_key: int, keys: Collection[int]) -> list[Post]:
    key = rulings.c.post_key
    stored = select(contents.c.version).where(contents.c.post_key == key).limit(1).scalar_subquery()
    query = select(key).where(rulings.c.decision_key == decision_key, key.not_in(keys), stored.is_not(None))
    found = read_posts(connection, connection.scalars(query.limit(_OTHERS_READ)).all())
    return [post for versions in found.values() for post in versions]


def _strike_claim(connection: Connection, claim_id: str, clean: Callable[[str], str]) -> int:
    changed = 0
    for key, body in connection.execute(
        select(*claims.c["key", "body"]).where(claims.c.id == claim_id)
    ).all():
        claim = msgspec.json.decode(body, type=Claim)
        if (text := clean(claim.text)) != claim.text:
            its = claim_vectors.c.digest == digest_of(claim.encoder_text().encode())
            connection.execute(claim_vectors.delete().where(its))
            connection.execute(
                claims.update().where(claims.c.key == key), {"body": encode(replace(claim, text=text))}
            )
            changed += 1
    return changed


def _strike_verdicts(connection: Connection, claim_id: str, clean: Callable[[str], str]) -> int:
    """Reads every message, which is slow, but only a finding that was struck leads here."""
    citing = messages.c.body.contains(f'"claim_id":{encode(claim_id)}', autoescape=True)
    keys = connection.scalars(select(messages.c.event_key).where(citing)).all()
    for key in keys:
        its = messages.c.event_key == key
        verdict = msgspec.json.decode(connection.scalar(select(messages.c.body).where(its)) or "{}")
        verdict |= {name: clean(verdict[name]) for name in ("explanation", "narrative") if verdict.get(name)}
        for match in verdict.get("matches", ()):
            if match["claim_id"] == claim_id:
                match["claim"] = clean(match["claim"])
        connection.execute(messages.update().where(its).values(body=encode(verdict)))
        connection.execute(narratives.delete().where(narratives.c.event_key == key))
    return len(keys)
