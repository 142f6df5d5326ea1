"""Giving dead letters another try."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import select, union

from fnd.errors import ConflictError, NotFoundError
from fnd.posts.mappings.loading import mappings_by_topic
from fnd.posts.mappings.mapping import Mapping
from fnd.posts.mappings.messages import read_message
from fnd.posts.post import Post, Rejected, Skipped
from fnd.settings import Settings
from fnd.store.audit.events import lock_posts
from fnd.store.database import Database
from fnd.store.forgetting.retention import PRUNED
from fnd.store.intake.dead_letters import DeadLetter, read_dead_letters, remove_dead_letter
from fnd.store.intake.history import FILE_STREAM, ROW_NUMBER_TAKEN, Arrival, is_update
from fnd.store.intake.known_posts import read_content
from fnd.store.intake.receiving import receive
from fnd.store.statements import Values
from fnd.store.tables import inbox, posts, verdicts, versions
from fnd.store.work.requeue import requeue


def replay(database: Database, key: int, letter: DeadLetter, mapping: Mapping | None) -> Values:
    """Counts what became of it. One that is still refused stays a dead letter, and `cause` says why."""
    if letter.cause == PRUNED:  # nothing is left to try
        return {"dead_letters": 1, "cause": letter.cause}
    if letter.raw is None:
        return {_queue_again(database, key, letter): 1}
    if letter.cause == ROW_NUMBER_TAKEN:  # it would pass for an edit of the other post
        return {"dead_letters": 1, "cause": letter.cause}
    if letter.post_key is not None:  # it was mapped before it was refused, and is kept in fnd's own format
        mapping = None
    messages = read_message(letter.raw, mapping, letter.record_key, letter.timestamp_ms)
    if len(messages) == 1 and isinstance(messages[0], Rejected):
        return {"dead_letters": 1, "cause": messages[0].cause}
    refused: list[DeadLetter] = []
    arrivals = _arrivals(database, letter, messages, timed=bool(mapping and mapping.timed))
    outcomes = receive(database, arrivals, refused.append, replaces=key)
    counted: Values = {str(name): count for name, count in outcomes.items()}
    return counted | ({"cause": refused[0].cause} if refused else {})


def replay_by_key(database: Database, settings: Settings, key: int) -> Values:
    """As `replay`, with the mapping that the settings give the letter's topic."""
    if (stored := next(read_dead_letters(database, [key]), None)) is None:
        raise NotFoundError(f"no dead letter has the key {key}")
    if not (topic := topic_to_map(stored.letter)):
        return replay(database, key, stored.letter, None)
    if topic not in settings.posts_topics:
        raise ConflictError(
            f"FND_KAFKA_POSTS_TOPIC does not name {topic}: use `fnd dead-letters replay {key} --mapping NAME`"
        )
    return replay(
        database, key, stored.letter, mappings_by_topic(settings.mapping, settings.posts_topics)[topic]
    )


def topic_to_map(letter: DeadLetter) -> str | None:
    """The Kafka topic whose mapping a replay needs, if it needs one."""
    if letter.raw is None or letter.post_key is not None or not letter.stream:
        return None
    return None if letter.stream.startswith(FILE_STREAM) else letter.stream.partition("/")[0]


def _arrivals(
    database: Database, letter: DeadLetter, messages: Sequence[Post | Rejected | Skipped], timed: bool
) -> list[Arrival]:
    current = (Skipped() if _is_overtaken(database, letter, each) else each for each in messages)
    return [
        Arrival(message, letter.stream, letter.position, timed=timed, sent_ms=letter.timestamp_ms)
        for message in current
    ]


def _is_overtaken(database: Database, letter: DeadLetter, message: Post | Rejected | Skipped) -> bool:
    """Content without a version is numbered as it arrives, so it would undo an edit that followed it."""
    if not isinstance(message, Post) or message.version is not None or message.deleted or is_update(message):
        return False
    post_key = select(posts.c.key).where(posts.c.id_hash == database.hash_id(message.id)).scalar_subquery()
    later = select(versions.c.version).where(
        versions.c.post_key == post_key,
        versions.c.stream == letter.stream,
        versions.c.position > (letter.position or 0),
    )
    with database.snapshot() as connection:
        return connection.scalar(later.limit(1)) is not None


def _queue_again(database: Database, key: int, letter: DeadLetter) -> str:
    post_key, version = letter.post_key, letter.version
    assert post_key is not None and version is not None
    given, waiting = (
        select(table.c.post_key).filter_by(post_key=post_key, version=version, cause="first")
        for table in (verdicts, inbox)
    )
    with database.transaction() as connection:
        live = lock_posts(connection, [post_key])
        if not (remove_dead_letter(connection, key) and live and read_content(connection, post_key, version)):
            return "skipped"
        cause = "retry" if connection.scalar(union(given, waiting)) else "first"
        requeue(connection, post_key, version, cause, datetime.now(UTC))
    return "queued"
