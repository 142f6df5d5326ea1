"""From the platform's ids to the record's keys, and back."""

import re
from collections.abc import Collection

import msgspec
from sqlalchemy import ColumnElement, Connection, func, literal_column, select

from fnd.errors import InputError
from fnd.posts.post import MAX_ID_LENGTH
from fnd.store.statements import among
from fnd.store.tables import contents

# The id comes first in a body, which spares reading the rest.
_ID = re.compile(r'\{"id":("(?:[^"\\]|\\.)*")')
_LONGEST_HEAD = len('{"id":""') + MAX_ID_LENGTH * len(r"\u0001")


def check_id(text: str, what: str) -> None:
    if re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"{what} holds a character that nothing in the record can")


def post_ids(connection: Connection, keys: Collection[int]) -> dict[int, str]:
    """Posts that have been erased or pruned are left out."""
    head = func.substr(contents.c.body, 1, _LONGEST_HEAD)
    query = select(contents.c.post_key, head).where(among(connection, contents.c.post_key, keys))
    matches = ((key, _ID.match(text)) for key, text in connection.execute(query))
    return {key: msgspec.json.decode(match[1]) for key, match in matches if match}


def written_by(author_id: str) -> ColumnElement[bool]:
    """A condition on `contents`. Its index leaves out ids that are too long for an index entry."""
    theirs = contents.c.author_id == author_id
    if len(author_id) > MAX_ID_LENGTH:
        return theirs
    return theirs & (func.length(contents.c.author_id) <= literal_column(str(MAX_ID_LENGTH)))
