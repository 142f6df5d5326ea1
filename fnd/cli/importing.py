"""What `fnd claims import` and `fnd sources import` share."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from fnd.posts.post import Rejected
    from fnd.store.evidence_changes import Imported


def valid_rows[Row](rows: Iterable[Row | Rejected]) -> tuple[list[Row], int]:
    """The valid rows, and how many others were named on standard error."""
    from fnd.cli.output import printable
    from fnd.posts.post import Rejected

    valid, rejected = [], 0
    for each in rows:
        if isinstance(each, Rejected):
            rejected += 1
            print(f"error: row {each.row}: {printable(each.cause)}", file=sys.stderr)
        else:
            valid.append(each)
    return valid, rejected


def finish(imported: Imported, offered: int, rejected: int, **more: object) -> None:
    """Prints the counts. Of the `offered` rows, those that the store did not count repeat another."""
    from msgspec.structs import asdict

    from fnd.cli.output import print_json

    counts = asdict(imported)
    revision = counts.pop("revision")
    repeated = offered - sum(counts.values())
    print_json({**counts, "repeated": repeated, "rejected": rejected, **more, "revision": revision})
    if rejected:
        raise typer.Exit(1)
