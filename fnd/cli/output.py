"""Results on standard output: a table on a terminal, JSON Lines in a pipe."""

import re
import sys
from collections.abc import Iterable
from itertools import batched
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from fnd.scoring.verdict import Verdict

_ROWS_A_TABLE = 200
_COLOURS = {"FALSE": "bold red", "LIKELY_FALSE": "red", "TRUE": "green", "NOT_ASSESSED": "dim"}
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def print_json(value: object) -> None:
    encoded = msgspec.json.encode(value)
    if sys.stdout.isatty():
        escaped = _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded.decode())
        encoded = msgspec.json.format(escaped.encode())
    sys.stdout.buffer.write(encoded + b"\n")
    sys.stdout.buffer.flush()


def print_verdicts(verdicts: Iterable[Verdict]) -> None:
    if not sys.stdout.isatty():
        for verdict in verdicts:
            sys.stdout.buffer.write(msgspec.json.encode(verdict) + b"\n")
        sys.stdout.buffer.flush()
        return
    for page in batched(verdicts, _ROWS_A_TABLE):
        print_table(list(page))


def print_table(verdicts: list[Verdict], texts: list[str] | None = None) -> None:
    """`texts`, if given, holds each post's text, to stand above its explanation."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(Column("id", overflow="fold", max_width=24), show_lines=True)
    table.add_column("verdict", no_wrap=True)
    table.add_column("risk", no_wrap=True)
    table.add_column("explanation", overflow="fold")
    for index, verdict in enumerate(verdicts):
        outcome = Text(verdict.verdict, _COLOURS.get(verdict.verdict, ""))
        detail = Text(f"\n{verdict.action}\n{verdict.confidence.lower()} confidence", "dim")
        post = Text(printable(texts[index]) + "\n", "bold") if texts else Text()
        narrative = f"\nMachine-written: {printable(verdict.narrative)}" if verdict.narrative else ""
        table.add_row(
            Text(printable(verdict.id)),
            Text.assemble(outcome, detail),
            "" if verdict.risk is None else f"{verdict.risk:.2f}",
            Text.assemble(post, printable(verdict.explanation), (narrative, "italic")),
        )
    Console().print(table)


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _CONTROL.sub(" ", text)
