"""`python -m ops.bench.hoax`: one hoax in many copies and paraphrases, from the inbox to a decision."""

import argparse
import os
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import select

from fnd.errors import SetupError
from fnd.evidence.claim import Claim
from fnd.logs import configure_logs
from fnd.pipeline.chores import do_chores
from fnd.pipeline.embedded import work_off
from fnd.pipeline.stages import Stages
from fnd.posts.post import Post
from fnd.review import queue
from fnd.review.deciding import decisions
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.evidence import StoredEvidence
from fnd.store.evidence_changes import import_claims
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.schema import upgrade
from fnd.store.tables import messages
from fnd.store.tables.cases import case_posts
from fnd.store.tables.decisions import rulings
from ops.bench.hoax_posts import Hoax, read_hoaxes, spread
from ops.bench.sandbox import HOW_TO_GET_SERVICES, scratch_database

_REVIEW_ALL = '[actions]\nUNCERTAIN = "review"\nTRUE = "review"\nNOT_ASSESSED = "review"\n'
_POSTS_A_TRANSACTION = 2000


@contextmanager
def deployment(review_all: bool) -> Iterator[tuple[Database, Settings]]:
    if not (server := os.environ.get("FND_DATABASE_URL", "")).startswith("postgres"):
        raise SetupError(f"this needs Postgres: {HOW_TO_GET_SERVICES}")
    with scratch_database(server) as url, tempfile.TemporaryDirectory() as home:
        policy = Path(home, "policy.toml")
        policy.write_text(_REVIEW_ALL if review_all else "")
        settings = Settings(
            home=Path(home), database_url=url, policy=policy, sample_rate=0, follow_ups="none"
        )
        with Database(settings) as database:
            upgrade(database)
            yield database, settings


def assess(database: Database, settings: Settings, posts: Sequence[Post]) -> dict[int, list[str]]:
    """The ids of the posts in each case."""
    for start in range(0, len(posts), _POSTS_A_TRANSACTION):
        receive(database, list(map(Arrival, posts[start : start + _POSTS_A_TRANSACTION])))
    work_off(database, Stages(settings, StoredEvidence(database)), settings)
    post_id = select(messages.c.post_id).where(messages.c.event_key == case_posts.c.verdict_key)
    held = defaultdict(list)
    with database.snapshot() as connection:
        for case_key, found in connection.execute(select(case_posts.c.case_key, post_id.scalar_subquery())):
            held[case_key].append(found)
    return held


def _kinds(post_ids: Sequence[str]) -> Counter[str]:
    return Counter(each.partition("-")[0] for each in post_ids)


def _actioned_without_a_person(database: Database) -> Counter[str]:
    post_id = select(messages.c.post_id).where(messages.c.event_key == rulings.c.event_key)
    query = select(post_id.scalar_subquery()).where(rulings.c.automatic, rulings.c.action != "allow")
    with database.snapshot() as connection:
        return _kinds(connection.scalars(query).all())


def _decide(database: Database, settings: Settings, case_key: int) -> tuple[float, float]:
    queue.take(database, settings, case_key, "bench", False)
    started = time.perf_counter()
    decisions.decide(database, settings, case_key, "bench", False, "remove", "It is a hoax.")
    returned = time.perf_counter() - started
    while do_chores(database, settings):
        pass
    return returned, time.perf_counter() - started


def run(hoax: Hoax, size: int, checked: bool, review_all: bool) -> None:
    posts = spread(hoax, size)
    sent = _kinds([post.id for post in posts])
    with deployment(review_all) as (database, settings):
        if checked:
            with database.transaction() as connection:
                import_claims(connection, [Claim("hoax", hoax.wordings[0], rating="false")])
        started = time.perf_counter()
        cases = {key: _kinds(ids) for key, ids in assess(database, settings, posts).items()}
        seconds = time.perf_counter() - started
        own = sorted((key for key in cases if cases[key]["hoax"]), key=lambda key: -cases[key]["hoax"])
        inside, queued = sum((cases[key] for key in own), Counter[str]()), sum(cases.values(), Counter[str]())
        print(f"{hoax.wordings[0]} ({'with' if checked else 'no'} fact-check, {seconds:.0f} s)")
        print(f"  in review: {queued['hoax']:,}/{size:,} posts, {queued['debunk']}/{sent['debunk']} debunks")
        print(f"  cases for the hoax: {len(own)}, of {[cases[key]['hoax'] for key in own[:8]]} posts")
        print(f"  debunks in them: {inside['debunk']} ({inside['debunk'] / sent['debunk']:.1%})")
        print(f"  other claims in them: {inside['other']} of {queued['other']} in review")
        if own:
            returned, applied = _decide(database, settings, own[0])
            print(f"  the decision returned in {returned:.2f} s and was applied in {applied:.1f} s")
        print(f"  debunks actioned without a person: {_actioned_without_a_person(database)['debunk']}")


def main() -> None:
    hoaxes = read_hoaxes("hoaxes.toml")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=50_000, help="posts of the hoax")
    parser.add_argument("--hoax", type=int, nargs="+", default=[0], choices=range(len(hoaxes)))
    parser.add_argument("--flagged-only", action="store_true", help="the default policy, not review for all")
    options = parser.parse_args()
    configure_logs("warning")
    for number in options.hoax:
        for checked in (False, True):
            run(hoaxes[number], options.size, checked, not options.flagged_only)


if __name__ == "__main__":
    main()
