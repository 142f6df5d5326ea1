"""The overview, and the enforcement switch."""

from typing import Annotated

from fastapi import Depends, Form, Request, Response

from fnd.review.enforcement import limits
from fnd.review.views.overview import overview
from fnd.web.pages.rendering import new_router, redirect, render
from fnd.web.pages.roles import Admin, staff
from fnd.web.pages.volume_chart import blocks_of
from fnd.web.state import TheDatabase

router = new_router()


@router.get("/overview", dependencies=[Depends(staff)])
def show_overview(request: Request, database: TheDatabase, days: int = 1) -> Response:
    figures, state = overview(database, days), limits.state(database)
    return render(
        request, "overview.html", figures=figures, blocks=blocks_of(figures.volume), enforcement=state
    )


@router.post("/enforcement")
def switch_enforcement(user: Admin, database: TheDatabase, on: Annotated[bool, Form()]) -> Response:
    limits.switch(database, on, user.name)
    return redirect("/overview", done="resumed" if on else "stopped")
