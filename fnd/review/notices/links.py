"""The signed link to a post's notice. It holds the post's key in the record, never the platform's id."""

import base64
import hmac
import re

from sqlalchemy import Connection, select

from fnd.errors import NotFoundError
from fnd.settings import Settings
from fnd.store.tables import hash_keys

_KEY_BYTES, _SIGNATURE_BYTES = 8, 16
_TOKEN = re.compile(r"[A-Za-z0-9_-]{32}")

NO_NOTICE = "there is no notice at this address"


def read_secret(connection: Connection) -> bytes:
    query = select(hash_keys.c.secret).where(hash_keys.c.name == "notice")
    return bytes(connection.execute(query).scalar_one())


def sign(secret: bytes, post_key: int) -> str:
    key = post_key.to_bytes(_KEY_BYTES)
    return base64.urlsafe_b64encode(key + hmac.digest(secret, key, "sha256")[:_SIGNATURE_BYTES]).decode()


def post_key_of(connection: Connection, token: str) -> int:
    if _TOKEN.fullmatch(token):
        post_key = int.from_bytes(base64.urlsafe_b64decode(token)[:_KEY_BYTES])
        if hmac.compare_digest(token, sign(read_secret(connection), post_key)):
            return post_key
    raise NotFoundError(NO_NOTICE)


def notice_url(settings: Settings, token: str) -> str:
    return f"{(settings.public_url or '').rstrip('/')}/notice/{token}"
