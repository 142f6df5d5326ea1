import pytest
from msgspec.structs import replace
from sqlalchemy import select

from fnd.errors import InputError
from fnd.evidence.claim import Claim
from fnd.models.bundle import load_bundle
from fnd.pipeline.upgrading.backtest import backtest
from fnd.posts.post import Post
from fnd.review.audit.period import period
from fnd.settings import Settings
from fnd.store.evidence_changes import import_claims
from fnd.store.tables import metadata
from tests.review import steps
from tests.store.steps import send


def everything(database):
    with database.snapshot() as connection:
        return {name: connection.execute(select(table)).all() for name, table in metadata.tables.items()}


def test_a_stricter_candidate_flips_posts_and_nothing_is_written(database, variant):
    steps.decide(database, steps.case_of(database, "ruled", text="The library opens at nine on weekdays."))
    send(database, *(Post(f"copy{n}", text="The bus was late again today.") for n in range(30)))
    send(database, Post("other", text="We had soup for lunch today."))
    with database.transaction() as connection:
        import_claims(connection, [Claim("c", "The moon is made of cheese", rating="false")])
    shallow = replace(load_bundle().manifest.claim_encoder, layers=1)
    strict, before = variant("strict", threshold=1e-9, claim_encoder=shallow), everything(database)

    found = backtest(database, Settings(), strict, period(), 100, lambda _: None)

    assert everything(database) == before
    assert (found["posts"], found["wordings"], found["flipped"]["posts"]) == (32, 3, 32)
    assert found["flipped"]["changes"] == {"UNCERTAIN to LIKELY_FALSE": 3}
    assert found["flipped"]["examples"][0]["copies"] == 30
    assert [found["agreement"][side]["share"] for side in ("current", "candidate")] == [0, 1]
    assert found["cases_a_day"]["extra"] == 3 / found["cases_a_day"]["days"]


def test_a_sample_is_scaled_to_all_wordings(embedded_database, variant, fnd_command, tmp_path):
    variant("strict", threshold=1e-9)
    with pytest.raises(InputError, match="no stored post"):
        fnd_command("models", "backtest", tmp_path / "strict")
    send(embedded_database, *(Post(str(n), text=f"The number {n} bus was late again.") for n in range(12)))
    (found,) = fnd_command("models", "backtest", tmp_path / "strict", "--sample", 3)
    assert (found["sampled"], found["cases_a_day"]["extra"]) == (3, 12)
