"""The options of the commands that cover a period."""

from datetime import date, datetime
from typing import Annotated, Any

import typer


def day_option(name: str, help: str) -> Any:
    return typer.Option(name, parser=_day, metavar="YYYY-MM-DD", help=help)


def _day(typed: str) -> date:
    try:
        return datetime.strptime(typed, "%Y-%m-%d").date()
    except ValueError:
        raise typer.BadParameter("write a day as 2027-01-31") from None


FirstDay = Annotated[date | None, day_option("--from", "The first day, in UTC. By default, 30 days in all.")]
LastDay = Annotated[date | None, day_option("--to", "The last day, included. By default, today.")]
