"""The pages' style sheet, script and icon."""

from pathlib import Path

from fastapi import APIRouter, Depends, Request, Response
from fastapi.staticfiles import StaticFiles

from fnd.web.access import GuardedRoute, anyone

router = APIRouter(route_class=GuardedRoute, include_in_schema=False)
_FILES = StaticFiles(directory=Path(__file__).with_name("static"))


@router.get("/static/{path:path}", dependencies=[Depends(anyone)])
async def static(path: str, request: Request) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers["Cache-Control"] = "no-cache"  # kept, but checked against its ETag
    return response
