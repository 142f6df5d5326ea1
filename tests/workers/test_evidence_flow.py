"""Evidence that comes after a post or a worker has started, on the real stages."""

import json
import threading

import pytest
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.pipeline.embedded import work_off
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post, Share
from fnd.settings import Settings
from fnd.store.reading.record import read_record
from fnd.store.reading.status import read_status
from tests.evidence.search_servers import CLAIMS, KEY, NEWS, fact_check, search_server
from tests.explain.llm_servers import serving
from tests.store.steps import send

CLAIM = "The Eiffel Tower was sold to a Canadian company and will be moved to Toronto in 2030."
HOAX = "SHOCKING!!! Doctors are HIDING this miracle cure: garlic water kills coronavirus instantly!"
FAITHFUL = "The post is likely false, going by its wording."


@pytest.fixture(scope="module")
def stages():
    return Stages(Settings())


@pytest.fixture
def search():
    with search_server() as server:
        server.settings |= {"lookups_per_minute": 10**6, "lookup_risk_band": 1}
        server.replies[CLAIMS] = {"claims": [fact_check(CLAIM)]}
        yield server


def verdicts(database, post_id):
    return read_record(database, post_id)["verdicts"]


def test_a_live_fact_check_flags_a_post_from_its_recheck_on(database, stages, search):
    settings = Settings(**search.settings)
    for message in (Post("p", text=CLAIM), Post("p", shares=(Share("a"),))):
        send(database, message)
        work_off(database, stages, settings)
    [lookup] = read_record(database, "p")["lookups"]
    assert [(each["cause"], each["lookup_key"], each["verdict"]) for each in verdicts(database, "p")] == [
        ("first", None, "UNCERTAIN"),
        ("lookup", lookup["lookup_key"], "LIKELY_FALSE"),
        ("shares", lookup["lookup_key"], "LIKELY_FALSE"),
    ]
    assert len(search.calls) == 2


def test_the_embedded_mode_ends_when_servers_are_down(database, stages, search):
    search.replies = {CLAIMS: 503, NEWS: 503}
    send(database, *(Post(str(n), text=HOAX) for n in range(10)))
    with serving(lambda _: (503, [])) as llm:
        work_off(database, stages, Settings(**search.settings, llm_url=llm.url))
    status = read_status(database)
    assert (status["verdicts"], status["narratives"], status["lookups"]) == (
        10,
        {"pending": 10},
        {"pending": 10},
    )
    assert (len(search.calls), len(llm.requests)) == (2, 1)


def test_running_workers_follow_up_and_take_up_new_claims(box, search, tmp_path, monkeypatch):
    may_answer = threading.Event()
    variables = {f"FND_{name.upper()}": str(value) for name, value in search.settings.items()}

    def assessed(post, count=1):
        send(box.database, post)
        box.wait_until(lambda: len(verdicts(box.database, post.id)) >= count)
        return verdicts(box.database, post.id)

    with serving(lambda _: may_answer.wait() and FAITHFUL) as llm:
        # One process for every stage: a call that held it would stop the verdicts below.
        variables |= {"FND_LLM_URL": llm.url, "FND_LLM_TIMEOUT_SECONDS": "3600", "FND_LOG_LEVEL": "debug"}
        workers = [box.start("run", "--concurrency", "1", **variables), box.start("dispatch")]
        try:
            before, live = assessed(Post("before", text=CLAIM), count=2)
            box.wait_until(lambda: llm.requests)
            claims = tmp_path / "claims.jsonl"
            claims.write_text(json.dumps({"id": "c1", "claim": CLAIM, "rating": "false"}))
            monkeypatch.setenv("FND_DATABASE_URL", box.settings.database_url)
            CliRunner().invoke(app, ["claims", "import", str(claims)], catch_exceptions=False)
            after = assessed(Post("after", text=CLAIM))[0]
            box.wait_until(lambda: verdicts(box.database, "before")[-1]["cause"] == "claims")
        finally:
            may_answer.set()
        box.wait_until(lambda: verdicts(box.database, "before")[-1].get("narrative") == FAITHFUL)

    assert [(each["verdict"], each["evidence_revision"]) for each in (before, live, after)] == [
        ("UNCERTAIN", 0),
        ("LIKELY_FALSE", 0),
        ("FALSE", 1),
    ]
    assert [worker.stop() for worker in workers] == [0, 0]
    logs = "".join(worker.log for worker in workers)
    assert KEY not in logs and "Eiffel" not in logs and "Traceback" not in logs
