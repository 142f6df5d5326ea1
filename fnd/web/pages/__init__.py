"""The review console and the author's notice."""

from fnd.web.pages import (
    account,
    audit,
    cases,
    check,
    dead_letters,
    decisions,
    notice,
    overview,
    queue,
    report,
)
from fnd.web.pages.failure import error_page
from fnd.web.pages.rendering import compile_templates, new_router

__all__ = ["compile_templates", "error_page", "router"]

router = new_router()
for _module in (account, queue, cases, decisions, notice, audit, report, overview, dead_letters, check):
    router.include_router(_module.router)
