"""Creates, edits, reverts and deletes end alike in any order, however often they are delivered."""

import itertools
import uuid

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fnd.posts.post import Post
from fnd.store import tables
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.reading.record import read_record
from tests.store.steps import assess, commit, rows, take


def life(name, texts, timed=True):
    """One letter a message, a second apart. `-` is the delete."""
    posts = [
        Post(name, deleted=True) if text == "-" else Post(name, second * 10**6, text=text)
        for second, text in enumerate(texts, 1)
    ]
    return [Arrival(post, timed=timed) for post in posts]


def wordings(database, name):
    return "".join(version["text"] for version in read_record(database, name)["versions"])


@pytest.mark.parametrize(("texts", "timed", "edits"), [("AABA", True, "ABA"), ("AABA", False, "AABA")])
def test_every_order_gives_the_same_versions_and_one_verdict_each(database, texts, timed, edits):
    orders = list(itertools.permutations(range(len(texts))))
    lives = [[life(str(n), texts, timed)[place] for place in order] for n, order in enumerate(orders)]
    for step in 2 * list(zip(*lives, strict=True)):
        receive(database, step)
    assert len(assess(database)) == len(orders) * len(edits)
    assert {wordings(database, str(n)) for n in range(len(orders))} == {edits}


@settings(
    max_examples=40, deadline=None, database=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(
    texts=st.text("ABC", min_size=1, max_size=7), deleted=st.booleans(), timed=st.booleans(), data=st.data()
)
def test_any_life_delivered_twice_in_any_order_ends_the_same(database, texts, deleted, timed, data):
    name = uuid.uuid4().hex
    arrivals = data.draw(st.permutations(2 * life(name, texts + "-" * deleted, timed)))
    size = data.draw(st.integers(1, len(arrivals)))
    counts = [receive(database, arrivals[start : start + size]) for start in range(0, len(arrivals), size)]
    assert sum(count["deleted"] for count in counts) == deleted
    assert not any(count["dead_letters"] for count in counts)
    if deleted:
        assert receive(database, life(name, "ABCABCABC")) == {"skipped": 9}
    else:
        edits = "".join(text for text, _ in itertools.groupby(texts)) if timed else texts
        assert wordings(database, name) == edits


def test_the_same_content_at_a_later_time_is_a_duplicate(database):
    assert receive(database, life("p", "AAA")) == {"stored": 1, "duplicates": 2}


def test_edits_within_one_tick_go_by_offset(database):
    arrivals = [Arrival(Post("p", 5000, text=text), "t/0", n, timed=True) for n, text in enumerate("AABA")]
    assert receive(database, arrivals) == {"stored": 3, "duplicates": 1}
    assert receive(database, arrivals) == {"duplicates": 4}
    assert wordings(database, "p") == "ABA"


def test_a_slow_worker_does_not_revive_a_deleted_post(database):
    create, edit, delete = life("p", "AB-")
    receive(database, [create])
    lease, verdicts = take(database)
    receive(database, [delete, edit])
    assert commit(database, lease, verdicts) == {}
    assert rows(database, tables.verdicts) == rows(database, tables.inbox) == []
    assert read_record(database, "p")["post"]["deleted"]
