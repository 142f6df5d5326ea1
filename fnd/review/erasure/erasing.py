"""Erasure: removing for good what can name a person, from one post or from all of an author's."""

from collections import Counter
from collections.abc import Collection, Iterator

from msgspec import Struct
from sqlalchemy import Connection, select, tuple_

from fnd.errors import InputError
from fnd.review.deciding import appeal_states, inheritance
from fnd.review.erasure.findings import strike_findings
from fnd.review.erasure.traces import erase_letters, erase_sharer
from fnd.review.post_locks import lock_unerased
from fnd.store.audit.chain import seal
from fnd.store.case_totals import lock_cases, lock_grouping, refresh
from fnd.store.database import Database
from fnd.store.evidence_changes import lock_evidence
from fnd.store.forgetting.side_rows import delete_side_rows
from fnd.store.forgetting.tombstones import add_tombstones, mark_erased
from fnd.store.reading.identities import check_id, post_ids, written_by
from fnd.store.statements import among, insert_new
from fnd.store.tables import contents, follow_ups, inbox, lookup_cache, posts
from fnd.store.tables.cases import case_posts
from fnd.store.tables.decisions import appeals

BEYOND_REACH = (
    "Kafka: records on the posts and verdicts topics stay until they expire or you delete them",
    "receivers, search services and language models that were sent the post or its events",
    "backups, replicas, exported files and the files that were submitted",
    "trained bundles, and training data that holds the post",
    "the folder `reasons` under FND_HOME, where training keeps what an LLM wrote about posts: delete it",
    "other people's posts that copy or quote it",
)
_POSTGRES_PAGES = "Postgres: old row versions and the write-ahead log, until their space is used again"
_SQLITE_LOG = "SQLite: the write-ahead log, which a reader held open; run this again"
_BATCH = 200


class Erased(Struct):
    """`posts` counts those not erased before, and `removed` the rows deleted or changed, by table."""

    posts: int
    removed: dict[str, int]
    cannot_reach: list[str]


def erase(
    database: Database, *, post_id: str | None = None, author_id: str | None = None, actor: str = "operator"
) -> Erased:
    """An id that has yet to come is barred too. If this is interrupted, running it again finishes it."""
    if (post_id is None) == (author_id is None) or not (name := post_id or author_id):
        raise InputError("name either a post or an author to erase")
    check_id(name, "the id")
    id_hash = database.hash_id(name)
    with database.transaction() as connection:
        add_tombstones(connection, "post" if post_id else "author", [id_hash])
    count, removed = 0, Counter[str]()
    for keys in [[_post_key(database, id_hash)]] if post_id else _posts_by(database, name):
        removed += _bar_ids(database, keys, post_id)
        with database.transaction() as connection:
            # One erasure at a time: each may rewrite a finding, and verdicts that another is deleting.
            lock_evidence(connection)
            removed += strike_findings(connection, keys)
            lock_unerased(connection, keys)
            count += mark_erased(connection, keys, actor)
            removed += _erase_posts(connection, keys)
    if author_id:
        removed += erase_letters(database, {author_id}, []) + erase_sharer(database, author_id)
    seal(database)
    return Erased(count, dict(sorted(removed.items())), [*BEYOND_REACH, *_clear_pages(database)])


def _post_key(database: Database, id_hash: bytes) -> int:
    with database.transaction() as connection:
        connection.execute(insert_new(connection, posts).values(id_hash=id_hash))
        key: int = connection.execute(select(posts.c.key).where(posts.c.id_hash == id_hash)).scalar_one()
    return key


def _posts_by(database: Database, author_id: str) -> Iterator[list[int]]:
    key, after = contents.c.post_key, 0
    query = select(key).where(written_by(author_id)).distinct().order_by(key).limit(_BATCH)
    while True:
        with database.snapshot() as connection:
            keys = list(connection.scalars(query.where(key > after)))
        if not keys:
            return
        yield keys
        after = keys[-1]


def _bar_ids(database: Database, keys: list[int], post_id: str | None) -> Counter[str]:
    """Dead letters go first, while the ids that they might hold can still be read."""
    with database.transaction() as connection:
        ids = {post_id} if post_id else set(post_ids(connection, keys).values())
        add_tombstones(connection, "post", [database.hash_id(each) for each in ids])
    return erase_letters(database, ids, keys)


def _erase_posts(connection: Connection, keys: list[int]) -> Counter[str]:
    removed = inheritance.forget_posts(connection, keys)
    lock_grouping(connection)
    held = select(case_posts.c.case_key).where(among(connection, case_posts.c.post_key, keys))
    found = lock_cases(connection, set(connection.scalars(held)))
    removed += delete_side_rows(connection, keys) + _drop_work(connection, keys)
    pending = select(appeals.c.key).where(
        among(connection, appeals.c.post_key, keys), appeals.c.state == "open"
    )
    for appeal_key in connection.scalars(pending).all():
        appeal_states.close(connection, appeal_key, "moot")
    for case in found.values():
        if case.state == "open":  # a decided case keeps the figures that it was decided on
            refresh(connection, case.key)
    return removed


def _drop_work(connection: Connection, keys: Collection[int]) -> Counter[str]:
    """A row that a worker has locked is left to it: it waits for the post, and then finds it erased."""
    removed: Counter[str] = Counter()
    for table in (inbox, follow_ups):
        free = select(*table.primary_key).where(among(connection, table.c.post_key, keys))
        chosen = tuple_(*table.primary_key).in_(free.with_for_update(skip_locked=True))
        removed[table.name] = connection.execute(table.delete().where(chosen)).rowcount
    # Nothing says which post a cached reply was for.
    removed[lookup_cache.name] = connection.execute(lookup_cache.delete()).rowcount
    return removed


def _clear_pages(database: Database) -> list[str]:
    """Takes the deleted bytes out of SQLite's files. Returns what may still hold them."""
    if not database.is_sqlite:
        return [_POSTGRES_PAGES]
    with database.explained(), database.engine.connect() as connection:
        cursor = connection.connection.cursor()
        cursor.execute("VACUUM")  # secure_delete misses the copies that moving a row leaves behind
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        ((busy, _, _),) = cursor.fetchall()
    return [_SQLITE_LOG] if busy else []
