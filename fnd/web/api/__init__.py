"""The HTTP API."""

from fastapi import APIRouter

from fnd.web.api import audit, cases, intake, operations, posts

router = APIRouter(prefix="/v1")
for _module in (intake, posts, cases, audit, operations):
    router.include_router(_module.router)
