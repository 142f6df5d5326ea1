"""A case's posts by their platform ids, a page at a time."""

from datetime import datetime

from msgspec import Struct
from sqlalchemy import select

from fnd.errors import NotFoundError
from fnd.store.database import Database
from fnd.store.reading.identities import post_ids
from fnd.store.tables.cases import case_posts, cases


class CasePost(Struct):
    """`version` is the one that a decision binds. `id` is null once the post is erased or pruned."""

    id: str | None
    version: int
    similarity: float
    joined_at: datetime


class CasePosts(Struct):
    posts: list[CasePost]
    next: str | None


def posts_of(database: Database, case_key: int, after: int, limit: int) -> CasePosts:
    """In the order of their first arrival."""
    query = select(case_posts).where(case_posts.c.case_key == case_key, case_posts.c.post_key > after)
    with database.snapshot() as connection:
        if connection.scalar(select(cases.c.key).where(cases.c.key == case_key)) is None:
            raise NotFoundError(f"there is no case {case_key}")
        rows = connection.execute(query.order_by(case_posts.c.post_key).limit(limit + 1)).all()
        ids = post_ids(connection, [row.post_key for row in rows[:limit]])
    page = [
        CasePost(ids.get(row.post_key), row.version, row.similarity, row.joined_at) for row in rows[:limit]
    ]
    return CasePosts(page, str(rows[limit - 1].post_key) if len(rows) > limit else None)
