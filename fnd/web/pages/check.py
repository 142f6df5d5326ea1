"""Pasting a post to see its verdict."""

from typing import Annotated

from fastapi import Depends, Form, Request, Response
from pydantic import BaseModel

from fnd.errors import InputError
from fnd.posts.parsing import parse_post
from fnd.web.pages.forms import REFUSALS, Lines
from fnd.web.pages.rendering import new_router, render
from fnd.web.pages.roles import staff
from fnd.web.state import TheChecker

router = new_router()


class Pasted(BaseModel):
    text: Lines = ""
    title: str = ""
    url: str = ""
    author: str = ""


@router.get("/check", dependencies=[Depends(staff)])
def check_form(request: Request) -> Response:
    return render(request, "check.html", pasted=Pasted())


@router.post("/check", dependencies=[Depends(staff)])
def check(request: Request, checker: TheChecker, pasted: Annotated[Pasted, Form()]) -> Response:
    fields = {name: value for name, value in pasted if value.strip()}
    try:
        if not fields.keys() - {"author"}:
            raise InputError("paste a text, a title or an address")
        post = parse_post(fields, "pasted")
    except REFUSALS as error:
        return render(request, "check.html", error, pasted=pasted)
    return render(request, "check.html", pasted=pasted, post=post, verdict=checker.check([post])[0])
