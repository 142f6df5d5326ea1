"""From a message or a file's record to a validated post."""

import json
import re
from collections.abc import Mapping, Sized
from datetime import datetime
from functools import lru_cache
from typing import Any

import msgspec

from fnd.errors import InvalidPostError
from fnd.posts.cells import NO_VALUE, id_in_float, truth, whole_number
from fnd.posts.dates import parse_date
from fnd.posts.post import MAX_ID_LENGTH, MAX_JSON_DEPTH, MAX_POST_BYTES, MAX_SHARES, TOO_LARGE, Post

NO_FIELDS = "no `text`, `title` or other field of a post"
_TOO_DEEP = f"JSON may be nested at most {MAX_JSON_DEPTH} deep"

_FIELDS = frozenset(Post.__struct_fields__)
OTHER_NAMES = {
    "title": ("headline",),
    "text": ("tweet", "content", "statement", "body"),
    "url": ("news_url",),
}
_FIELD_NAMES = _FIELDS.union(*OTHER_NAMES.values())
_NOT_WORDS = frozenset({"version", "reach", "deleted", "published_at", "followers", "account_age_days"})
_WORDS = ("id", "title", "text", "author", "author_id")
_CELL_READERS = {"reach": whole_number, "version": whole_number, "deleted": truth}
_LONGEST_NAME = 200  # so that the cache of names holds no long text
_PYTHON_LIST = re.compile(r"\[(?:'[^']*+',?\s*+)++\]")  # as pandas writes a list into a cell
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def parse_message(raw: bytes) -> Post:
    """The post in one JSON message. Raises InvalidPostError."""
    return parse_post(decode_json(raw))


def decode_json(raw: bytes) -> Any:
    if len(raw) > MAX_POST_BYTES:
        raise InvalidPostError(TOO_LARGE)
    try:
        # The standard decoder takes the lone surrogates that cut-off emoji leave; faster ones refuse them.
        value = json.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InvalidPostError(f"not UTF-8 text (byte {error.start})") from None
    except ValueError as error:
        raise InvalidPostError(f"not valid JSON: {error}") from None
    except RecursionError:
        raise InvalidPostError(_TOO_DEEP) from None
    if raw.count(b"[") + raw.count(b"{") > MAX_JSON_DEPTH:
        _check_depth(value)
    return value


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        containers = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        level = [child for container in containers for child in container]
    if any(isinstance(each, dict | list) for each in level):
        raise InvalidPostError(_TOO_DEEP)


def field_name(heading: str) -> str:
    """`Published At` and `published-at` both name `published_at`."""
    return _field_name(heading[:_LONGEST_NAME])


@lru_cache(maxsize=1024)
def _field_name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.lstrip("\ufeff").strip().lower())


def parse_post(record: Any, default_id: int | str | None = None, day_first: bool | None = None) -> Post:
    """The post that a decoded record describes. Raises InvalidPostError."""
    if not isinstance(record, Mapping):
        raise InvalidPostError(f"a post is a JSON object, not {_kind(record)}")
    named = _named(record)
    fields = _present({name: value for name, value in named.items() if name in _FIELDS})
    if not (named.keys() & (_FIELDS - {"id"})):
        raise InvalidPostError(NO_FIELDS)
    if default_id is not None:
        fields.setdefault("id", default_id)
    try:
        post = msgspec.convert(storable(_coerce(fields, day_first)), Post, strict=False)
    except (ValueError, RecursionError) as error:
        raise InvalidPostError(str(error).replace("$.", "")) from None
    _check_limits(post)
    return post


def has_id(record: Mapping[Any, Any]) -> bool:
    return bool(_present({"id": _named(record).get("id")}))


def _named(record: Mapping[Any, Any]) -> dict[str, Any]:
    """Values by field name. The exact name wins over another spelling, and that over another name."""
    if _FIELDS.issuperset(record):
        return dict(record)
    named = {field_name(str(key)): value for key, value in record.items()}
    named.update((name, record[name]) for name in _FIELD_NAMES.intersection(record))
    for name, others in OTHER_NAMES.items():
        for other in others:
            if isinstance(named.get(other), str) and _is_missing(named.get(name)):
                named[name] = named[other]
    return named


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    """Without what stands for no value, and without the spaces around numbers."""
    present = {}
    for name, value in fields.items():
        if name in _NOT_WORDS and isinstance(value, str):
            value = "" if value.strip().lower() in NO_VALUE else value.strip()
        if not _is_missing(value):
            present[name] = value
    return present


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | datetime):
        return value != value  # NaN and NaT, which pandas puts in empty cells
    return value is None or (isinstance(value, str) and not value)


def _kind(value: Any) -> str:
    return {list: "a list", str: "a string", type(None): "null"}.get(type(value), "a single value")


def _coerce(fields: dict[str, Any], day_first: bool | None) -> dict[str, Any]:
    """Takes the forms that tables and loosely typed JSON give a field."""
    for name in _WORDS:
        if type(fields.get(name)) is int:
            fields[name] = str(fields[name])
        elif type(number := fields.get(name)) is float:
            fields[name] = id_in_float(name, number) if name.endswith("id") else str(number)
    for name, read in _CELL_READERS.items():
        if type(fields.get(name)) is str:
            fields[name] = read(name, fields[name])
    if isinstance(fields.get("id"), str) and _UNSTORABLE.search(fields["id"]):
        # Mending it as text is mended could merge two posts.
        raise ValueError("`id` holds a NUL or a lone surrogate")
    if "published_at" in fields:
        try:
            fields["published_at"] = parse_date(fields["published_at"], day_first)
        except ValueError as error:
            raise ValueError(f"`published_at`: {error}") from None
    for name in ("links", "shares"):
        if isinstance(cell := fields.get(name), str):
            fields[name] = _listed(name, cell)
    if isinstance(fields.get("shares"), list):
        _check_shares(fields["shares"])
        fields["shares"] = [_coerce_share(share) for share in fields["shares"]]
    return fields


def _listed(name: str, cell: str) -> Any:
    if len(cell) > MAX_POST_BYTES:
        raise InvalidPostError(TOO_LARGE)
    if not cell.startswith("["):
        return cell.split()
    if name == "links" and _PYTHON_LIST.fullmatch(cell):
        return cell.split("'")[1::2]
    try:
        return decode_json(storable(cell).encode())
    except InvalidPostError as error:
        raise InvalidPostError(f"`{name}`: {error}") from None


def _check_shares(shares: Sized) -> None:
    if len(shares) > MAX_SHARES:
        raise InvalidPostError(f"a post may have at most {MAX_SHARES:,} shares")


def _coerce_share(share: Any) -> Any:
    if not isinstance(share, dict):
        return share
    return {
        name: str(value) if name in ("account", "parent") and type(value) is int else value
        for name, value in _present(share).items()
    } | _delay(share)


def _delay(share: dict[str, Any]) -> dict[str, Any]:
    """A delay of NaN is kept, to be refused: left out, it would count as no delay at all."""
    return {} if share.get("delay_seconds") is None else {"delay_seconds": share["delay_seconds"]}


def storable(value: Any) -> Any:
    """Replaces what no database stores, one character for one, so that offsets hold."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {name: storable(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [storable(each) for each in value]
    return value


def _check_limits(post: Post) -> None:
    if len(post.id) > MAX_ID_LENGTH:
        raise InvalidPostError(f"`id` may have at most {MAX_ID_LENGTH} characters")
    _check_shares(post.shares)
    if len(msgspec.msgpack.encode(post)) > MAX_POST_BYTES:
        raise InvalidPostError(TOO_LARGE)
