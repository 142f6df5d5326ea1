import gzip
import json
from datetime import UTC, datetime

import pytest

from fnd.errors import InputError, InvalidPostError
from fnd.posts.files import read_posts
from fnd.posts.parsing import parse_message, parse_post
from fnd.posts.post import Post, Rejected
from tests.saved_files import reading

RECORDS = [{"id": "a", "text": 'One, "two"\nthree', "reach": 5}, {"id": "b", "text": "Ünï 😀"}]
POSTS = [Post("a", text='One, "two"\nthree', reach=5), Post("b", text="Ünï 😀")]
CSV = 'id,text,reach\na,"One, ""two""\nthree",5\nb,Ünï 😀,\n'
FORMS = {
    "json lines": "\n\n".join(map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "indented objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "an item a line": "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]",
    "posts": json.dumps({"posts": RECORDS}),
    "posts with a title": json.dumps(
        {"title": "Export", "about": {"posts": [1]}, "posts": RECORDS}, indent=1
    ),
    "posts on each line": "\n".join(json.dumps({"posts": [each], "title": "Export"}) for each in RECORDS),
    "csv": CSV,
    "tsv": 'id\ttext\treach\na\t"One, ""two""\nthree"\t5\nb\tÜnï 😀\n',
    "spreadsheet": "\ufeffExport;;\r\n;;\r\nID; Text ;Reach\r\n"
    'a;"One, ""two""\nthree";5\r\n;;\r\nb;Ünï 😀;\r\n',
}


read = reading(read_posts, "posts")


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_posts(read, form):
    assert read(FORMS[form]) == POSTS
    assert read(gzip.compress(FORMS[form].encode())) == POSTS


def test_an_array_larger_than_one_read(read):
    records = [{"id": str(n), "text": "word " * n} for n in range(1, 400)]
    assert [post.text for post in read(json.dumps(records, indent=1))] == [each["text"] for each in records]


def test_a_missing_id_is_the_row_number(read):
    assert [post.id for post in read("text\nfirst\n\nsecond\n")] == ["1", "2"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text":', "not valid JSON"),
        (b"[1]", "not a list"),
        (b'{"text": ["x"]}', "`text`"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"other": "x"}', "no `text`"),
        (b'{"text": "x", "reach": -1}', "`reach`"),
        (b'{"text": "x", "shares": [{"account": "a", "delay_seconds": NaN}]}', "delay_seconds"),
        (b'{"text": "x", "published_at": "01/02/2024"}', "two ways"),
        (b'{"text": "x", "id": "' + b"i" * 513 + b'"}', "512"),
        (b'{"text": "' + b"x" * (1 << 20) + b'"}', "1 MiB"),
        (b'{"text": "x", "other": ' + b"[" * 64 + b"]" * 64 + b"}", "64 deep"),
        (b'{"text": "x", "other": ' + b"[" * 100_000, "64 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_is_rejected_and_the_rest_go_on(read, line, cause):
    first, bad, last = read(b'{"text": "first"}\n' + line + b'\n{"text": "last"}\n')
    assert (first.text, last.text, last.id) == ("first", "last", "3")
    assert (bad.row, bad.raw) == (2, line)
    assert cause in bad.cause


@pytest.mark.parametrize(
    "line", ["not json", '{"text": "cut off",', "[1, 2]", "{", '[{"text": "a"', '{"posts": [']
)
def test_a_damaged_first_line_spoils_no_other(read, line):
    bad, *good = read(line + '\n{"text": "fine"}\n{"text": "too"}\n')
    assert isinstance(bad, Rejected)
    assert [post.text for post in good] == ["fine", "too"]


@pytest.mark.parametrize("row", [b'2,"never closed', b"2,an, unquoted comma", b"2,caf\xe9"])
def test_a_bad_table_row_swallows_no_other(read, row):
    first, bad, last = read(b"id,text\n1,first\n" + row + b'\n3,"last"\n')
    assert (first.text, bad.row, last.text) == ("first", 2, "last")


def test_quotes_in_an_unquoted_tsv_are_text(read):
    posts = read('id\ttext\n1\t"Quoted" start\n2\t"unclosed\n3\tplain\n')
    assert [post.text for post in posts] == ['"Quoted" start', '"unclosed', "plain"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2\n", "header names one of: text, title"),
        ("text,text\n1,2\n", "twice"),
        ("ID,Id,text\n1,2,3\n", "twice"),
        ("text\nhello\n".encode("utf-16"), "UTF-8"),
        ('[{"text": "a"}, {"text"', "record 2"),
        (gzip.compress(CSV.encode())[:-12], "ended before"),
    ],
)
def test_an_unreadable_file_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "written",
    ["2024-03-15T01:00:00+01:00", "2024-03-15", "March 15, 2024", "15/03/2024", 1710460800, "1710460800000"],
)
def test_dates(written):
    post = parse_message(json.dumps({"id": 1, "text": "x", "published_at": written}).encode())
    assert post.published_at == datetime(2024, 3, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "hour"),
    [
        ("Fri Mar 15 2024 10:30:00 GMT+0200", 8),
        ("Fri Mar 15 2024 10:30:00 GMT+0200 (Eastern European Standard Time)", 8),
        ("2024-03-15 10:30 UTC-3", 13),
        ("2024-03-15 10:30 EST", 15),
        ("Fri, 15 Mar 2024 10:30:00 GMT", 10),
        ("Fri Mar 15 10:30:00 +0100 2024", 9),
        ("20240315103000", 10),
        (202403151030, 10),
    ],
)
def test_zones_and_compact_times(written, hour):
    post = parse_post({"id": 1, "published_at": written})
    assert post.published_at == datetime(2024, 3, 15, hour, 30, tzinfo=UTC)


@pytest.mark.parametrize("written", ["2024-03-15 10:00 IST", "20241315103000", "15032024103000"])
def test_a_doubtful_date_is_refused(written):
    with pytest.raises(InvalidPostError, match="published_at"):
        parse_post({"id": 1, "published_at": written})


@pytest.mark.parametrize("joint", [",", ",\n"])
@pytest.mark.parametrize(
    "item",
    ["null", '"a ] b"', '{"text": "}",}', '{"n": ' + "1" * 5000 + "}", "[" * 5000 + "]" * 5000],
    ids=lambda item: item[:12],
)
def test_a_bad_item_spoils_no_other(read, item, joint):
    good = json.dumps({"text": '"]} \\'})
    one, first, other, last = read("[" + joint.join([item, good, item, good]) + ",]")
    assert (one.raw.decode(), other.row, first.text, last.id) == (item, 3, '"]} \\', "4")


def test_a_post_may_have_a_field_named_posts(read):
    posts = read('{"text": "a", "posts": [{"text": "b"}]}\n{"posts": [], "text": "c"}')
    assert [post.text for post in posts] == ["a", "c"]


def test_two_stray_quotes_in_a_tsv_swallow_nothing(read):
    posts = read('id\ttext\n1\t"Hello there\n2\tsecond post\n3\the is 6 foot 2"\n4\tlast\n')
    assert [post.text for post in posts] == ['"Hello there', "second post", 'he is 6 foot 2"', "last"]


@pytest.mark.parametrize("mark", ",\t")
@pytest.mark.parametrize("cell", ['"one\nsecond, comma\nsaid "hi" ok"', '"said "hi" ok\nsecond, comma\nend"'])
def test_a_damaged_cell_of_several_lines_is_one_bad_row(read, cell, mark):
    bad, last = read(f"id{mark}text\n1{mark}{cell}\n2{mark}last\n")
    assert (bad.raw.decode(), last) == (f"1{mark}{cell}\n", Post("2", text="last"))


def test_many_stray_quotes_and_many_columns(read):
    assert len(read("id,text\n" + 'a","b\n' * 20_000)) == 20_000
    assert read("text," + ",".join(map(str, range(50_000))) + "\nhi\n") == [Post("1", text="hi")]


@pytest.mark.parametrize(
    "content",
    [
        "headline,tweet,news_url\nT,x,u\n",
        "title,Text,text,body,url,tag,tag\nT,no,x,no,u,a,b\n",
        '{"Headline": "T", "statement": "x", "url": "u", "news_url": "no"}',
        '{"title": "T", "text": "x", "Text": "no", "content": "no", "url": "u"}',
    ],
)
def test_the_most_exact_name_wins(read, content):
    assert read(content) == [Post("1", title="T", text="x", url="u")]


@pytest.mark.parametrize(("given", "reach"), [(" 7", 7), (7.0, 7), (float("nan"), None), ("NaN", None)])
def test_cells_as_pandas_gives_them(given, reach):
    record = {"id": "a", "text": "x", "title": float("nan"), "reach": given}
    assert parse_post(record) == Post("a", text="x", reach=reach)


def test_what_no_database_stores_is_replaced_in_place():
    assert parse_message(rb'{"id": 7, "text": "a\u0000b\ud83dc"}') == Post("7", text="a\ufffdb\ufffdc")


def test_a_message_needs_an_id():
    with pytest.raises(InvalidPostError, match="`id`"):
        parse_message(b'{"text": "x"}')
