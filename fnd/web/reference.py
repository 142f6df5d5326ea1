"""The API's reference: the OpenAPI document, and a page made from it."""

from functools import lru_cache
from typing import NamedTuple

from fastapi import APIRouter, Depends, Request, Response

from fnd.web.access import GuardedRoute, with_token_or_login
from fnd.web.contract import reply
from fnd.web.openapi import Node, describe
from fnd.web.pages.rendering import render

_readers = with_token_or_login("service", "moderator", "auditor")
_document = lru_cache(maxsize=1)(describe)

router = APIRouter(route_class=GuardedRoute, include_in_schema=False, dependencies=[Depends(_readers)])


class Call(NamedTuple):
    method: str
    path: str
    operation: Node


@router.get("/openapi.json")
def openapi(request: Request) -> Response:
    return reply(_document(request.app))


@router.get("/docs")
def docs(request: Request) -> Response:
    document = _document(request.app)
    sections: dict[str, list[Call]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            sections.setdefault(operation["tags"][0], []).append(Call(method.upper(), path, operation))
    return render(request, "reference.html", sections=sections, schemas=document["components"]["schemas"])
