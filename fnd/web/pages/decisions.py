"""A decision's page, its record as a file, and undoing it."""

from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Form, Request, Response

from fnd.errors import ConflictError, ForbiddenError
from fnd.review import queue
from fnd.review.audit.dossier import decision_record
from fnd.review.deciding import decisions
from fnd.review.views.decision import read_decision
from fnd.web.pages.rendering import download, new_router, redirect, render
from fnd.web.pages.roles import Moderator, Staff, auditors, moderates
from fnd.web.parameters import Key, OptionalKey
from fnd.web.state import TheDatabase, TheSettings, wake

router = new_router()


@router.get("/decisions/{key}")
def show_decision(
    request: Request,
    user: Staff,
    database: TheDatabase,
    key: Key,
    post: OptionalKey = None,
    event: OptionalKey = None,
) -> Response:
    view = read_decision(database, key, (post or 0, event or 0))
    stands = view.decision.kind != "undo" and not view.decision.undone_by
    theirs = user.is_admin or (moderates(user) and view.decision.actor == user.name)
    return render(request, "decision.html", view=view, paged=bool(post), may_undo=stands and theirs)


@router.get("/decisions/{key}/record", dependencies=[Depends(auditors)])
def download_record(database: TheDatabase, key: Key) -> Response:
    return download(decision_record(database, key), f"decision-{key}.json", "application/json")


@router.post("/decisions/{key}/undo")
def undo(
    request: Request,
    user: Moderator,
    database: TheDatabase,
    settings: TheSettings,
    key: Key,
    retake: Annotated[bool, Form()] = False,
) -> Response:
    """With `retake` the moderator is handed the case again, if it is ready and nobody was quicker."""
    undone = decisions.undo(database, settings, key, user.name, user.is_admin)
    wake(request)
    if retake and undone.case_id:
        with suppress(ConflictError, ForbiddenError):
            queue.take(database, settings, undone.case_id, user.name, user.is_admin)
        return redirect(f"/cases/{undone.case_id}", done="undone")
    return redirect(f"/decisions/{key}", done="undone")
