"""A file's lines, with bounds on what is read in vain."""

import io
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from fnd.errors import InputError
from fnd.posts.post import LONGEST_RECORD, RECORD_TOO_LONG

READ_ERRORS = (OSError, EOFError, zlib.error, UnicodeError)

# A spreadsheet may pad a table to its 1,048,576 rows. This allows twice as many, or 256 MiB of them.
_MOST_PADDING = 1 << 28
_PADDING_A_LINE = 128


class Lines:
    """Ends where reading fails, so that the lines read ahead still become records; `failure` says why.

    A line of `LONGEST_RECORD` characters or more comes in pieces.
    """

    def __init__(self, source: BinaryIO, encoding: str) -> None:
        self.failure: Exception | None = None
        try:
            # Undecodable bytes are carried to their record, so that only that one is rejected.
            self.text = io.TextIOWrapper(source, encoding, errors="surrogateescape", newline="")
        except LookupError:
            raise InputError(f"--encoding {encoding!r} is unknown; try cp1252 or utf-16") from None

    def __iter__(self) -> Iterator[str]:
        padding = 0
        try:
            while line := self.text.readline(LONGEST_RECORD):
                padding = 0 if line.lstrip(' \t\r\n,;|"') else padding + len(line) + _PADDING_A_LINE
                if padding > _MOST_PADDING:
                    raise InputError("over 2,000,000 empty rows, or 256 MiB of them, in one run")
                yield line
        except (*READ_ERRORS, InputError) as error:
            self.failure = error


def whole_lines(lines: Iterable[str]) -> Iterator[str]:
    """Where a line is a record, the rest of an endless one is not waited for."""
    for line in lines:
        if len(line) == LONGEST_RECORD:
            raise InputError(RECORD_TOO_LONG)
        yield line
