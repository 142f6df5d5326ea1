import json
from datetime import UTC, datetime, timedelta

import pytest

from fnd.errors import InputError
from fnd.posts.post import Post
from fnd.training.examples import Example, Row, read_examples, read_rows, write_examples
from fnd.training.labels import Labels
from fnd.training.leaks import warnings
from fnd.training.splits import split

SHARES = {"validation": 0.2, "test": 0.1}


def row(number, text, fake, id="", group="", **fields):
    return Row(Example(Post(str(number), text=text, **fields), fake), number, id, group)


def read(tmp_path, labels, column="label", **stated):
    path = tmp_path / "posts"
    path.write_text("\n".join(json.dumps({"text": "Hello", column: label}) for label in labels))
    return [example.fake for example in read_examples(path, Labels(**stated))]


def test_usual_spellings_and_columns(tmp_path):
    fakes = ["pants-fire", "false", "barely-true", "FAKE", "Unreliable", "Pants on Fire!", "fake_news"]
    reals = ["half-true", "mostly-true", "TRUE", " Real", "reliable", "non-rumour", "not fake"]
    assert read(tmp_path, fakes + reals, "Class") == [True] * 7 + [False] * 7


def test_the_user_says_what_is_not_plain(tmp_path):
    assert read(tmp_path, [1, "0", "1.0", 0.0], fake=["1"]) == [True, False, True, False]
    assert read(tmp_path, [1, 0], fake=["0"]) == [False, True]
    assert read(tmp_path, [True, "FALSE"], "is_fake", fake=["true"]) == [True, False]
    assert read(tmp_path, ["satire", "half-true", "true"], fake=["Satire", "half true"]) == [
        True,
        True,
        False,
    ]
    assert read(tmp_path, ["x", "y"], "other", missing="fake") == [True, True]


@pytest.mark.parametrize(
    ("label", "column", "stated"),
    [("true", "is_fake", {}), ("mixture", "label", {}), (2, "label", {"fake": ["1"]}), ("yes", "label", {})],
)
def test_an_unclear_label_is_refused(tmp_path, label, column, stated):
    with pytest.raises(InputError, match=r"row 1 has the label .*--fake"):
        read(tmp_path, [label], column, **stated)


def test_a_stratified_split_keeps_the_mix_and_follows_the_seed():
    rows = [row(n, f"post {n}", n % 10 == 0) for n in range(200)]
    parts = split(rows, SHARES, seed=1)
    counts = [(len(part), sum(each.example.fake for each in part)) for part in parts.values()]
    assert counts == [(140, 14), (40, 4), (20, 2)]
    assert parts == split(rows, SHARES, seed=1) != split(rows, SHARES, seed=2)


@pytest.mark.parametrize(
    "make",
    [
        lambda n: row(n, f"Post{'!' * n} {n // 4} https://t.co/{n}", n % 8 < 4),
        lambda n: row(n, f"post {n}", n % 2 == 0, group=str(n // 4)),
        lambda n: row(n, f"post {n}", n % 2 == 0, url=f"https://{'www.' * (n % 2)}a.example/{n // 4}#{n}"),
    ],
)
def test_copies_and_groups_stay_on_one_side(make):
    parts = split(list(map(make, range(80))), SHARES, seed=0)
    assert [len(part) for part in parts.values()] == [56, 16, 8]
    assert sum(len({each.number // 4 for each in part}) for part in parts.values()) == 20


def test_a_split_by_time_holds_out_the_newest():
    start = datetime(2024, 1, 1, tzinfo=UTC)
    rows = [row(n, f"post {n}", n % 2 == 0, published_at=start - timedelta(n)) for n in range(20)]
    parts = split(rows, SHARES, seed=0, by_time=True)
    assert [[each.number for each in parts[name]] for name in SHARES] == [[2, 3, 4, 5], [0, 1]]
    with pytest.raises(InputError, match="row 20 has no `published_at`"):
        split([*rows, row(20, "undated", True)], SHARES, seed=0, by_time=True)


def test_a_split_that_cannot_be_made_says_why():
    with pytest.raises(InputError, match="0 validation rows"):
        split([row(n, f"post {n}", n % 2 == 0, group="one") for n in range(20)], SHARES, seed=0)


def test_warnings_count_and_name_rows():
    training = [
        row(1, "A b.", True, id="x"),
        row(2, "a  B", False),
        row(3, "c", True, url="http://a.example/c"),
    ]
    valid = [row(1, "d", True, id="x"), row(2, "C!", False), row(3, "e", True, url="https://a.example/c/")]
    assert warnings({"training": training, "validation": valid}) == [
        "duplicates among the training rows: 1 (row 2 = row 1)",
        "conflicting labels on the same text among the training rows: 1 (row 2 = row 1)",
        "leak: validation rows with the same id as a training row: 1 (row 1 = row 1)",
        "leak: validation rows with the same text as a training row: 1 (row 2 = row 3)",
        "leak: validation rows with the same url as a training row: 1 (row 3 = row 3)",
        "conflicting labels on the same text in a validation and a training row: 1 (row 2 = row 3)",
    ]


def test_row_numbers_and_front_pages_are_no_leak(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(f"text,url,label\n{name},https://a.example/,fake\n")
    assert warnings({name: read_rows(tmp_path / name) for name in "ab"}) == []


def test_written_examples_read_back(tmp_path):
    examples = [row(7, "Привіт", False, published_at=datetime(2024, 1, 1, tzinfo=UTC)).example]
    write_examples(tmp_path / "test.jsonl.gz", examples)
    assert read_examples(tmp_path / "test.jsonl.gz") == examples
