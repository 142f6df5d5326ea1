"""Making and hashing passwords, tokens and sessions."""

import hashlib
import secrets
from functools import cache
from threading import BoundedSemaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

_HASHER = PasswordHasher()
_HASHING = BoundedSemaphore(2)  # each hash takes 64 MiB


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def new_token() -> str:
    """The prefix lets secret scanners find one that has leaked."""
    return f"fnd_{new_secret()}"


def new_password() -> str:
    return "-".join(secrets.token_hex(3) for _ in range(4))


def digest(secret: str) -> bytes:
    """For 256 random bits, which need no slow hash."""
    return hashlib.sha256(_encoded(secret)).digest()


def hash_password(password: str) -> str:
    with _HASHING:
        return _HASHER.hash(_encoded(password))


def is_password(password: str, stored: str | None) -> bool:
    """Takes as long without a stored hash, so that the time does not tell which names exist."""
    decoy = _decoy()
    try:
        with _HASHING:
            return _HASHER.verify(stored or decoy, _encoded(password))
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return hash_password(new_secret())


def _encoded(secret: str) -> bytes:
    return secret.encode(errors="surrogatepass")
