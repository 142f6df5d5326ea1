"""The period report, and the statements of reasons as a file."""

from datetime import date
from typing import Annotated

from fastapi import Depends, Query, Request, Response

from fnd.errors import InputError
from fnd.review.audit import period_report, statements
from fnd.review.audit.period import Period, period
from fnd.scoring.policy import load_policy
from fnd.web.pages.rendering import download, new_router, render
from fnd.web.pages.roles import auditors
from fnd.web.parameters import STATEMENT_FORMATS, StatementFormat
from fnd.web.state import TheDatabase, TheSettings

router = new_router()

First = Annotated[str, Query(alias="from")]
Last = Annotated[str, Query(alias="to")]


@router.get("/report", dependencies=[Depends(auditors)])
def show_report(request: Request, database: TheDatabase, first: First = "", last: Last = "") -> Response:
    try:
        days = _period(first, last)
    except InputError as error:
        return render(request, "report.html", error, first=first, last=last)
    return render(request, "report.html", report=period_report.report(database, *days), **days._asdict())


@router.get("/report/statements.{form}", dependencies=[Depends(auditors)])
def download_statements(
    database: TheDatabase,
    settings: TheSettings,
    form: StatementFormat,
    first: First = "",
    last: Last = "",
) -> Response:
    days, (media_type, write) = _period(first, last), STATEMENT_FORMATS[form]
    found = statements.statements(database, load_policy(settings.policy).statements, *days)
    return download(write(found), f"statements-{days.first}-{days.last}.{form}", media_type)


def _period(*typed: str) -> Period:
    try:
        days = [date.fromisoformat(each) if each else None for each in typed]
    except ValueError:
        raise InputError("write a date as 2027-01-31") from None
    return period(*days)
