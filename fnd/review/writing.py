"""Checking what people write: reasons, notes and findings."""

from fnd.errors import InputError
from fnd.posts.parsing import storable

LONGEST = 5000


def required(text: str, what: str) -> str:
    if (kept := optional(text, what)) is None:
        raise InputError(f"a {what} is required")
    return kept


def optional(text: str | None, what: str) -> str | None:
    """The text as any database can store it, or None if nothing in it can be seen."""
    text = (text or "").strip()
    if len(text) > LONGEST:
        raise InputError(f"a {what} may have at most {LONGEST:,} characters")
    return str(storable(text)) if any(each.isprintable() and each != " " for each in text) else None
