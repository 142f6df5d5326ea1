"""Labelled posts, for training and evaluation."""

import gzip
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

from fnd.errors import InputError
from fnd.posts.files import CONTENT_COLUMNS, post_from
from fnd.posts.parsing import FIELD_NAMES, field_name
from fnd.posts.post import Post, Rejected
from fnd.posts.records import read_records
from fnd.training.labels import LABEL_COLUMNS, Labels


class Example(NamedTuple):
    """`group` names a kind of post that has a false-flag rate of its own to meet."""

    post: Post
    fake: bool
    weight: float = 1.0
    group: str = ""


class Row(NamedTuple):
    """An example in its file. `id` is empty if it gave none; `group` is from the column to split by.

    `received_at` is that column as written, which `fnd models export` fills.
    """

    example: Example
    number: int
    id: str = ""
    group: str = ""
    received_at: str = ""


def read_examples(path: Path, labels: Labels | None = None) -> list[Example]:
    return [row.example for row in read_rows(path, labels)]


def read_rows(path: Path, labels: Labels | None = None, group_column: str | None = None) -> list[Row]:
    """Every row of a file. One bad row stops all: a figure from part of a file would mislead."""
    labels, rows, column = labels or Labels(), [], None
    for record in read_records(path, CONTENT_COLUMNS, {*FIELD_NAMES, "label"}):
        post = post_from(record)
        if isinstance(post, Rejected):
            raise InputError(f"{path}: row {record.row}: {post.cause}")
        cells = {field_name(key): value for key, value in reversed(record.value.items())}
        column = column or next((name for name in LABEL_COLUMNS if name in cells), None)
        try:
            fake = labels.is_fake(cells.get(column or "label"), column or "label")
        except InputError as error:
            raise InputError(f"{path}: row {record.row} {error}") from None
        group = _words(cells.get(field_name(group_column))) if group_column else ""
        own_id, received_at = _words(cells.get("id")), _words(cells.get("received_at"))
        rows.append(Row(Example(post, fake), record.row, own_id, group, received_at))
    if not rows:
        raise InputError(f"{path} holds no posts")
    if group_column and not any(row.group for row in rows):
        raise InputError(f"{path} has no values in a column `{group_column}`")
    return rows


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    """As JSON Lines, in a new file."""
    rows = (msgspec.to_builtins(each.post) | {"label": "fake" if each.fake else "real"} for each in examples)
    lines = msgspec.json.Encoder().encode_lines(rows)
    with path.open("xb") as file:
        file.write(gzip.compress(lines, mtime=0) if path.suffix == ".gz" else lines)


def _words(cell: object) -> str:
    return "" if cell is None else str(cell).strip()
