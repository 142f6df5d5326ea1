"""What a route takes and answers, as msgspec types. The OpenAPI document is made from these."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from fastapi import Depends, Request, Response
from msgspec import Struct

from fnd.errors import InputError
from fnd.posts.parsing import decode_json

JSON = "application/json"


class Cause(Struct):
    code: str
    message: str


class Error(Struct):
    """Every failure has this shape. `code` follows the status, and `message` is for people."""

    error: Cause


class Contract(NamedTuple):
    """`replies` maps each status to its body's type, or to None. `media` is that of the first."""

    replies: Mapping[int, object]
    media: Sequence[str]
    body: object
    body_required: bool


CONTRACTS: dict[Callable[..., Any], Contract] = {}


def answers[Endpoint: Callable[..., Any]](
    kind: object,
    status: int = 200,
    *,
    fails: Sequence[int] = (),
    others: Mapping[int, object] | None = None,
    media: Sequence[str] = (JSON,),
    body: object = None,
    body_required: bool = True,
) -> Callable[[Endpoint], Endpoint]:
    """`fails` lists the route's own failures. Those of guards, parameters and bodies are added."""

    def note(endpoint: Endpoint) -> Endpoint:
        replies = {status: kind, **(others or {}), **dict.fromkeys(fails, Error)}
        CONTRACTS[endpoint] = Contract(replies, media, body, body_required)
        return endpoint

    return note


def reply(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type=JSON)


async def _body(request: Request) -> object:
    """Read as JSON whatever its Content-Type, which `curl -d` gets wrong. No body is an empty object."""
    value = decode_json(await request.body() or b"{}")
    try:
        return msgspec.convert(value, CONTRACTS[request.scope["endpoint"]].body)
    except ValueError as error:
        raise InputError(str(error).replace("$.", "")) from None


TheBody = Depends(_body)  # of the type that `answers` names
