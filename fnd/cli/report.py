"""`fnd report`."""

from datetime import datetime
from typing import Annotated

import typer

FirstDay = Annotated[
    datetime | None,
    typer.Option("--from", formats=["%Y-%m-%d"], help="The first day, in UTC. By default, 30 days in all."),
]
LastDay = Annotated[
    datetime | None, typer.Option("--to", formats=["%Y-%m-%d"], help="The last day. By default, today.")
]


def report(first: FirstDay = None, last: LastDay = None) -> None:
    """Print a period's actions, share automated, appeals, reversal rate and handling time."""
    from fnd.cli.output import print_json
    from fnd.review.audit import period_report
    from fnd.settings import load_settings
    from fnd.store.schema import open_database

    with open_database(load_settings()) as database:
        print_json(period_report.report(database, first and first.date(), last and last.date()))
