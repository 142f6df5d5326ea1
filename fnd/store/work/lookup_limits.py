"""What spares the search services, for all workers together: a cache, and turns."""

import msgspec
from sqlalchemy import case, select

from fnd.evidence.live.reply import Reply
from fnd.store.database import Database, encode
from fnd.store.statements import clock, insert_new
from fnd.store.tables import lookup_cache, lookup_turns


def cached_reply(database: Database, digest: bytes) -> Reply | None:
    with database.snapshot() as connection:
        fresh = lookup_cache.c.expires > clock(connection)
        body = connection.scalar(select(lookup_cache.c.body).where(lookup_cache.c.digest == digest, fresh))
    return msgspec.json.decode(body, type=Reply) if body else None


def cache_reply(database: Database, digest: bytes, reply: Reply, seconds: float) -> None:
    with database.transaction() as connection:
        connection.execute(lookup_cache.delete().where(lookup_cache.c.expires <= clock(connection)))
        row = {"digest": digest, "body": encode(reply), "expires": clock(connection) + seconds}
        connection.execute(insert_new(connection, lookup_cache).values(row))


def take_turn(database: Database, service: str, interval: float) -> float:
    """Books the service's next free turn, and returns the seconds until it."""
    next_turn = lookup_turns.c.next_turn
    with database.transaction() as connection:
        now = clock(connection)
        connection.execute(insert_new(connection, lookup_turns).values(service=service, next_turn=0))
        booked = connection.execute(
            lookup_turns.update()
            .where(lookup_turns.c.service == service)
            .values(next_turn=case((next_turn > now, next_turn), else_=now) + interval)
            .returning(next_turn - now)
        )
        return max(0.0, float(booked.scalar_one()) - interval)
