"""Every message is counted once, in the transaction that stores it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from fnd.posts.post import Post, Rejected
from fnd.store.intake import receiving
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.reading.status import read_status

MESSAGES = [
    Post("a", text="one"),
    Post("a", text="one"),
    Post("a", reach=5),
    Post("a", deleted=True),
    Post("a", text="two"),
    Rejected("not JSON", b"{"),
]
ONE_EACH = dict.fromkeys(["stored", "duplicates", "updated", "deleted", "skipped", "dead_letters"], 1)


def partition(stream="posts/0"):
    return [Arrival(message, stream, offset) for offset, message in enumerate(MESSAGES)]


def totals(database):
    return read_status(database)["messages"]


def test_an_offset_that_is_read_again_is_not_counted_again(database):
    for arrivals in (partition()[:4], partition()[2:], partition()):
        receive(database, arrivals, reader="fnd")
    assert totals(database) == ONE_EACH


def test_two_readers_of_one_partition_count_it_once(database):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: receive(database, partition(), reader="fnd"), range(4)))
    assert totals(database) == ONE_EACH


@pytest.mark.parametrize(("stream", "reader"), [("posts/0", "replay"), ("posts/1", "fnd"), ("posts/0", None)])
def test_another_group_partition_or_a_file_counts_anew(database, stream, reader):
    receive(database, partition(), reader="fnd")
    receive(database, partition(stream), reader=reader)
    assert sum(totals(database).values()) == 2 * len(MESSAGES)
    assert totals(database)["stored"] == 1


def test_counts_and_messages_commit_together(database, monkeypatch):
    count = receiving.count_messages

    def count_and_fail(*arguments):
        count(*arguments)
        raise RuntimeError

    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(receiving, "count_messages", count_and_fail)
        receive(database, partition(), reader="fnd")
    assert not any(totals(database).values())
    receive(database, partition(), reader="fnd")
    assert totals(database) == ONE_EACH
