"""The OpenAPI document. FastAPI describes the parameters, and the routes' contracts the rest."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import msgspec
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.routing import iter_route_contexts

from fnd.review.users.accounts import ROLES
from fnd.web.access import Guard, GuardedRoute
from fnd.web.contract import CONTRACTS, JSON, Contract, Error

Node = dict[str, Any]

_MEANINGS = {
    200: "Done",
    201: "Created",
    202: "Accepted",
    204: "Nothing to return",
    401: "No token, or one that is unknown or revoked",
    403: "This user may not",
    404: "No such thing",
    409: "It no longer fits the record",
    413: "The request is too large",
    422: "A parameter or the body is not valid",
    429: "Too many: wait as Retry-After says",
    503: "The database is unavailable",
}
_RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait", "schema": {"type": "integer"}}}


def describe(app: FastAPI) -> Node:
    document = get_openapi(title="fnd", version=version("fnd"), routes=app.routes)
    slots: list[tuple[Node, object]] = []
    for route in iter_route_contexts(app.routes):
        if route.include_in_schema and isinstance(declared := route.original_route, GuardedRoute):
            (operation,) = (
                document["paths"][route.path_format][each.lower()] for each in declared.methods or ()
            )
            _name(operation, declared)
            slots += _complete(operation, CONTRACTS[declared.endpoint], declared.guard)
    # All in one call, which tells apart types that share a name.
    schemas, components = msgspec.json.schema_components(
        [kind for _, kind in slots], ref_template="#/components/schemas/{name}"
    )
    for (slot, _), schema in zip(slots, schemas, strict=True):
        slot["schema"] = schema
    schemes = {"token": {"type": "http", "scheme": "bearer", "description": "From `fnd users add`"}}
    document["components"] = {"schemas": components, "securitySchemes": schemes}
    plain: Node = msgspec.to_builtins(document)
    return plain


def _name(operation: Node, route: GuardedRoute) -> None:
    summary, _, rest = " ".join(route.description.split()).partition(". ")
    operation.update(operationId=route.name, summary=summary.rstrip("."), description=rest)


def _complete(operation: Node, contract: Contract, guard: Guard) -> Iterator[tuple[Node, object]]:
    """Yields each place that awaits a schema, with its type."""
    replies = dict(contract.replies)
    if guard.roles is not None:
        operation["security"] = [{"token": []}]
        operation["x-roles"] = [role for role in ROLES if role in guard.roles]
        replies |= dict.fromkeys((401, 503) if len(guard.roles) == len(ROLES) else (401, 403, 503), Error)
    if contract.body:
        replies |= {413: Error, 422: Error}
        operation["requestBody"] = {"required": contract.body_required, "content": {JSON: {}}}
        yield operation["requestBody"]["content"][JSON], contract.body
    if operation.get("parameters"):
        replies[422] = Error
    operation["responses"] = {}
    for status, kind in sorted(replies.items()):
        response: Node = operation["responses"].setdefault(str(status), {"description": _MEANINGS[status]})
        if status in (429, 503) and kind is Error:
            response["headers"] = _RETRY_AFTER
        for media in () if kind is None else contract.media if status < 300 else (JSON,):
            yield response.setdefault("content", {}).setdefault(media, {}), kind
