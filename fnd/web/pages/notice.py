"""The author's notice and appeal form. The signed link is the only key."""

from typing import Annotated

from fastapi import Depends, Form, Request, Response

from fnd.errors import FndError
from fnd.review import writing
from fnd.review.deciding import appeals
from fnd.review.notices.notice import notice_for
from fnd.web.access import anyone
from fnd.web.pages.forms import REFUSALS, Lines
from fnd.web.pages.rendering import new_router, redirect, render_bare
from fnd.web.sessions import csrf_token
from fnd.web.state import TheDatabase, TheSettings, database_of, settings_of

router = new_router()


@router.get("/notice/{token}", dependencies=[Depends(anyone)])
def show_notice(request: Request, token: str) -> Response:
    return _page(request, token)


@router.post("/notice/{token}", dependencies=[Depends(anyone)])
def appeal(
    request: Request,
    database: TheDatabase,
    settings: TheSettings,
    token: str,
    reason: Annotated[Lines, Form()] = "",
) -> Response:
    try:
        appeals.open_by_link(database, settings, token, reason)
    except REFUSALS as error:
        return _page(request, token, reason, error)
    return redirect(f"/notice/{token}")


def _page(request: Request, token: str, reason: str = "", error: FndError | None = None) -> Response:
    notice = notice_for(database_of(request), settings_of(request), token)
    csrf = csrf_token(request)
    return render_bare("notice.html", error, notice=notice, reason=reason, csrf=csrf, longest=writing.LONGEST)
