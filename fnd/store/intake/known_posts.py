"""Reading and locking what is known of the posts that messages name."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, func, select, text

from fnd.posts.post import Post
from fnd.store.intake.history import History, Repeat, Version, is_update
from fnd.store.statements import among, insert_new
from fnd.store.tables import contents, posts, share_trees, versions
from fnd.store.tables.intake import repeats

_ADD_NEW = text(
    "INSERT INTO posts (id_hash, reach) SELECT decode(hash, 'hex'), reach "
    "FROM unnest(CAST(:hashes AS text[]), CAST(:reaches AS bigint[])) AS given (hash, reach) "
    "ON CONFLICT DO NOTHING RETURNING id_hash, key"
).columns(posts.c.id_hash, posts.c.key)


def lock_histories(connection: Connection, first: Mapping[bytes, Post]) -> dict[bytes, History]:
    """Adds the posts that are new and locks the rest, given the first message for each id hash.

    A new post, the usual case, needs no look-up, and no update for its reach.
    """
    if not first:
        return {}
    # Sorted, or overlapping batches deadlock.
    reaches = {id_hash: _reach(first[id_hash]) for id_hash in sorted(first)}
    histories = {id_hash: History(key, reaches[id_hash]) for id_hash, key in _add_new(connection, reaches)}
    if known := [id_hash for id_hash in first if id_hash not in histories]:
        query = select(posts).where(posts.c.id_hash.in_(known)).order_by(posts.c.key).with_for_update()
        found = {
            row.id_hash: History(
                row.key, row.reach, row.shares_revision, bool(row.deleted_at or row.erased_at)
            )
            for row in connection.execute(query)
        }
        by_key = {history.key: history for history in found.values()}
        _read_versions(connection, by_key)
        _read_repeats(connection, by_key)
        _read_shares(connection, by_key)
        histories |= found
    return histories


def read_content(connection: Connection, post_key: int, version: int) -> tuple[str | None, str] | None:
    """A version's author and body, unless retention has taken them."""
    query = select(contents).where(contents.c.post_key == post_key, contents.c.version == version)
    row = connection.execute(query).first()
    return (row.author_id, row.body) if row else None


def _add_new(connection: Connection, reaches: Mapping[bytes, int | None]) -> Sequence[tuple[bytes, int]]:
    """In order. Postgres parses two arrays far faster than a parameter for each value."""
    if connection.dialect.name == "sqlite":
        insert = insert_new(connection, posts).returning(posts.c.id_hash, posts.c.key)
        rows = [{"id_hash": id_hash, "reach": reach} for id_hash, reach in reaches.items()]
        return connection.execute(insert, rows).all()
    hashes = ",".join(id_hash.hex() for id_hash in reaches)
    counts = ",".join("NULL" if reach is None else str(reach) for reach in reaches.values())
    return connection.execute(_ADD_NEW, {"hashes": f"{{{hashes}}}", "reaches": f"{{{counts}}}"}).all()


def _reach(post: Post) -> int | None:
    """A message with nothing else must find its reach missing, or it would count as a duplicate."""
    return None if is_update(post) else post.reach


def _read_versions(connection: Connection, histories: dict[int, History]) -> None:
    same = (contents.c.post_key == versions.c.post_key) & (contents.c.version == versions.c.version)
    query = (
        select(versions, contents.c.digest, func.length(contents.c.body).label("size"))
        .outerjoin(contents, same)
        .where(among(connection, versions.c.post_key, histories))
    )
    for row in connection.execute(query):
        version = Version(row.digest, row.stream, row.position, row.size or 0, row.received_at)
        histories[row.post_key].versions[row.version] = version


def _read_repeats(connection: Connection, histories: dict[int, History]) -> None:
    for row in connection.execute(select(repeats).where(among(connection, repeats.c.post_key, histories))):
        histories[row.post_key].repeats[row.version] = Repeat(row.same_as, row.stream, row.position)


def _read_shares(connection: Connection, histories: dict[int, History]) -> None:
    query = (
        select(share_trees.c.post_key, share_trees.c.digest, share_trees.c.size)
        .where(among(connection, share_trees.c.post_key, histories))
        .order_by(share_trees.c.revision)
    )
    for post_key, digest, size in connection.execute(query):
        histories[post_key].share_digests.add(digest)
        histories[post_key].shares_size = size
