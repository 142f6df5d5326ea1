"""Records from an xlsx workbook."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any, BinaryIO

import openpyxl

from fnd.errors import InputError
from fnd.posts.formats.columns import Columns
from fnd.posts.formats.header import SEARCHED_ROWS, header_place, no_header
from fnd.posts.formats.table import BadCell, check_swelling, json_value, table_records
from fnd.posts.layout import Layout, Record, Schema

_MOST_ROWS = 1 << 20
_EXACT_DIGITS = 15
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F])_")
_NOT_CALCULATED = BadCell("is a formula with no saved result; open the workbook in a spreadsheet and save it")

# openpyxl warns of each style and extension that it would lose in saving, which fnd never does.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def workbook_records(file: BinaryIO, schema: Schema, layout: Layout) -> Iterator[Record]:
    try:
        _check_archive(file)
        headings, rows = _table(_Workbook(file), schema, layout)
        filled = ((None, cells) for cells in rows if _is_filled(cells))
        yield from table_records(filled, Columns(headings, schema, layout))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own: a damaged part raises whatever it trips
        raise InputError(f"a damaged workbook ({type(error).__name__}); save it again as .xlsx") from None


def _check_archive(file: BinaryIO) -> None:
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
    names = {part.filename for part in parts}
    if "content.xml" in names:
        raise InputError("an OpenDocument file, such as .ods; save it as .xlsx or CSV")
    if not any(name.startswith("xl/workbook") and name.endswith(".xml") for name in names):
        raise InputError("a zip archive that is not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")
    check_swelling(file.seek(0, 2), sum(part.file_size for part in parts))
    for part in parts:
        check_swelling(part.compress_size, part.file_size)


class _Workbook:
    """openpyxl gives a cell's formula or its result, and an absent result looks like an empty cell."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.formulas = openpyxl.load_workbook(file, read_only=True, keep_links=False)

    @cached_property
    def results(self) -> Any:
        return openpyxl.load_workbook(self.file, read_only=True, keep_links=False, data_only=True)

    def rows(self, title: str) -> Iterator[list[Any]]:
        results = None
        for number, cells in _numbered(self.formulas[title]):
            values = [_value(cell) for cell in cells]
            if _NOT_CALCULATED in values:
                results = results or _numbered(self.results[title])
                saved = next(row for at, row in results if at == number)
                values = [
                    _result(new) if old is _NOT_CALCULATED else old
                    for old, new in zip(values, saved, strict=True)
                ]
            yield values


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs state too small a size, which would hide the rest
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > _MOST_ROWS:
            raise InputError(f"a sheet may have at most {_MOST_ROWS:,} rows")
        yield number, cells


def _result(cell: Any) -> Any:
    return _NOT_CALCULATED if cell.value is None and cell.data_type != "str" else _value(cell)


def _value(cell: Any) -> Any:
    value = cell.value
    if cell.data_type == "f":
        return _NOT_CALCULATED
    if cell.data_type == "e":
        return None if value == "#N/A" else BadCell(f"holds the error {str(value)[:20]!r}")
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), value)
    if isinstance(value, int | float) and value >= 10**_EXACT_DIGITS and value % 10 == 0:
        return float(value)  # a spreadsheet has put zeros for the later digits, so this is no id
    return json_value(value)


def _is_filled(cells: list[Any]) -> bool:
    return any(cell is not None and (type(cell) is not str or cell.strip()) for cell in cells)


def _table(book: _Workbook, schema: Schema, layout: Layout) -> tuple[list[str], Iterator[list[Any]]]:
    """The headings and later rows of the one sheet that has a header."""
    found = {title: _below_header(book.rows(title), schema, layout) for title in _titles(book, layout)}
    tables = {title: table for title, table in found.items() if table}
    if len(tables) > 1:
        raise InputError(f"several sheets could be meant: {_listed(list(tables))}; choose with --sheet NAME")
    if not tables:
        raise no_header(schema)
    return next(iter(tables.values()))


def _titles(book: _Workbook, layout: Layout) -> list[str]:
    sheets = book.formulas.worksheets
    if layout.sheet is None:
        return [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
    titles = [sheet.title for sheet in sheets]
    if named := [title for title in titles if title.strip().lower() == layout.sheet.strip().lower()]:
        return named[:1]
    raise InputError(f"--sheet: {layout.sheet!r} is not one of: {_listed(titles)}")


def _listed(titles: list[str]) -> str:
    return ", ".join(map(repr, titles[:20]))


def _below_header(
    rows: Iterator[list[Any]], schema: Schema, layout: Layout
) -> tuple[list[str], Iterator[list[Any]]] | None:
    if (first := next(filter(_is_filled, rows), None)) is None:
        return None
    if layout.header or layout.plain:
        return list(layout.header or ["text"]), chain([first], rows)
    head = [first, *islice(rows, SEARCHED_ROWS)]
    texts = [[str(cell) if isinstance(cell, str | int) else "" for cell in row] for row in head]
    place = header_place(texts, schema, layout)
    return None if place is None else (texts[place], chain(head[place + 1 :], rows))
