"""Who may open which pages."""

from typing import Annotated

from fastapi import Depends

from fnd.review.users.accounts import ROLES, User
from fnd.web.access import logged_in

all_users = logged_in(*ROLES)
staff = logged_in("moderator", "auditor")
moderators = logged_in("moderator")
auditors = logged_in("auditor")
admins = logged_in()

AnyUser = Annotated[User, Depends(all_users)]
Staff = Annotated[User, Depends(staff)]
Moderator = Annotated[User, Depends(moderators)]
Admin = Annotated[User, Depends(admins)]

_SECTIONS = (
    ("/queue", "Queue", staff),
    ("/overview", "Overview", staff),
    ("/audit", "Audit", auditors),
    ("/report", "Report", auditors),
    ("/check", "Check", staff),
    ("/dead-letters", "Dead letters", admins),
    ("/docs", "API", all_users),
)


def navigation(user: User | None) -> dict[str, str]:
    """The labels of the sections that the user may open, by path."""
    return {path: label for path, label, guard in _SECTIONS if user and user.role in (guard.roles or ())}


def home_of(user: User) -> str:
    return next(iter(navigation(user)))


def moderates(user: User) -> bool:
    return user.role in (moderators.roles or ())
