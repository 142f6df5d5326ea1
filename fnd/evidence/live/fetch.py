"""One JSON object from a search service."""

import json
from typing import Any

from fnd.errors import FndError
from fnd.http import CallError, call

MAX_REPLY_BYTES = 2 << 20

_HEADERS = {"Accept": "application/json"}


class SearchError(FndError):
    """A service gave no usable answer. The message is a code, which is safe to log."""


def get_json(url: str, parameters: dict[str, str], seconds: float) -> dict[str, Any]:
    try:
        body = call(
            "GET", url, seconds=seconds, most_bytes=MAX_REPLY_BYTES, parameters=parameters, headers=_HEADERS
        )
    except CallError as error:
        raise SearchError(str(error)) from None
    try:
        value = json.loads(body)
    except ValueError, RecursionError:
        raise SearchError("not_json") from None
    if not isinstance(value, dict):
        raise SearchError("not_an_object")
    return value
