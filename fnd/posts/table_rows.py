"""Where each row of a table starts and ends, in linear time even when quotes go astray."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from fnd.errors import InputError
from fnd.posts.post import LONGEST_RECORD, TOO_LARGE

_DAMAGED_CELL_LINES = 100
_MOST_LINES_A_ROW = 1 << 20
_WIDEST = 1 << 22


class Dialect(NamedTuple):
    """`mark` separates cells. If `spaced`, the spaces after it are no part of a cell."""

    mark: str
    spaced: bool = False

    def reader(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.mark, skipinitialspace=self.spaced, strict=strict)


def split_rows(lines: Iterator[str], dialect: Dialect) -> Iterator[tuple[str, list[str] | None]]:
    """Each row's text, and its cells unless its quoting is damaged. A stray quote spoils no other row."""
    again, delimiter = "", dialect.mark
    while line := again or next(lines, ""):
        again, used = "", [line]
        if len(line) > _WIDEST and line.count(delimiter) > _WIDEST:
            raise InputError(f"a line has over {_WIDEST:,} separators; {TOO_LARGE}")
        if '"' not in line:
            yield line, _plain_cells(line, dialect)
            continue
        more = _noted(lines, used)
        cells = _cells(chain([line], more), dialect)
        whole = cells is not None or _closes_later(line, chain(used[1:], more), delimiter, used)
        if whole and not (delimiter == "\t" and _are_tsv_rows(used, cells)):
            yield "".join(used), cells
            continue
        # Only the last line may start a row of several, or the same lines would be read again and again.
        again = used.pop() if len(used) > 1 else ""
        for each in used:
            # Most programs that write TSV quote nothing, so there a stray quote is text.
            yield (
                each,
                _cells([each], dialect) or (_plain_cells(each, dialect) if delimiter == "\t" else None),
            )


def _noted(lines: Iterator[str], used: list[str]) -> Iterator[str]:
    room = LONGEST_RECORD
    while room > 0 and len(used) < _MOST_LINES_A_ROW and (line := next(lines, "")):
        used.append(line)
        room -= len(line)
        yield line


def _plain_cells(line: str, dialect: Dialect) -> list[str]:
    cells = line.rstrip("\r\n").split(dialect.mark)
    return [cell.lstrip(" ") for cell in cells] if dialect.spaced else cells


def _cells(lines: Iterable[str], dialect: Dialect) -> list[str] | None:
    try:
        return next(dialect.reader(lines, strict=True), None)
    except csv.Error:
        return None


def _closes_later(first: str, later: Iterator[str], delimiter: str, used: list[str]) -> bool:
    """Whether a cell whose inner quotes are not doubled runs on to the last of the `used` lines."""
    if first.count('"') % 2 == 0 and _ends_cell(first, delimiter):
        return False
    for number, line in enumerate(islice(later, _DAMAGED_CELL_LINES), 2):
        before, opens_cell, _ = line.partition(delimiter + '"')
        odd = before.count('"') % 2
        if odd and _ends_cell(before, delimiter):
            return number == len(used)
        if opens_cell or (odd and line.startswith('"')) or (delimiter == "\t" and "\t" in line.strip()):
            break
    return False


def _ends_cell(line: str, delimiter: str) -> bool:
    return line.rpartition('"')[2][:1] in ("", "\r", "\n", delimiter)


def _are_tsv_rows(lines: list[str], cells: list[str] | None) -> bool:
    """Whether two stray quotes, not one quoted cell, joined these lines: each has cells of its own."""
    return (
        len(lines) > 1
        and (cells is None or any("\t" in cell for cell in cells))
        and all("\t" in line for line in map(str.strip, lines) if line)
    )
