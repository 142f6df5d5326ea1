"""Logging in and out, and changing one's own password."""

import re
from typing import Annotated

from fastapi import Depends, Form, Query, Request, Response

from fnd.errors import InputError
from fnd.review.users.login import MIN_PASSWORD_LENGTH
from fnd.web import sessions
from fnd.web.access import anyone
from fnd.web.pages.forms import REFUSALS
from fnd.web.pages.rendering import new_router, redirect, render
from fnd.web.pages.roles import AnyUser, all_users, home_of

router = new_router()

# Browsers read `//host` and `/\host` as another site, and drop tabs and newlines first.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")

Typed = Annotated[str, Form()]


@router.get("/")
def home(user: AnyUser) -> Response:
    return redirect(home_of(user))


@router.get("/login", dependencies=[Depends(anyone)])
def login_form(request: Request, target: Annotated[str, Query(alias="next")] = "") -> Response:
    return render(request, "login.html", next=target)


@router.post("/login", dependencies=[Depends(anyone)])
def log_in(
    request: Request, name: Typed = "", password: Typed = "", target: Annotated[str, Form(alias="next")] = ""
) -> Response:
    try:
        user, session = sessions.log_in(request, name.strip(), password)
    except REFUSALS as error:
        return render(request, "login.html", error, next=target, name=name)
    response = redirect(target if _OWN_PATH.fullmatch(target) else home_of(user))
    sessions.hand_over(request, response, session)
    return response


@router.post("/logout", dependencies=[Depends(all_users)])
def log_out(request: Request) -> Response:
    response = redirect("/login")
    sessions.log_out(request, response)
    return response


@router.get("/password", dependencies=[Depends(all_users)])
def password_form(request: Request) -> Response:
    return render(request, "password.html", shortest=MIN_PASSWORD_LENGTH)


@router.post("/password")
def change_password(
    request: Request, user: AnyUser, current: Typed = "", new: Typed = "", again: Typed = ""
) -> Response:
    try:
        if new != again:
            raise InputError("the two new passwords differ")
        sessions.change_password(request, user, current, new)
    except REFUSALS as error:
        return render(request, "password.html", error, shortest=MIN_PASSWORD_LENGTH)
    return redirect("/password", done="password")
