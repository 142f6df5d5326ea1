"""Tells JSON, tables and plain text apart by their first lines, and reads each."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, dropwhile
from typing import BinaryIO

from fnd.errors import InputError, InvalidPostError
from fnd.posts.formats.columns import Columns, chosen_keys
from fnd.posts.formats.header import SEARCHED_ROWS, header_place, known_names, no_header
from fnd.posts.formats.lines import Lines, whole_lines
from fnd.posts.formats.table import Row, table_records
from fnd.posts.json_texts import is_json_line, json_texts, line_texts
from fnd.posts.layout import Layout, Record, Schema
from fnd.posts.parsing import decode_json, field_name
from fnd.posts.post import LONGEST_RECORD, MAX_POST_BYTES
from fnd.posts.table_rows import Dialect, split_rows

_SEPARATORS = ",\t;|"
_ONE_COLUMN = "\x1f"  # no one types it, so commas in such a table need no quotes
_NEVER_PLAIN = (".csv", ".tsv", ".json", ".jsonl", ".ndjson")
# Prose has a space after a comma, except within a number.
_BETWEEN_CELLS = re.compile(r'\S\t|[;|]\S|,(?!\s|\d{3}\b|["”](?:\s|$)|$)')
_JSON_SIGNS = re.compile(r"""\{\s*+(?:["'}]|\w++\s*+:)|\A\s*+(?:\[\s*?\n|\[.*\]\s*+\Z)""", re.DOTALL)
_UNDECODED = re.compile("[\ud800-\udfff]")
_NOT_UTF_8 = "not UTF-8 text; save it as UTF-8, or give --encoding, such as cp1252 or utf-16"


def text_records(source: BinaryIO, suffix: str, schema: Schema, layout: Layout) -> Iterator[Record]:
    """`suffix`, of the file's name, only tells plain text from a table without a header."""
    lines = Lines(source, layout.encoding)
    try:
        yield from _records(iter(lines), suffix, schema, layout)
    except InputError:
        if not lines.failure:
            raise
    finally:
        lines.text.detach()  # standard input is not ours to close
    if lines.failure:
        raise lines.failure


def _records(rest: Iterator[str], suffix: str, schema: Schema, layout: Layout) -> Iterator[Record]:
    head = _head(rest)
    if not head or layout.plain:
        return _plain_records(chain(head, rest))
    starts = [line[:MAX_POST_BYTES] for line in head]
    is_prose = suffix not in _NEVER_PLAIN and _is_prose(starts)
    # A sentence may begin with `[Video]` or `{sigh}`.
    may_be_json = not (is_prose and schema.plain) or _JSON_SIGNS.search("".join(starts))
    if may_be_json and (texts := json_texts(head, rest, schema.lists)) is not None:
        return _json_records(texts, schema, layout)
    lines = whole_lines(chain(head, rest))
    csv.field_size_limit(LONGEST_RECORD)
    if layout.header:
        dialect, width = _headless_dialect(starts, len(layout.header))
        return _table(lines, [*layout.header, *[""] * (width - len(layout.header))], dialect, schema, layout)
    known = known_names(schema, layout)
    splits = [_split(line, known) for line in starts]
    place = header_place([cells for cells, _ in splits], schema, layout)
    if place is not None and is_prose and schema.plain:
        place = _among_sentences(place, starts, splits[place][1].mark, suffix, layout)
    if may_be_json and any(map(is_json_line, head[:place])):
        return _json_records(line_texts(lines, schema.lists), schema, layout)
    if place is not None:
        return _table(whole_lines(chain(head[place + 1 :], rest)), *splits[place], schema, layout)
    if _UNDECODED.search(starts[0]):
        raise InputError(_NOT_UTF_8)
    if is_prose and schema.plain and not layout.columns:
        return _plain_records(lines)
    raise no_header(schema, may_be_plain=True)


def _head(lines: Iterator[str]) -> list[str]:
    head, length = [], 0
    for line in dropwhile(str.isspace, lines):
        head.append(line)
        length += len(line)
        if len(head) > SEARCHED_ROWS or length >= LONGEST_RECORD:
            break
    return head


def _is_prose(head: list[str]) -> bool:
    """Cells of several lines read as sentences too, but `id,words` above them does not."""
    lines = [line for line in head if not line.isspace()]
    has_cells = [bool(_BETWEEN_CELLS.search(line)) for line in lines]
    return 2 * sum(has_cells) < len(lines) and not (has_cells[0] and " " not in lines[0])


def _among_sentences(place: int, head: list[str], mark: str, suffix: str, layout: Layout) -> int | None:
    """A word such as "Statement" does not make a header, unless it heads the file or rows as wide."""
    header, *below = (line for line in head[place:] if not line.isspace())
    fitting = sum(line.count(mark) >= header.count(mark) > 0 for line in below)
    if _BETWEEN_CELLS.search(header):
        return place
    is_likely = 2 * fitting > len(below) if mark in header else place == 0
    if suffix == ".txt" and not (is_likely or layout.columns):
        return None
    if suffix == ".txt" or not is_likely:
        layout.note(f"line {place + 1} is taken for a header; if each line is a post, give --plain")
    return place


def _split(line: str, known: set[str]) -> tuple[list[str], Dialect]:
    """A line as a header: by the separator that shows most known names, and then most cells."""
    dialects = [_dialect(line, mark) for mark in _SEPARATORS if mark in line] or [Dialect(_ONE_COLUMN)]
    splits = [(next(dialect.reader([line]), []), dialect) for dialect in dialects]
    return max(splits, key=lambda split: (len(known & set(map(field_name, set(split[0])))), len(split[0])))


def _dialect(line: str, mark: str) -> Dialect:
    return Dialect(mark, spaced=0 < line.count(f"{mark} ") == line.rstrip("\r\n" + mark).count(mark))


def _headless_dialect(head: list[str], names: int) -> tuple[Dialect, int]:
    """The separator that gives most rows one width, and that width. The last columns may have no names."""
    if names == 1:
        return Dialect(_ONE_COLUMN), 1
    widths = Counter(
        (dialect, len(cells))
        for dialect in (_dialect(head[0], mark) for mark in "\t;|,")
        for _, cells in split_rows(iter(head), dialect)
        if cells and len(cells) >= names
    )
    if not widths:
        raise InputError(f"its first rows do not have the {names} columns that were named")
    return widths.most_common(1)[0][0]


def _raw(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _is_undecoded(text: str) -> bool:
    return not text.isascii() and bool(_UNDECODED.search(text))


def _plain_records(lines: Iterator[str]) -> Iterator[Record]:
    for row, text in enumerate(filter(None, map(str.strip, whole_lines(lines))), 1):
        if _is_undecoded(text):
            yield Record(row, _raw(text), fault=_NOT_UTF_8)
        else:
            yield Record(row, _raw(text), {"text": text})


def _json_records(texts: Iterator[str], schema: Schema, layout: Layout) -> Iterator[Record]:
    row = 0
    try:
        for row, text in enumerate(texts, 1):
            raw = _raw(text)
            try:
                value = decode_json(raw)
                if layout.columns:
                    # In a list it is no post, so a dead letter's replay cannot read it by the wrong keys.
                    raw = b"[%b]" % raw
                    value = chosen_keys(value, schema, layout)
                yield Record(row, raw, value)
            except InvalidPostError as error:
                yield Record(row, raw, fault=_NOT_UTF_8 if _is_undecoded(text) else str(error))
    except InputError as error:
        raise InputError(f"not valid JSON at record {row + 1}: {error}") from None


def _table(
    lines: Iterator[str], headings: list[str], dialect: Dialect, schema: Schema, layout: Layout
) -> Iterator[Record]:
    return table_records(_rows(lines, len(headings), dialect), Columns(headings, schema, layout))


def _rows(lines: Iterator[str], width: int, dialect: Dialect) -> Iterator[Row]:
    for text, cells in split_rows(lines, dialect):
        if cells is not None and not any(map(str.strip, cells)):
            continue
        raw = _raw(text)
        if _is_undecoded(text):
            yield raw, _NOT_UTF_8
        elif cells is None:
            fault = "a quoted cell is not closed, or holds a quote that is not doubled"
            if '\\"' in text:
                fault += "; in Spark, write with the option escape='\"'"
            length = len(raw.splitlines())
            yield raw, f"{fault} ({length} lines)" if length > 1 else fault
        elif len(cells) > width and any(map(str.strip, cells[width:])):
            yield raw, f"{len(cells)} cells under {width} headings; quote cells that hold {dialect.mark!r}"
        else:
            yield raw, cells
