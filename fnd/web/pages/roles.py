"""Who may open which pages."""

from typing import Annotated

from fastapi import Depends, Path, Query

from fnd.review.queue import LAST_KEY
from fnd.review.users.accounts import User
from fnd.web.access import logged_in

staff = logged_in("moderator", "auditor")
moderators = logged_in("moderator")
auditors = logged_in("auditor")
admins = logged_in()

Staff = Annotated[User, Depends(staff)]
Moderator = Annotated[User, Depends(moderators)]
Admin = Annotated[User, Depends(admins)]
Key = Annotated[int, Path(ge=1, le=LAST_KEY)]
OptionalKey = Annotated[int | None, Query(ge=1, le=LAST_KEY)]

_SECTIONS = (
    ("/queue", "Queue", staff),
    ("/overview", "Overview", staff),
    ("/audit", "Audit", auditors),
    ("/report", "Report", auditors),
    ("/check", "Check", staff),
    ("/dead-letters", "Dead letters", admins),
)


def navigation(user: User | None) -> dict[str, str]:
    """The labels of the sections that the user may open, by path."""
    return {path: label for path, label, guard in _SECTIONS if user and user.role in (guard.roles or ())}


def moderates(user: User) -> bool:
    return user.role in (moderators.roles or ())
