"""Labelled posts, for training and evaluation."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from fnd.errors import InputError
from fnd.posts.files import post_records, posts_from
from fnd.posts.layout import AS_FOUND, Layout, Record
from fnd.posts.mappings.mapping import Mapping
from fnd.posts.parsing import field_name
from fnd.posts.post import Post, Rejected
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


class LabelledFiles(NamedTuple):
    """Files that are read as one, each with what its labels mean. `labels` is for any other file."""

    files: list[tuple[Path, Labels]]
    labels: Labels
    mapping: Mapping | None = None

    @property
    def name(self) -> str:
        return " + ".join(path.name for path, _ in self.files)

    def like(self, path: Path) -> LabelledFiles:
        """Another file, to be read in the same way."""
        return self._replace(files=[(path, self.labels)])

    def examples(self, layout: Layout = AS_FOUND) -> list[Example]:
        return [row.example for row in self.rows(layout)]

    def rows(self, layout: Layout = AS_FOUND, group_column: str | None = None) -> list[Row]:
        """Numbered on through the files. One bad row stops all: a figure from part of them would mislead."""
        rows: list[Row] = []
        for path, labels in self.files:
            found = list(self._rows(path, labels, layout, group_column, rows[-1].number if rows else 0))
            if not found:
                raise InputError(f"{path} holds no posts")
            if group_column and not any(row.group for row in found):
                raise InputError(f"{path} has no values in a column `{group_column}`")
            rows += found
        return rows

    def _rows(
        self, path: Path, labels: Labels, layout: Layout, group_column: str | None, before: int
    ) -> Iterator[Row]:
        column = None
        for record in post_records(path, self.mapping, layout, ("label",)):
            number = before + record.row
            for post in posts_from(record._replace(row=number), self.mapping, layout):
                if isinstance(post, Rejected):
                    raise InputError(f"{path}: row {record.row}: {post.cause}")
                if not isinstance(post, Post) or (self.mapping and post.deleted):
                    continue
                cells = _cells(record)
                column = column or next((name for name in LABEL_COLUMNS if name in cells), None)
                try:
                    fake = labels.is_fake(cells.get(column or "label"), column or "label")
                except InputError as error:
                    raise InputError(f"{path}: row {record.row} {error}") from None
                group = _words(cells.get(field_name(group_column))) if group_column else ""
                own_id = post.id if self.mapping and "id" in self.mapping.fields else _words(cells.get("id"))
                yield Row(Example(post, fake), number, own_id, group, _words(cells.get("received_at")))


def read_examples(path: Path, labels: Labels | None = None) -> list[Example]:
    return [row.example for row in read_rows(path, labels)]


def read_rows(path: Path, labels: Labels | None = None) -> list[Row]:
    return LabelledFiles([], labels or Labels()).like(path).rows()


def _cells(record: Record) -> dict[str, Any]:
    pairs = record.value.items() if isinstance(record.value, dict) else ()
    return {field_name(key): value for key, value in reversed(pairs)}


def write_examples(path: Path, examples: Iterable[Example]) -> None:
    """As JSON Lines, in a new file."""
    rows = (msgspec.to_builtins(each.post) | {"label": "fake" if each.fake else "real"} for each in examples)
    lines = msgspec.json.Encoder().encode_lines(rows)
    with path.open("xb") as file:
        file.write(gzip.compress(lines, mtime=0) if path.suffix == ".gz" else lines)


def _words(cell: object) -> str:
    return "" if cell is None else str(cell).strip()
