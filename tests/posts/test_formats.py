"""Workbooks, Parquet, plain text, and tables as people save them."""

import gzip
import io
import json
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fnd.errors import InputError
from fnd.posts.files import read_posts
from fnd.posts.json_texts import items_under
from fnd.posts.post import LONGEST_RECORD, Post, Share
from tests.saved_files import reading

MARCH = datetime(2024, 3, 15, 10, 30, tzinfo=UTC)
HELLO = [Post("7", text="Hello, you", published_at=MARCH, reach=12500)]


read = reading(read_posts, "posts")


def workbook(hidden=(), **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def rewritten(book, old, new):
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    return zipped({name: part.replace(old, new) for name, part in parts.items()})


def parquet(metadata=None, **columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns, metadata=metadata), file, compression="zstd")
    return file.getvalue()


TABLES = {
    "spaced": 'id, text, published_at, reach\n7, "Hello, you", 2024-03-15 10:30, 12500\n',
    "other names": "ID;Full Text;Date;Reach\n7.0;Hello, you;15.03.2024 10:30;12.500\n",
    "serial": 'id,tweet,publishedAt,reach\n 7 ,"Hello, you",45366.4375,"12,500"\n',
    "caption": 'Title,Export\n\nid,text,date,reach\n7,"Hello, you",15 Mar 2024 10:30,1.25E+04\n',
    "total": "sep=|\nid|text|date|reach\n7|Hello, you|2024/03/15 10:30|12 500\nTotal:|||12 500\n",
    "commas in a heading": "id;text;date;reach;a, b, c, d, e, f\n7;Hello, you;45366,4375;12500\n",
    "ruled": "id|text|date|reach\n--|---|:--|-\n7|Hello, you|20240315103000|12500\n",
    "joined": "id;text;date;reach\nid;text;date;reach\n7;Hello, you;1710498600;12500\n",
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_gives_what_a_clean_one_does(read, form):
    assert read(TABLES[form]) == HELLO


def test_only_a_last_row_of_figures_is_a_total(read):
    notes = []
    posts = read("text,reach\nTotal,1\nfine,2\nTotal,3\n", note=notes.append)
    assert ([post.reach for post in posts], notes) == ([1, 2], ["row 3 is passed over as a row of totals"])
    assert len(read("text,author\nTotal,Ann\n")) == len(read("text\nTotal\n")) == 1


def test_one_column_needs_no_quotes(read):
    assert [post.text for post in read('text\nHello, you; hi\n"a\nb"\n')] == ["Hello, you; hi", "a\nb"]


@pytest.mark.parametrize("cell", ["N/A", "#N/A", "-", "NULL"])
def test_words_for_no_value(read, cell):
    assert read(f"id,text,reach,published_at\n1,{cell},{cell},{cell}\n") == [Post("1", text=cell)]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("reach", "about 5"),
        ("reach", "12.000"),
        ("reach", "1.5"),
        ("reach", "0.500"),
        ("deleted", "maybe"),
        ("id", "1.23457E+18"),
    ],
)
def test_a_doubtful_cell_is_quoted(read, name, cell):
    (bad,) = read(f"text,{name}\nx,{cell}\n")
    assert cell in bad.cause and name in bad.cause


def test_links_as_pandas_writes_them(read):
    assert read("""text,links\nx,"['https://a.org', 'b.org']"\n""")[0].links == ("https://a.org", "b.org")


@pytest.mark.parametrize("heading", ["published_at", "date"])
def test_the_order_of_day_and_month_is_the_users_to_say(read, heading):
    content = f"text,{heading}\nx,01/02/2024\ny,03/15/2024\nz,2024-01-02\n"
    assert [post.published_at.month for post in read(content, day_first=False)] == [1, 3, 1]
    first, misfit, iso = read(content, day_first=True)
    assert (first.published_at.month, iso.published_at.month) == (2, 1)
    assert "does not fit --dates day-first" in misfit.cause


def test_an_ambiguous_date_costs_a_post_only_under_published_at(read):
    notes, rows = [], "\nx,01/02/2024\ny,01/03/2024\n"
    assert "--dates day-first" in read("text,published_at" + rows)[0].cause
    assert read("text,date" + rows, note=notes.append) == [Post("1", text="x"), Post("2", text="y")]
    assert ["--dates day-first" in note for note in notes] == [True]


def test_of_two_other_names_the_first_listed_is_read_with_a_word(read):
    notes = []
    posts = read("body,content,created_at,date\nno,a,2020-01-01,2024-03-15 10:30\nb,,,\n", note=notes.append)
    assert posts == [Post("1", text="a", published_at=MARCH), Post("2", text="b")]
    assert [note.split()[-1] for note in notes] == ["text=body", "published_at=created_at"]


def test_a_table_as_r_writes_it(read):
    content = '"","id","text","url","author_id","links","shares"\n"1",1e+05,"a"\n"2",NA,"NA",NA,NA,NA,NA\n'
    assert read(content) == [Post("100000", text="a"), Post("2", text="NA")]


def test_sparks_backslashes_get_the_option_that_doubles_quotes(read):
    assert "escape=" in read('id,text\n1,"say \\"hi\\" now"\n')[0].cause


TEXTS = {
    "caption word": ("a.csv", "Headlines\n\ntext,n\na,1\n", ["a"]),
    "caption pair": ("a.csv", "Message,hello\nid,text\n1,a\n", ["a"]),
    "no caption": ("a.csv", "text,by\na,x\n\nHeadline,y\n", ["a", "Headline"]),
    "no rule": ("a.csv", "text,author\n---,\n", ["---"]),
    "one dash": ("a.csv", "text,author\n-,-\n", ["-"]),
    "no figures": ("a.csv", "id,text\n,Total\n", ["Total"]),
    "own id": ("a.csv", "text,id\nTotal,2\n", ["Total"]),
    "joined": ("a.csv", 'id,text\n1,a\n\ufeff"ID","Text"\n2,b\n', ["a", "b"]),
    "long cell": ("a.txt", 'text,my n\n"a\nb\nc\nd",1\n', ["a\nb\nc\nd"]),
    "spaced": ("a.txt", "n, text\n1, a\n2, b\n", ["a", "b"]),
    "fields in prose": ("a.txt", "Hi\nTitle, text, all\nBye\n", ["Hi", "Title, text, all", "Bye"]),
    "bracket": ("a", "[Video, photos] Look\nBye\n", ["[Video, photos] Look", "Bye"]),
    "brace": ("a", "{sigh} Look\n{sigh}\nBye\n", ["{sigh} Look", "{sigh}", "Bye"]),
}


@pytest.mark.parametrize("case", TEXTS)
def test_posts_are_told_from_what_stands_around_them(read, case):
    name, content, texts = TEXTS[case]
    assert [post.text for post in read(content, name)] == texts


def test_long_cells_under_an_unknown_header_are_not_plain_text(read):
    with pytest.raises(InputError, match="--column"):
        read('id,words\n1,"a\nb\nc\nd\ne"\n')


def test_a_column_taken_for_the_date_may_hold_something_else(read):
    assert read("text,date\nx,https://a.org/b.jpg\n") == [Post("1", text="x")]


AMBIGUOUS = {
    "two tweets": ("tweet,tweet\nno,yes\n", "--column text=1", {"columns": {"text": "2"}}),
    "twice": ("text,text\nno,yes\n", "--column text=1", {"columns": {"text": "2"}}),
    "unknown": ("n,Words\n5,yes\n", "--column text=HEADING", {"columns": {"text": "words"}}),
    "no header": ("5\tyes\t0\n", "--header", {"header": ("n", "text")}),
    "cp1252": (
        "café\nyes\n".encode("cp1252"),
        "--encoding",
        {"encoding": "cp1252", "columns": {"text": "café"}},
    ),
    "utf-16": ("text\nyes\n".encode("utf-16"), "--encoding", {"encoding": "utf-16"}),
    "sheets": (workbook(a=[["text"], ["no"]], b=[["text"], ["yes"]]), "'a', 'b'.*--sheet", {"sheet": "B"}),
    "headless sheet": (workbook(a=[[5, "yes"]]), "--header", {"header": ("n", "text")}),
    "parquet": (parquet(words=["yes"]), "--column", {"columns": {"text": "words"}}),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_an_ambiguous_file_names_the_option_that_settles_it(read, case):
    content, advice, layout = AMBIGUOUS[case]
    with pytest.raises(InputError, match=advice):
        read(content)
    assert read(content, **layout) == [Post("1", text="yes")]


@pytest.mark.parametrize(
    "content", ["id,text,tweet,b\n9,no,no,\n", '{"id": 9, "text": "no", "tweet": "no", "B": ""}']
)
def test_a_chosen_column_has_no_stand_in(read, content):
    assert read(content, columns={"text": "b", "id": ""}) == [Post("1")]


def test_an_unquoted_separator_is_noticed_without_a_header(read):
    *good, bad = read("1,a\n2,b\n3,c,d\n", header=("id", "text"))
    assert (len(good), bad.row) == (2, 3)


def test_plain_text_is_a_post_a_line(read):
    lines = ['"Garlic," he said, cures 1,000 ills', "Statement", "[VIDEO] Look; it works"]
    expected = [Post(str(row), text=line) for row, line in enumerate(lines, 1)]
    assert read("\ufeff" + "\r\n\r\n".join(lines), "posts.txt") == expected
    assert read(lines[0]) == expected[:1]
    assert [post.text for post in read("text\n{a,b}\n", plain=True)] == ["text", "{a,b}"]
    with pytest.raises(InputError, match="--plain"):
        read(lines[0], "posts.csv")


@pytest.mark.parametrize(
    ("name", "above"), [("a", "Hello you\nMessage"), ("a", "Content, they say"), ("a.txt", "Message")]
)
def test_a_doubtful_header_is_not_taken_in_silence(read, name, above):
    notes = []
    assert read(f"{above}\nBye\n", name, note=notes.append) == [Post("1", text="Bye")]
    assert "--plain" in notes[0]


def test_a_workbook_gives_what_a_clean_table_does(read):
    rows = [
        ["Export"],
        [],
        [None, "ID", "Text", "Published at", "Reach", "Length"],
        [None, 7.0, "Hello, you", MARCH.replace(tzinfo=None), 12500, "=LEN(C4)"],
        [None, " "],
        [None, "Total", None, None, "=SUM(E4:E5)"],
    ]
    book = workbook(hidden=["old"], notes=[["Read me"]], old=[["text"], ["no"]], posts=rows)
    assert read(book) == HELLO
    assert read(rewritten(book, b'ref="A1:F6"', b'ref="A1:A1"')) == HELLO


def test_the_cells_of_a_workbook(read):
    rows = [[1, 3.5, True], [2, "a_x000D_b", "#N/A"], [1234567890123456789, "x"], [4, "#REF!"], [5, "=B2&B3"]]
    book = workbook(posts=[["id", "text", "deleted"], *rows])
    number, escaped, long_id, error, formula = read(book)
    assert (number, escaped) == (Post("1", text="3.5", deleted=True), Post("2", text="a\rb"))
    assert "lost its last digits" in long_id.cause
    assert "#REF!" in error.cause
    assert "no saved result" in formula.cause
    calculated = rewritten(book, b'"B6"><f>B2&amp;B3</f><v />', b'"B6" t="str"><f>B2&amp;B3</f><v>joined</v>')
    assert read(calculated)[-1] == Post("5", text="joined")


def test_the_types_of_parquet(read):
    content = parquet(
        id=[2**63 - 1, 2],
        Text=pa.array(["a\0b", None]).dictionary_encode(),
        title=[b"bytes", b""],
        reach=[Decimal("5.00"), None],
        version=[3.0, float("nan")],
        published_at=pa.array([1710498600_000000001, None], pa.timestamp("ns", "Asia/Tokyo")),
        links=[["https://a.org"], None],
        shares=[[{"account": 1, "delay_seconds": Decimal("1.5"), "parent": None}], []],
        deleted=[None, True],
        day=[date(2024, 1, 1), None],
        __index_level_0__=[5, 9],
    )
    words = {"title": "bytes", "text": "a\ufffdb", "links": ("https://a.org",)}
    assert read(content) == [
        Post(str(2**63 - 1), 3, published_at=MARCH, reach=5, shares=(Share("1", None, 1.5),), **words),
        Post("2", deleted=True),
    ]


def test_a_bad_parquet_value_spoils_no_other_row(read):
    texts = pa.array([b"\xed\xa0\xbd", b"fine", b"too"]).view(pa.string())
    bad, good, rounded = read(parquet(id=[1.0, 2.0, 1.2e18], text=texts))
    assert ("`text`" in bad.cause, good, "digits" in rounded.cause) == (True, Post("2", text="fine"), True)


def test_an_index_that_pandas_keeps_as_a_range(read):
    index = {"kind": "range", "name": "id", "start": 10, "stop": 30, "step": 10}
    content = parquet({"pandas": json.dumps({"index_columns": [index]})}, text=["a", "b"])
    assert [post.id for post in read(content)] == ["10", "20"]


BOOK = workbook(posts=[["text"], ["x"]])
REFUSED = {
    "xls": (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old .xls"),
    "ods": (lambda: zipped({"content.xml": ""}), ".ods"),
    "zip": (lambda: zipped({"posts.csv": "text\nx"}), "unpack it"),
    "cut workbook": (lambda: BOOK[:-30], "damaged workbook"),
    "gzipped workbook": (lambda: gzip.compress(BOOK), "inside gzip"),
    "far row": (lambda: rewritten(BOOK, b'<row r="2"', b'<row r="99999999999"'), "1,048,576 rows"),
    "zip bomb": (lambda: rewritten(BOOK, b">x<", b">" + b"x" * (9 << 20) + b"<"), "would unpack"),
    "cut parquet": (lambda: parquet(text=["x"])[:-9], "damaged Parquet"),
    "parquet bomb": (lambda: parquet(text=["x" * (9 << 20)]), "would unpack"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_that_cannot_be_read_says_why(read, case):
    make, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        read(make())


@pytest.mark.parametrize(
    "start", ["id,text\n1,a\n2,", '{"text": "a"}\n{"text": "', "a\n"], ids=["csv", "json", "plain"]
)
def test_an_endless_line_ends_the_file_after_the_rows_before_it(tmp_path, start):
    (tmp_path / "posts").write_bytes(start.encode() + b"x" * LONGEST_RECORD)
    posts = read_posts(tmp_path / "posts")
    assert next(posts).text == "a"
    with pytest.raises(InputError, match="64 MiB"):
        next(posts)


def test_long_runs_of_brackets_end_where_they_should():
    items = ["[" * 3000 + "]" * 3000, "[" + '{"a": "]\\""},[],' * 500 + "1]", '{"text": "x"}']
    assert (
        list(items_under('{"a": [' + "[]," * 900 + '1], "posts": [' + ",".join(items) + "]}", "posts"))
        == items
    )
