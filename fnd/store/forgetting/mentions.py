"""The ids that a message may hold, though it cannot be parsed."""

import re
from collections.abc import Iterator

import msgspec

from fnd.posts.post import MAX_POST_BYTES

# A shorter value may be an id by chance, as 1 is, so it counts only where an id is expected.
_UNMISTAKABLE = 8
_TOKEN = re.compile(r'"((?:[^"\\]|\\.?)*+)"?(\s*+:)?|([^\s,;|"{}\[\]]++)', re.DOTALL)
_ID_FIELD = re.compile(r"(?:\b|_|(?<=[a-z])(?=[A-Z]))(?i:id|did|uri|rkey|author|account|parent|user)(?:\b|_)")
_PARTS = re.compile(r"[^\s,;|:=\"'{}\[\]]+")


def possible_ids(raw: bytes | None, record_key: bytes | None) -> set[str]:
    """The Kafka key, and values as JSON or a table would hold them."""
    text = (raw or b"")[:MAX_POST_BYTES].decode(errors="replace")
    return {*_values(text), *([record_key.decode(errors="replace")] if record_key else [])}


def _values(text: str) -> Iterator[str]:
    expected = True  # a row starts with its id
    for token in _TOKEN.finditer(text):
        quoted, is_name, bare = token.groups()
        value = _unescaped(quoted) if bare is None else bare
        if is_name:
            expected = bool(_ID_FIELD.search(value))
            continue
        if expected or len(value) >= _UNMISTAKABLE:
            yield value
        yield from (part for part in _PARTS.findall(value) if len(part) >= _UNMISTAKABLE)
        expected = False


def _unescaped(quoted: str) -> str:
    try:
        return msgspec.json.decode(f'"{quoted}"', type=str) if "\\" in quoted else quoted
    except msgspec.DecodeError:
        return quoted
