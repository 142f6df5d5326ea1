"""A big record for timing pages: a month of posts, with cases, decisions and rulings."""

import json
import random
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import batched, islice
from typing import NamedTuple

from sqlalchemy import select

from fnd import Detector
from fnd.posts.post import Post
from fnd.review import cases
from fnd.review.deciding import rulings
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.evidence import StoredEvidence
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.tables.cases import case_posts
from fnd.store.tables.cases import cases as case_table
from fnd.store.verdicts import Provenance, commit_verdicts
from fnd.store.work import leases
from fnd.store.work.inbox import leased_entries
from ops.bench.scale import clone_rows, vacuum

MODERATORS = [f"moderator-{number}" for number in range(20)]
PROLIFIC = "prolific"  # the author of one post in 20
_SEEDS = 500
_CHUNK = 2000
_CASE_SIZES = (1, 1, 1, 1, 1, 2, 2, 3, 5, 14)


class Filled(NamedTuple):
    posts: int
    small_case: int
    big_case: int


def fill(database: Database, settings: Settings, posts: int) -> Filled:
    """Of 20 posts, one is in a big open case, one in a big decided case, and two in small cases."""
    _seed(database)
    posts = _clone(database, posts)
    share, chance = posts // 20, random.Random(0)
    keys = chance.sample(range(1, posts + 1), 4 * share)
    (big_case,) = _open(database, [keys[:share]])
    small = list(_groups(keys[2 * share :], chance))
    waiting = len(small) // 4
    small_case = _open(database, small[:waiting])[0]
    for groups in ([keys[share : 2 * share]], *batched(small[waiting:], 500)):
        _decide(database, settings, _open(database, groups), chance)
    vacuum(database)
    return Filled(posts, small_case, big_case)


def _seed(database: Database) -> None:
    lines = (files("fnd") / "samples" / "posts.jsonl").read_text().splitlines()
    texts = [text for line in lines if (text := json.loads(line).get("text"))]
    seeds = [Post(f"post-{n}", text=f"{texts[n % len(texts)]} {n}", author_id=f"a{n}") for n in range(_SEEDS)]
    receive(database, [Arrival(post) for post in seeds])
    detector = Detector(evidence=StoredEvidence(database))
    while lease := leases.grant(database, _SEEDS, 600):
        entries = leased_entries(database, lease)
        verdicts = zip(entries, detector.check([entry.post for entry in entries]), strict=True)
        by_key = {entry.key: verdict for entry, verdict in verdicts}
        commit_verdicts(database, lease.token, by_key, Provenance("bench", "bench"))


def _clone(database: Database, posts: int) -> int:
    earlier = f"- (1 - copy * {_SEEDS}.0 / {posts}) * interval '30 days'"
    varied = {name: f'"{name}" {earlier}' for name in ("at", "received_at", "assessed_at")}
    varied["author_id"] = (
        f"CASE mod(post_key, 20) WHEN 0 THEN '{PROLIFIC}' ELSE author_id || '-' || copy / 10 END"
    )
    with database.transaction() as connection:
        stored = clone_rows(connection, posts, varied)
        connection.exec_driver_sql(
            "DELETE FROM verdict_hours; INSERT INTO verdict_hours SELECT "
            "floor(date_part('epoch', assessed_at) / 3600), verdict, mod(event_key, 8), count(*) "
            "FROM verdicts GROUP BY 1, 2, 3"
        )
    vacuum(database)
    return stored


def _groups(keys: list[int], chance: random.Random) -> Iterator[list[int]]:
    rest = iter(keys)
    while group := list(islice(rest, chance.choice(_CASE_SIZES))):
        yield group


def _open(database: Database, groups: Sequence[list[int]]) -> Sequence[int]:
    with database.transaction() as connection:
        parts = batched((key for group in groups for key in group), _CHUNK)
        members = {
            each.post_key: each for part in parts for each in cases.members_for(connection, database, part)
        }
        openings = [cases.Opening("flagged", [members[key] for key in group]) for group in groups]
        return cases.open_cases(connection, openings)


def _decide(database: Database, settings: Settings, case_keys: Sequence[int], chance: random.Random) -> None:
    with database.transaction() as connection:
        targets = []
        for case_key in case_keys:
            action, user = chance.choice(rulings.ACTIONS), chance.choice(MODERATORS)
            key = rulings.new_decision(connection, "review", action, user, case_key=case_key)
            decided = case_table.update().where(case_table.c.key == case_key)
            connection.execute(decided.values(state="decided", decision_key=key))
            held = select(*case_posts.c["post_key", "version", "verdict_key"]).filter_by(case_key=case_key)
            targets += [rulings.Target(key, *row) for row in connection.execute(held)]
        for part in batched(targets, _CHUNK):
            rulings.rule(connection, settings, part)
