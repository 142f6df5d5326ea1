"""Finding and locking posts for review.

Deleted posts count, unlike in the pipeline: a platform may report its own removal of a post as a deletion,
and the author can still appeal that.
"""

from collections.abc import Collection

from sqlalchemy import Connection, select

from fnd.errors import NotFoundError
from fnd.store.database import Database
from fnd.store.statements import among
from fnd.store.tables import posts

NO_POST = "no post has this id"


def find_post(database: Database, post_id: str) -> int:
    query = select(posts.c.key).where(posts.c.id_hash == database.hash_id(post_id))
    with database.snapshot() as connection:
        key: int | None = connection.scalar(query.where(posts.c.erased_at.is_(None)))
    if key is None:
        raise NotFoundError(NO_POST)
    return key


def lock_unerased(connection: Connection, keys: Collection[int]) -> set[int]:
    query = select(posts.c.key).where(among(connection, posts.c.key, keys), posts.c.erased_at.is_(None))
    return set(connection.scalars(query.order_by(posts.c.key).with_for_update()))


def lock_post(connection: Connection, key: int) -> None:
    if not lock_unerased(connection, [key]):
        raise NotFoundError(NO_POST)
