from datetime import UTC, datetime, timedelta

import pytest

from fnd.posts.post import Post
from fnd.review.copies import Digests, copy_digest
from fnd.store.case_ranking import priority
from fnd.store.case_totals import cool
from fnd.store.tables.cases import cases
from tests.review.steps import case_of, case_row
from tests.store.steps import send

NOW = datetime(2027, 1, 1, tzinfo=UTC)
TEXT = "The town will ban all bicycles from the first of May"


def test_waiting_lifts_any_case_above_a_fresh_viral_one():
    viral = priority("flagged", NOW, 0.95, 100_000, 1000)
    assert priority("flagged", NOW, 0.95, 10, 0) < priority("appeal", NOW, 0.5, 10, 0) < viral
    for origin, days in (("appeal", 6), ("report", 9), ("sample", 12)):
        assert priority(origin, NOW - timedelta(days), 0.0, 1, 0) > viral


def test_later_reach_raises_a_case_even_past_what_a_column_holds(database):
    first, second = case_of(database, "a", "b"), case_of(database, "c", "d")
    send(database, Post("c", reach=5000))
    assert case_row(database, second).reach == 5000
    assert case_row(database, second).priority > case_row(database, first).priority + 3
    send(database, Post("a", reach=2**63 - 1), Post("b", reach=2**63 - 1))
    assert case_row(database, first).priority > case_row(database, second).priority


def test_a_deleted_post_leaves_its_case_and_the_last_closes_it(database):
    case = case_of(database, "a", "b")
    send(database, Post("a", deleted=True))
    assert (case_row(database, case).state, case_row(database, case).size) == ("open", 1)
    send(database, Post("b", deleted=True))
    assert case_row(database, case).state == "closed"


def test_growth_fades(database):
    case = case_of(database, *"abcdefghijk")
    fresh = case_row(database, case)
    assert not cool(database)
    with database.transaction() as connection:
        connection.execute(cases.update().values(grown_at=cases.c.grown_at - 3600))
    assert cool(database)
    assert case_row(database, case).growth == pytest.approx(fresh.growth / 2.718, rel=0.05)
    assert case_row(database, case).priority < fresh.priority


def test_what_counts_as_an_exact_copy(database):
    def same(one, other):
        return copy_digest(database, Post("a", text=one)) == copy_digest(database, Post("b", text=other))

    assert same(TEXT, f"  {TEXT.upper()}\u200b\n")
    assert same(f"{TEXT} https://t.co/1", f"{TEXT} https://t.co/2")
    assert not same(f"{TEXT} https://cnn.com/1", f"{TEXT} https://cnn.com.co/1")
    assert not same("Look https://t.co/1", "Look https://t.co/2")
    assert not same(TEXT, f"{TEXT}?")
    assert not same("", "")


@pytest.mark.parametrize(
    ("link", "site"),
    [
        ("https://www.Example.com/a?b", "example.com"),
        ("https://jo@example.com:8080/", "jo@example.com:8080"),
        ("https://t…", "t…"),
        ("https:///example.com/a", "example.com"),
        ("//www.example.com", "example.com"),
    ],
    ids=["plain", "port", "cut", "slashes", "bare"],
)
def test_a_digest_keeps_its_stored_form_and_names_the_site_that_a_browser_reaches(database, link, site):
    words = "one two three four five six seven eight"
    posts = {1: Post("a", text=words.upper(), links=(link,)), 2: Post("b"), 3: Post("c")}
    digests = Digests(database, posts)
    assert digests[1] == copy_digest(database, posts[1]) == database.hash_id(f"copy\0{words}\0{site}")
    assert digests[2] != digests[3] == database.hash_id("copy\0\0\0c")
