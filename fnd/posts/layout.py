"""What a command looks for in a file, what its user says of the file, and what is found."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Schema:
    """A header names one of `marks`, and none of `fields` twice.

    A table that lacks a field may hold it under one of its `other_names`. In the cells of `trimmed`, outer
    spaces and a gap such as `NA` mean nothing. A JSON object with a list under one of `lists` stands for
    that list's items. With `plain`, a line of plain text is a record's `text`.
    """

    marks: tuple[str, ...]
    fields: Collection[str]
    other_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    trimmed: tuple[str, ...] = ()
    lists: tuple[str, ...] = ("posts",)
    plain: bool = False


@dataclass(frozen=True)
class Layout:
    """Settles what a file leaves open. `columns` gives a field's heading or number, or "" to leave it out.

    `note` is told of what is passed over without being a fault.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    header: tuple[str, ...] = ()
    sheet: str | None = None
    day_first: bool | None = None
    plain: bool = False
    encoding: str = "utf-8-sig"
    note: Callable[[str], None] = lambda _: None


AS_FOUND = Layout()


class Record(NamedTuple):
    """`row` counts records from 1, without header or empty lines. `fault` says why there is no `value`."""

    row: int
    raw: bytes
    value: Any = None
    fault: str | None = None
