"""Bundles by id, for workers that share no folder and for replaying a verdict."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import Connection, select

from fnd.errors import SetupError
from fnd.models.bundle import Bundle, parse_bundle
from fnd.store.database import Database
from fnd.store.statements import insert_new
from fnd.store.tables.bundles import bundle_files

# Postgres's driver holds several copies of a value, as hexadecimal, and the server refuses 1 GB of that.
_PIECE_BYTES = 4 << 20


def store_bundle(database: Database, bundle: Bundle) -> None:
    """Also mends a stored copy that is damaged."""
    with database.snapshot() as connection:
        stored = _files(connection, bundle.id)
    if stored == bundle.files:
        return
    with database.transaction() as connection:
        if stored:
            connection.execute(bundle_files.delete().where(bundle_files.c.bundle_id == bundle.id))
        for name, piece in _pieces(bundle):
            row = {"bundle_id": bundle.id, "name": name, "content": piece}
            connection.execute(insert_new(connection, bundle_files), [row])


def fetch_bundle(database: Database, bundle_id: str) -> Bundle | None:
    """None if it was never stored. Raises SetupError if what is stored does not have this id."""
    with database.snapshot() as connection:
        files = _files(connection, bundle_id)
    if not files:
        return None
    place = f"the database's copy of {bundle_id}"
    mend = "`fnd models register` its folder, or restart a worker that has it as its FND_MODEL"
    bundle = parse_bundle(files, place, mend)
    if bundle.id != bundle_id:
        raise SetupError(f"{place} has been altered; {mend}")
    return bundle


def stored_bundle(database: Database, bundle_id: str) -> Bundle:
    """As `fetch_bundle`, for one that should be there."""
    if (bundle := fetch_bundle(database, bundle_id)) is None:
        raise SetupError(f"bundle {bundle_id} is not in the database; `fnd models register` its folder")
    return bundle


def _pieces(bundle: Bundle) -> Iterator[tuple[str, bytes]]:
    # In one order everywhere, or two workers that store the same bundle deadlock.
    for name, content in sorted(bundle.files.items()):
        for number, start in enumerate(range(0, len(content), _PIECE_BYTES)):
            yield f"{name}#{number:04}" if number else name, content[start : start + _PIECE_BYTES]


def _files(connection: Connection, bundle_id: str) -> dict[str, bytes]:
    own, pieces = bundle_files.c.bundle_id == bundle_id, defaultdict(list)
    for name in sorted(connection.scalars(select(bundle_files.c.name).where(own)).all()):
        query = select(bundle_files.c.content).where(own, bundle_files.c.name == name)
        pieces[name.partition("#")[0]].append(connection.execute(query).scalar_one())
    return {name: b"".join(parts) for name, parts in pieces.items()}
