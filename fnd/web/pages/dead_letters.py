"""Dead letters, and replaying one."""

from itertools import islice

from fastapi import Depends, Request, Response

from fnd.errors import ConflictError, FndError
from fnd.store.database import Database
from fnd.store.intake import redelivery
from fnd.store.intake.dead_letters import describe, read_dead_letters
from fnd.web.pages.forms import REFUSALS
from fnd.web.pages.rendering import new_router, redirect, render
from fnd.web.pages.roles import admins
from fnd.web.parameters import Key, OptionalKey
from fnd.web.state import TheDatabase, TheSettings, wake

router = new_router()

_PAGE = 25


@router.get("/dead-letters", dependencies=[Depends(admins)])
def show_dead_letters(request: Request, database: TheDatabase, after: OptionalKey = None) -> Response:
    return _page(request, database, after)


@router.post("/dead-letters/{key}/replay", dependencies=[Depends(admins)])
def replay(
    request: Request, database: TheDatabase, settings: TheSettings, key: Key, after: OptionalKey = None
) -> Response:
    try:
        if cause := redelivery.replay_by_key(database, settings, key).get("cause"):
            raise ConflictError(f"letter {key} is still refused: {cause}")
    except REFUSALS as error:
        return _page(request, database, after, error)
    wake(request)
    return redirect("/dead-letters", done="replayed", after=after)


def _page(request: Request, database: Database, after: int | None, error: FndError | None = None) -> Response:
    stored = list(islice(read_dead_letters(database, after=after or 0), _PAGE + 1))
    letters = [describe(database, each, with_raw=True) for each in stored[:_PAGE]]
    return render(request, "dead_letters.html", error, letters=letters, after=after, more=len(stored) > _PAGE)
