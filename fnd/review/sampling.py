"""Choosing allowed posts for a person to check, which is the only way to learn what the model misses."""

from sqlalchemy import Connection, func, select

from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.tables.cases import cases


def is_sampled(database: Database, settings: Settings, post_id: str) -> bool:
    """By a keyed hash, so that an author cannot foresee it and a replay chooses the same posts."""
    return int.from_bytes(database.hash_id(f"sample\0{post_id}")[:6]) < settings.sample_rate * 2**48


def room_for_samples(connection: Connection, settings: Settings) -> int:
    waiting = select(func.count()).where(cases.c.state == "open", cases.c.origin == "sample")
    return max(0, settings.sample_limit - connection.execute(waiting).scalar_one())
