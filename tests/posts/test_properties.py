"""What must hold of the readers and mappings for any input."""

import csv
import io
import json
from contextlib import suppress
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fnd.errors import InputError
from fnd.evidence.claim_files import read_claims
from fnd.evidence.sources.rating_files import read_ratings
from fnd.posts.dates import parse_date
from fnd.posts.files import read_posts
from fnd.posts.json_texts import items_under
from fnd.posts.mappings.loading import BUILT_IN, load_mapping
from fnd.posts.post import Post, Rejected, Skipped

seeded = settings(max_examples=40, derandomize=True, database=None, deadline=None)

texts = st.text("aé😀 ,;|\t\r\n\"'\\[]{}:", max_size=12).map(lambda text: f"{text}x")
_KEYS = "id text data payload commit record content visibility event account claim rating url domain score"
_WORDS = [
    "public",
    "update",
    "app.bsky.feed.post",
    "a.org/\ud83d",
    "\0",
    "<a href='x'>&#0;",
    "01/02/2024",
    "{",
]
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(_WORDS),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=5)
    ),
    max_leaves=8,
)
_PIECES = b'text claim domain,score id, , ; \t \n \r " [ ] { } {"text": "posts": \0 \xff a.org 1 \\ud83d'
damaged = st.lists(st.sampled_from(_PIECES.split(b" ")), max_size=30).map(b"".join)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("properties") / "file"

    def saved(content):
        path.write_bytes(content)
        return path

    return saved


def assert_storable(found):
    if not isinstance(found, Rejected | Skipped):
        assert b"\\u0000" not in msgspec.json.encode(found)  # which raises for a lone surrogate


@seeded
@given(
    st.lists(texts, min_size=1, max_size=5),
    st.sampled_from(",;|\t"),
    st.sampled_from(["", "\ufeffExport\n\n"]),
)
def test_a_table_gives_back_its_texts(saved, written, separator, above):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("ID", "Tweet"), *enumerate(written)])
    posts = list(read_posts(saved((above + file.getvalue()).encode())))
    assert posts == [Post(str(row), text=text) for row, text in enumerate(written)]


@seeded
@given(st.lists(texts, min_size=1, max_size=5), st.sampled_from([None, 1]), st.booleans())
def test_json_gives_back_its_texts(saved, written, indent, wrapped):
    records = [{"text": text} for text in written]
    content = json.dumps({"posts": records} if wrapped else records, indent=indent)
    assert [post.text for post in read_posts(saved(content.encode()))] == written


@seeded
@given(st.lists(values, max_size=4), st.integers(1, 60))
def test_items_are_cut_where_a_json_decoder_cuts_them(items, times):
    items = [[each] * times for each in items]
    assert list(items_under(json.dumps({"a": items, "posts": items}), "posts")) == list(
        map(json.dumps, items)
    )


@pytest.mark.parametrize("reader", [read_posts, read_claims, read_ratings])
@seeded
@given(content=damaged | values.map(lambda value: json.dumps(value).encode()))
def test_any_file_is_read_or_refused(saved, reader, content):
    with suppress(InputError):
        for found in reader(saved(content)):
            assert_storable(found)


@pytest.mark.parametrize("name", BUILT_IN)
@seeded
@given(message=values)
def test_any_message_has_an_outcome(name, message):
    outcomes = load_mapping(name).apply(message, b"")
    assert outcomes
    for found in outcomes:
        assert_storable(found)


@seeded
@given(st.datetimes(datetime(1990, 1, 1), datetime(2099, 1, 1)), st.sampled_from("/.-"))
def test_every_spelling_of_a_date_agrees(moment, mark):
    moment = moment.replace(microsecond=0, tzinfo=UTC)
    serial = (moment - datetime(1899, 12, 30, tzinfo=UTC)).total_seconds() / 86400
    spellings = [
        (moment.strftime(f"%d{mark}%m{mark}%Y %X"), True),
        (moment.strftime(f"%m{mark}%d{mark}%Y %X"), False),
        (moment.strftime(f"%Y{mark}%m{mark}%d %X"), True),
        (moment.strftime("%B %d, %Y %X"), None),
        (moment.timestamp(), None),
        (serial, None),
    ]
    assert {parse_date(*spelling) for spelling in spellings} == {moment}
