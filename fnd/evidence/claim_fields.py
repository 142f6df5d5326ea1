"""From a ClaimReview or a table's row to a validated claim. Raises InvalidPostError."""

import hashlib
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from fnd.errors import InvalidPostError
from fnd.evidence.claim import Claim
from fnd.evidence.ratings import fold_rating
from fnd.posts.cells import id_in_float
from fnd.posts.dates import parse_date
from fnd.posts.entities import unescaped
from fnd.posts.parsing import field_name, storable
from fnd.posts.post import MAX_ID_LENGTH

ROW_FIELDS = ("id", "claim", "title", "rating", "url", "publisher", "reviewed_at")
MAX_FIELD_LENGTH = 10_000


def claim_from_review(review: Mapping[str, Any]) -> Claim:
    """The review's `@id` is not used: sites give one to all the reviews on a page."""
    text = _markup_text(review.get("claimReviewed"))
    if not text:
        raise InvalidPostError("a ClaimReview without `claimReviewed`")
    ratings = (_name(each, "alternateName", "name") for each in _listed(review.get("reviewRating")))
    return claim_from_row(
        {
            "claim": text,
            "title": _name(review, "name", "headline"),
            "rating": "; ".join(filter(None, ratings)),
            "url": _literal(review.get("url")),
            "publisher": _name(_first(review.get("author")), "name"),
            "reviewed_at": _literal(review.get("datePublished")),
        }
    )


def claim_from_row(row: Mapping[str, Any]) -> Claim:
    """The keys are `ROW_FIELDS`, and only `claim` is required. An unusable `url` or date is left out."""
    named = {field_name(name): value for name, value in row.items()} | dict(row)
    cells = {name: _cell(name, named.get(name)) for name in ROW_FIELDS}
    text = " ".join(cells["claim"].split())
    if not any(map(str.isalnum, text)):
        raise InvalidPostError("no `claim`")
    if len(cells["id"]) > MAX_ID_LENGTH:
        raise InvalidPostError(f"`id` may have at most {MAX_ID_LENGTH} characters")
    url = usable_address(cells["url"])
    return Claim(
        id=cells["id"] or hashlib.blake2b(f"{url or ''}\n{text}".encode(), digest_size=8).hexdigest(),
        text=text,
        title=" ".join(cells["title"].split()),
        rating=fold_rating(cells["rating"]),
        rated_as=" ".join(cells["rating"].split()),
        url=url,
        publisher=" ".join(cells["publisher"].split()) or _host(cells["url"]),
        reviewed_at=usable_date(cells["reviewed_at"]),
    )


def usable_address(value: object) -> str | None:
    """`value`, if it is an http(s) address that a person may be shown as a link."""
    return value if isinstance(value, str) and len(value) <= MAX_FIELD_LENGTH and _host(value) else None


def usable_date(text: str) -> datetime | None:
    try:
        return parse_date(text) if text else None
    except ValueError:
        return None


def publisher_host(written: str) -> str | None:
    """`https://www.Example.org/checks` and `example.org` both give `example.org`."""
    return _host(written if "://" in written else f"https://{written}")


def is_published_on(claim: Claim, hosts: Collection[str]) -> bool:
    """By the check's address, subdomains included. Its author's name is anyone's to write."""
    own = f".{_host(claim.url or '')}" if claim.url else ""
    return any(own.endswith(f".{host}") for host in hosts)


def _host(url: str) -> str | None:
    # Browsers read a backslash as a slash, and would go to another host than urlsplit names.
    if not url.isprintable() or "\\" in url:
        return None
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or " " in parts.hostname:
        return None
    return parts.hostname.rstrip(".").removeprefix("www.")


def _cell(name: str, value: Any) -> str:
    if value is None or value != value:  # NaN, which pandas puts in empty cells
        return ""
    if isinstance(value, dict | list):
        raise InvalidPostError(f"`{name}` must be text, not a list or an object")
    if isinstance(value, float):
        value = id_in_float(name, value) if name == "id" else str(value).removesuffix(".0")
    text: str = storable(str(value)).strip()
    if len(text) > MAX_FIELD_LENGTH:
        raise InvalidPostError(f"`{name}` may have at most {MAX_FIELD_LENGTH:,} characters")
    return text


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _first(value: Any) -> Any:
    return next(iter(_listed(value)), None)


def _literal(value: Any) -> str:
    """JSON-LD may give any value as a list, or wrapped in an object."""
    value = _first(value)
    if isinstance(value, Mapping):
        value = value.get("@value", value.get("@id"))
    return str(value) if isinstance(value, str | int | float) else ""


def _markup_text(value: Any) -> str:
    return unescaped(_literal(value)).strip()


def _name(thing: Any, *keys: str) -> str:
    if not isinstance(thing, Mapping):
        return _markup_text(thing)
    return next(filter(None, (_markup_text(thing.get(key)) for key in keys)), "")
