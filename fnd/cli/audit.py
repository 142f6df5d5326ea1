"""`fnd audit`."""

import re
import sys
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated

import typer

from fnd.cli.days import FirstDay, LastDay
from fnd.cli.operating import opened_database
from fnd.errors import FndError, InputError

app = typer.Typer(help="Search, export and check the audit trail.", no_args_is_help=True)


@app.command()
def verify(
    head: Annotated[
        str | None, typer.Option(metavar="HASH", help="A head printed earlier, which must be in the chain.")
    ] = None,
) -> None:
    """Check every event, verdict and ruling against the chain, and print its head to keep elsewhere."""
    from fnd.cli.output import print_json, printable
    from fnd.store.audit import verification

    if head is not None and not re.fullmatch("[0-9a-fA-F]{64}", head):
        raise InputError("--head takes the 64 hexadecimal digits that `fnd audit verify` printed as `head`")
    with opened_database() as database:
        report = verification.verify(database, bytes.fromhex(head) if head else None)
    print_json({"ok": report.fault is None, **report._asdict()})
    if report.fault:
        raise FndError(printable(str(report.fault)))


@app.command()
def search(
    post: Annotated[str | None, typer.Option(metavar="ID", help="A post's id on its platform.")] = None,
    author: Annotated[
        str | None, typer.Option(metavar="ID", help="An author's id on their platform.")
    ] = None,
    moderator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who acted: a user, `operator` or `fnd`.")
    ] = None,
    event_type: Annotated[
        str | None,
        typer.Option("--type", metavar="TYPE", help="The event's type, such as verdict or decision."),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", help="The first moment, such as 2027-01-31T14:30. In UTC unless it has a zone."
        ),
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="The first moment left out.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most events to print. By default, all.")
    ] = None,
) -> None:
    """Print the events that meet every condition, newest first."""
    from itertools import islice

    from fnd.cli.output import print_json
    from fnd.review.audit.search import Filters, all_events

    start, end = _time(since, "--since"), _time(until, "--until")
    filters = Filters(post=post, author=author, moderator=moderator, type=event_type, since=start, until=end)
    with opened_database() as database:
        for event in islice(all_events(database, filters), limit and min(limit, sys.maxsize)):
            print_json(event)


@app.command()
def decision(
    decision_id: Annotated[int, typer.Argument(metavar="ID", help="The decision's number.")],
) -> None:
    """Print one decision's full record as JSON: each post, its verdict, ruling, appeals and events."""
    from fnd.review.audit.dossier import decision_record

    with opened_database() as database:
        _write(decision_record(database, decision_id))


@app.command()
def statements(
    first: FirstDay = None,
    last: LastDay = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV in place of JSON Lines.")] = False,
) -> None:
    """Print a statement of reasons (EU Digital Services Act) for each restriction in a period."""
    from fnd.review.audit import statements as export
    from fnd.scoring.policy import load_policy
    from fnd.settings import load_settings
    from fnd.store.schema import open_database

    settings = load_settings()
    terms = load_policy(settings.policy).statements
    with open_database(settings) as database:
        found = export.statements(database, terms, first, last)
        _write(export.as_csv(found) if csv else export.as_json_lines(found))


def _time(text: str | None, option: str) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"{option} takes a date or time, such as 2026-05-01 or 2026-05-01T14:30Z") from None


def _write(parts: Iterable[bytes]) -> None:
    sys.stdout.buffer.writelines(parts)
    sys.stdout.buffer.flush()
