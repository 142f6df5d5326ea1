"""One HTTP call to an address that the operator named: bounded, never redirected and never logged."""

import asyncio
import logging
from collections.abc import Container, Mapping
from contextvars import ContextVar
from functools import cache

import httpx

from fnd.errors import FndError, SetupError

# A compressed reply could swell past the cap before it is measured.
_HEADERS = {"Accept-Encoding": "identity", "User-Agent": "fnd"}

_calling = ContextVar("calling", default=False)
_ssl_context = cache(httpx.create_ssl_context)

# These log addresses and headers, which hold keys and posts' words.
for _name in ("httpx", "httpcore.http11", "httpcore.proxy"):
    logging.getLogger(_name).addFilter(lambda _record: not _calling.get())


class CallError(FndError):
    """A call gave no usable reply. The message is a code, which is safe to log."""


class DeadlineError(CallError):
    pass


class TooLargeError(CallError):
    pass


class StatusError(CallError):
    def __init__(self, status: int, retry_after: str = "") -> None:
        super().__init__(f"http_{status}")
        self.status, self.retry_after = status, retry_after


def checked_url(url: str, variable: str) -> str:
    """The error does not quote the address, which may hold a password."""
    try:
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and 0 <= (parsed.port or 0) < 1 << 16:
            return url
    except httpx.InvalidURL, ValueError:
        pass
    raise SetupError(f"{variable} is not a valid address; write it as https://host:port/path")


def call(
    method: str,
    url: str,
    *,
    seconds: float,
    most_bytes: int | None,
    parameters: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    content: bytes | None = None,
    statuses: Container[int] = (200,),
) -> bytes:
    """The reply's body, which is left unread if `most_bytes` is None. Raises CallError.

    `content` is sent byte for byte. This blocks, so a coroutine must run it in a thread.
    """
    tls = _ssl_context()

    async def exchange() -> bytes:
        _calling.set(True)
        # httpx's own timeouts start again with every byte. Only cancelling bounds a server that trickles.
        async with (
            asyncio.timeout(seconds),
            httpx.AsyncClient(verify=tls, headers=_HEADERS, timeout=None, follow_redirects=False) as client,
            client.stream(method, url, params=parameters, headers=headers, content=content) as response,
        ):
            if response.status_code not in statuses:
                raise StatusError(response.status_code, response.headers.get("Retry-After", ""))
            return b"" if most_bytes is None else await _body(response, most_bytes)

    try:
        return asyncio.run(exchange())
    except TimeoutError:
        raise DeadlineError("deadline") from None
    except (httpx.HTTPError, OSError) as error:
        raise CallError(type(error).__name__) from None


async def _body(response: httpx.Response, most_bytes: int) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > most_bytes:
            raise TooLargeError("too_large")
    return bytes(body)
