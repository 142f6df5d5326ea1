"""Events to a webhook, signed as Standard Webhooks 1.0 lays down."""

import base64
import hmac
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from email.utils import parsedate_to_datetime

import msgspec
import structlog

from fnd import http
from fnd.errors import SetupError
from fnd.settings import Settings
from fnd.store.outbox import KAFKA, Message

_FORM = 'FND_WEBHOOKS must be JSON like {"NAME": {"url": "https://…", "secret": "whsec_…"}}'
_OVERLOADED = {"http_429", "http_502", "http_503", "http_504"}
_LONGEST_REST_SECONDS = 900.0

log = structlog.get_logger(__name__)


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    url: str
    secret: str | list[str]


class _Envelope(msgspec.Struct):
    event_id: str


class Webhook:
    round_size = 16

    def __init__(self, name: str, url: str, keys: list[bytes], seconds: float) -> None:
        self.name = name
        self.needs_rest, self.asked_rest = False, 0.0
        self._url, self._keys, self._seconds = url, keys, seconds
        self._pool = ThreadPoolExecutor(self.round_size)

    def send(self, messages: list[Message]) -> list[int]:
        """Posts them all at once, and returns the keys of those that failed."""
        outcomes = zip(messages, self._pool.map(self._post, messages), strict=True)
        errors = {message.event_key: error for message, error in outcomes if error}
        failed = {key: str(error) for key, error in errors.items()}
        self.asked_rest = max(map(_asked_rest, errors.values()), default=0.0)
        self.needs_rest = len(failed) == len(messages) or not _OVERLOADED.isdisjoint(failed.values())
        if failed:
            log.warning("webhook_failed", receiver=self.name, reasons=dict(Counter(failed.values())))
        return list(failed)

    def close(self) -> None:
        self._pool.shutdown()

    def _post(self, message: Message) -> http.CallError | None:
        body = message.body.encode()
        event_id = msgspec.json.decode(body, type=_Envelope).event_id
        headers = {"Content-Type": "application/json", **_signed(self._keys, event_id, body)}
        try:
            http.call(
                "POST",
                self._url,
                seconds=self._seconds,
                most_bytes=None,
                headers=headers,
                content=body,
                statuses=range(200, 300),
            )
        except http.CallError as error:
            return error
        return None


def _asked_rest(error: http.CallError) -> float:
    """`Retry-After`, which is seconds or a date. Only an overload counts: any other may concern one event."""
    if not isinstance(error, http.StatusError) or str(error) not in _OVERLOADED:
        return 0.0
    asked = error.retry_after
    try:
        seconds = (
            float(asked) if asked.isdecimal() else parsedate_to_datetime(asked).timestamp() - time.time()
        )
    except ValueError, OverflowError:
        return 0.0
    return min(max(0.0, seconds), _LONGEST_REST_SECONDS)


def configured_webhooks(settings: Settings) -> list[Webhook]:
    """No error quotes the setting, since any part of it may be a secret in the wrong place."""
    try:
        entries = msgspec.json.decode(settings.webhooks or "{}", type=dict[str, _Entry])
    except msgspec.DecodeError, UnicodeError:
        raise SetupError(_FORM) from None
    return [_webhook(name, entry, settings.webhook_timeout_seconds) for name, entry in entries.items()]


def _webhook(name: str, entry: _Entry, seconds: float) -> Webhook:
    if name == KAFKA or not re.fullmatch("[a-z0-9_-]{1,32}", name):
        raise SetupError(f"FND_WEBHOOKS: a name is 1 to 32 of a-z, 0-9, _ and -, and is not {KAFKA}")
    secrets = entry.secret if entry.secret and isinstance(entry.secret, list) else [str(entry.secret)]
    url = http.checked_url(entry.url, f"FND_WEBHOOKS: the url of {name}")
    return Webhook(name, url, [_key(name, secret) for secret in secrets], seconds)


def _key(name: str, secret: str) -> bytes:
    digits = secret.removeprefix("whsec_").rstrip("=")
    try:
        key = base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        key = b""
    if not secret.startswith("whsec_") or not 24 <= len(key) <= 64:
        raise SetupError(
            f"FND_WEBHOOKS: the secret of {name} must be whsec_ and 24 to 64 bytes in base64; "
            "`echo whsec_$(openssl rand -base64 32)` makes one"
        )
    return key


def _signed(keys: list[bytes], event_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    content = f"{event_id}.{timestamp}.".encode() + body
    signatures = (base64.b64encode(hmac.digest(key, content, "sha256")).decode() for key in keys)
    return {
        "webhook-id": event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{signature}" for signature in signatures),
    }
