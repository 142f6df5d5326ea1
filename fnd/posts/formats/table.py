"""From the rows under a header to records, whatever format held them."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from itertools import zip_longest
from operator import eq
from typing import Any

from fnd.errors import InputError, InvalidPostError
from fnd.posts.cells import EXACT_FLOATS
from fnd.posts.formats.columns import Columns
from fnd.posts.layout import Record

Row = tuple[bytes | None, list[Any] | str]
"""A row that is not empty: its bytes if it was text, and its cells or why it has none."""

_TOTALS = frozenset({"total", "totals", "grand total", "sum", "totale", "summe", "gesamt"})
_FIGURE = re.compile(r"[\d\s.,%+-]*+")
_SMALL = 8 << 20
_MOST_SWELLING = 100


@dataclass(frozen=True)
class BadCell:
    """A cell without a value. It spoils its row only in a column that is read."""

    cause: str


def table_records(rows: Iterable[Row], columns: Columns) -> Iterator[Record]:
    """Dashes under the header, a header that joined files repeat, and final totals are no records."""
    number, total, is_wide = 0, None, len(columns.headings) > 1
    headings = [_bare(heading) for heading in columns.headings]
    for raw, cells in rows:
        if is_wide and (_repeats(cells, headings) or (number == 0 and _is_rule(cells, headings))):
            continue
        if total:
            yield total
        number += 1
        record = _record(number, raw, cells, columns)
        total = record if is_wide and _is_total(cells, record) else None
        if not total:
            yield record
    if total:
        columns.layout.note(f"row {number} is passed over as a row of totals")


def _record(number: int, raw: bytes | None, cells: list[Any] | str, columns: Columns) -> Record:
    if isinstance(cells, str):
        return Record(number, raw or b"", fault=cells)
    try:
        value = columns.value(cells)
        if raw is None:
            value = {name: _sound(name, cell, columns) for name, cell in value.items()}
        return Record(number, raw or json.dumps(value).encode(), value)
    except InvalidPostError as error:
        return Record(number, raw or json.dumps(cells, default=lambda _: None).encode(), fault=str(error))


def _sound(name: str, cell: Any, columns: Columns) -> Any:
    if not isinstance(cell, BadCell):
        return cell
    if name in columns.used:
        raise InvalidPostError(f"`{name}` {cell.cause}")
    return None


def _bare(cell: Any) -> str:
    """A joined file brings its own byte-order mark, which also keeps the quotes after it from counting."""
    return cell[:200].strip('\ufeff" ').lower() if type(cell) is str else ""


def _repeats(cells: list[Any] | str, headings: list[str]) -> bool:
    return len(cells) == len(headings) and all(map(eq, map(_bare, cells), headings, strict=True))


def _is_rule(cells: list[Any] | str, headings: list[str]) -> bool:
    """A post may be `-`, or `---` beside an empty cell."""
    under = [str(cell) for cell, heading in zip_longest(cells, headings) if cell or heading]
    return all("-" in cell and not cell.strip(" -:") for cell in under) and "--" in " ".join(under)


def _is_total(cells: list[Any] | str, record: Record) -> bool:
    """The word, and then figures alone. A row with an id or a label of its own is a post."""
    first = next(filter(None, cells), None)
    if type(first) is not str or first[:20].strip(" :").lower() not in _TOTALS:
        return False
    figures = [cell for cell in cells if cell is not first and cell not in (None, "")]
    if not figures or any((record.value or {}).get(name) in figures for name in ("id", "label")):
        return False
    return all(type(cell) is not str or _FIGURE.fullmatch(cell) for cell in figures)


def json_value(cell: Any) -> Any:
    """A typed cell as JSON would hold it, so that every format goes on the same way."""
    match cell:
        case None | str() | int():
            return cell
        case float() if math.isfinite(cell):
            return int(cell) if cell.is_integer() and abs(cell) < EXACT_FLOATS else cell
        case float():
            return None if math.isnan(cell) else cell
        case date() | time():
            return cell.isoformat()
        case Decimal():
            return int(cell) if cell == cell.to_integral_value() else float(cell)
        case bytes():
            return cell.decode(errors="replace")
        case list() | tuple():
            return [json_value(each) for each in cell]
        case dict():
            return {str(key): json_value(each) for key, each in cell.items()}
    return str(cell)


def check_swelling(packed: int, unpacked: int) -> None:
    """A library unpacks a whole cell before fnd can measure it, so a bomb must be told beforehand."""
    if unpacked > max(_SMALL, packed * _MOST_SWELLING):
        raise InputError(
            f"{packed:,} bytes of it would unpack to {unpacked:,}, over the limit of {_MOST_SWELLING} times; "
            "if it is sound, save it as CSV or JSON Lines"
        )
