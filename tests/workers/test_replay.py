"""Replaying verdicts, on the real stages."""

from fnd.evidence.claim import Claim
from fnd.evidence.source_rating import SourceRating
from fnd.pipeline.embedded import work_off
from fnd.pipeline.replay import replay
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post, Share
from fnd.settings import Settings
from fnd.store.audit.verification import verify
from fnd.store.evidence import StoredEvidence
from fnd.store.evidence_changes import import_claims, import_ratings, retract_claim
from fnd.store.reading.past_verdicts import past_verdicts
from fnd.store.schema import open_database
from fnd.store.tables.audit import audit_unsealed
from fnd.store.tables.bundles import bundle_files
from tests.evidence.search_servers import CLAIMS, fact_check, search_server
from tests.store.steps import rows, send

CLAIM = "The Eiffel Tower was sold to a Canadian company and will be moved to Toronto in 2030."


def assess_by_changing_evidence(database):
    """An imported claim and rating, then neither, then a look-up's reply, then shares."""
    stages = Stages(Settings(), StoredEvidence(database))
    with database.transaction() as connection:
        import_claims(connection, [Claim("c", CLAIM, rating="false")])
        import_ratings(connection, [SourceRating("paper.example.org", 0.1)])
    send(database, Post("p", text=CLAIM, url="https://paper.example.org/tower"))
    work_off(database, stages, Settings())
    with database.transaction() as connection:
        retract_claim(connection, "c")
        import_ratings(connection, [SourceRating("paper.example.org", 0.9)])
    send(database, Post("p", text=CLAIM))
    with search_server() as search:
        search.replies[CLAIMS] = {"claims": [fact_check(CLAIM)]}
        work_off(database, stages, Settings(**search.settings | {"lookup_risk_band": 1}))
    send(database, Post("p", shares=(Share("a"),)))
    work_off(database, stages, Settings())


def test_verdicts_replay_after_the_evidence_has_changed(tmp_path):
    policy = tmp_path / "policy.toml"
    policy.write_text('actions = {FALSE = "remove"}')
    with open_database(Settings()) as database:
        assess_by_changing_evidence(database)
        assert rows(database, audit_unsealed) == [] and verify(database).fault is None
        past = past_verdicts(database, "p")
        other_text = past[0]._replace(post=Post("p", version=1, text="The library opens at nine on Mondays."))
        *outcomes, other = replay(database, Settings(policy=policy), [*past, other_text])
        assert [(each.cause, each.verdict, each.result) for each in outcomes] == [
            ("first", "FALSE", "agrees"),
            ("first", "UNCERTAIN", "agrees"),
            ("lookup", "LIKELY_FALSE", "agrees"),
            ("shares", "LIKELY_FALSE", "agrees"),
        ]
        assert outcomes[0].notes == {"action": {"stored": "review", "replayed": "remove"}}
        assert other.result == "differs" and {"risk", "verdict", "contributions"} <= set(other.differences)
        with database.transaction() as connection:
            connection.execute(bundle_files.delete())
        assert {each.result for each in replay(database, Settings(), past)} == {"bundle missing"}
