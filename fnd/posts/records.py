"""The one file reader: JSON, tables, workbooks, Parquet and plain text, as a stream of records."""

import csv
import gzip
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

from fnd.errors import InputError
from fnd.posts.formats.lines import READ_ERRORS
from fnd.posts.formats.text import text_records
from fnd.posts.layout import AS_FOUND, Layout, Record, Schema

_GZIP, _ZIP, _PARQUET, _OLD_OFFICE = b"\x1f\x8b", b"PK\x03\x04", b"PAR1\x15", b"\xd0\xcf\x11\xe0"
_ANY_JSON = Schema((), ())


def read_records(path: Path, schema: Schema = _ANY_JSON, layout: Layout = AS_FOUND) -> Iterator[Record]:
    """Records of a file, or of standard input for `-`. Raises InputError when the rest cannot be read.

    The content tells the format, since a pipe has no name.
    """
    if unknown := [name for name in layout.columns if name not in schema.fields]:
        raise InputError(f"--column: {unknown[0]!r} is not one of: {', '.join(sorted(schema.fields))}")
    name = "standard input" if str(path) == "-" else str(path)
    try:
        with ExitStack() as stack:
            source: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
            if _starts(source, _GZIP):
                source = stack.enter_context(gzip.open(source))
            if _starts(source, _OLD_OFFICE):
                raise InputError(
                    "an old .xls file, or a workbook with a password; save it as .xlsx without one"
                )
            if _starts(source, _ZIP):
                from fnd.posts.formats.workbook import workbook_records

                yield from workbook_records(_seekable(source, stack), schema, layout)
            elif _starts(source, _PARQUET):
                from fnd.posts.formats.parquet import parquet_records

                yield from parquet_records(_seekable(source, stack), schema, layout)
            else:
                suffix = Path(path.name.lower().removesuffix(".gz")).suffix
                yield from text_records(source, suffix, schema, layout)
    except (*READ_ERRORS, csv.Error, InputError) as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def _starts(source: Any, signature: bytes) -> bool:
    return bool(source.peek(len(signature)).startswith(signature))


def _seekable(source: BinaryIO, stack: ExitStack) -> BinaryIO:
    """Workbooks and Parquet files have their table of contents at the end."""
    if isinstance(source, gzip.GzipFile):
        raise InputError("a workbook, zip archive or Parquet file inside gzip; unpack it first")
    if source.seekable():
        return source
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(source, copy)
    copy.seek(0)
    return copy
