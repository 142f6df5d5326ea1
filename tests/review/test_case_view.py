"""The queries behind the queue and case pages."""

from fnd.posts.post import Post
from fnd.review import queue
from fnd.review.views.case import read_case
from fnd.review.views.queue import Filters, list_cases
from fnd.settings import Settings
from tests.web.console import HOAX, HOSTILE, fill, open_case


def test_a_case_shows_its_first_post_and_pages_its_wordings_outliers_first(database, monkeypatch):
    monkeypatch.setattr("fnd.review.views.case.WORDINGS_A_PAGE", 1)
    monkeypatch.setattr("fnd.review.views.case._OUTLYING_POSTS", 2)  # copies beyond these still count
    fill(database)
    first, second = read_case(database, 1), read_case(database, 1, page=2)
    assert (first.shown.post.id, [each.number for each in first.shown.history]) == ("hoax", [2, 1])
    assert [(each.copies, each.shown) for each in first.wordings + second.wordings] == [(1, False), (4, True)]
    assert (first.more_wordings, second.more_wordings, second.wordings[0].excerpt) == (True, False, HOAX)
    assert read_case(database, 1, first.wordings[0].post_key).shown.post.id == "outlier"
    other = read_case(database, 2, first.shown.key)  # a post of another case is not shown
    assert (other.shown.post.id, [each.reason for each in other.reports]) == (HOSTILE, [HOSTILE])


def test_the_queue_pages_through_ties_and_filters(database, monkeypatch):
    monkeypatch.setattr("fnd.review.views.queue.PAGE", 2)
    for n in range(5):
        open_case(database, Post(f'p{n},"text":"x', text=f'said "{n}"\n\x01'))
    queue.take(database, Settings(), 3, "ana", False)
    pages = [list_cases(database, "ana", Filters(), None)]
    while pages[-1].after:
        pages.append(list_cases(database, "ana", Filters(), pages[-1].after))
    listed = sorted(each.excerpt for page in pages for each in page.cases)
    assert listed == [f'said "{n}"\n\x01' for n in range(5)]
    assert [each.case.key for each in list_cases(database, "ana", Filters(holding="mine"), None).cases] == [3]
    assert list_cases(database, "ben", Filters(holding="mine"), None).cases == []
    assert list_cases(database, "ana", Filters(origin="appeal"), None).cases == []
