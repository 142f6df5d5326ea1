"""Taking messages in: each becomes a version, an update, a delete, a duplicate or a dead letter."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

import msgspec
from sqlalchemy import Connection, Table, bindparam

from fnd.errors import InvalidPostError
from fnd.posts.post import Post, Rejected, Skipped
from fnd.store.audit.events import append_events
from fnd.store.case_totals import follow_posts
from fnd.store.database import Database
from fnd.store.forgetting.side_rows import delete_side_rows
from fnd.store.forgetting.tombstones import Tombstones, mark_erased, read_tombstones
from fnd.store.intake.accounting import Outcome, count_messages, uncount_dead_letter
from fnd.store.intake.dead_letters import DeadLetter, remove_dead_letter, store_dead_letters
from fnd.store.intake.history import (
    ROW_NUMBER_TAKEN,
    Arrival,
    History,
    Repeat,
    Version,
    content_of,
    digest_of,
    is_blank,
    is_update,
)
from fnd.store.intake.known_posts import lock_histories, read_content
from fnd.store.statements import Values, insert_all
from fnd.store.tables import contents, inbox, posts, share_trees, versions
from fnd.store.tables.intake import repeats
from fnd.store.work.reach_watches import recheck_reached
from fnd.store.work.wakeups import wake


def receive(
    database: Database,
    arrivals: Sequence[Arrival],
    report: Callable[[DeadLetter], None] | None = None,
    reader: str | None = None,
    replaces: int | None = None,
) -> Counter[Outcome]:
    """Stores messages in one transaction, in order. Each is counted under one outcome.

    `report` is given each dead letter, once it is stored. `reader` is the consumer group that read the
    messages. What it reads again is taken like the rest, so that a wrong position can lose nothing, but
    is left out of the stored totals. `replaces` is the key of the dead letter that they were read from.
    """
    valid = [arrival.message for arrival in arrivals if isinstance(arrival.message, Post)]
    first = {database.hash_id(post.id): post for post in reversed(valid)}
    with database.transaction() as connection:
        erased = read_tombstones(connection, database, valid)
        histories = {first[id_hash].id: found for id_hash, found in lock_histories(connection, first).items()}
        intake = _Intake(connection, histories, erased)
        outcomes = list(map(intake.take, arrivals))
        replaced = replaces is not None and remove_dead_letter(connection, replaces)
        intake.write()
        # The totals are locked last by everyone, so that no two wait for each other.
        if replaced:
            uncount_dead_letter(connection)
        count_messages(connection, arrivals, outcomes, reader)
    if report:
        for letter in intake.dead:
            report(letter)
    return Counter(outcomes)


class _Intake:
    """Gathers the rows that messages call for, to write each table once."""

    def __init__(self, connection: Connection, histories: dict[str, History], erased: Tombstones) -> None:
        self.connection = connection
        self.histories = histories
        self.erased = erased
        self.kept_out: set[int] = set()
        self.now = datetime.now(UTC)
        self.rows: defaultdict[Table, list[Values]] = defaultdict(list)
        self.changed: dict[int, History] = {}
        self.dead: list[DeadLetter] = []

    def take(self, arrival: Arrival) -> Outcome:
        message, stream, position, _, _, _ = arrival
        if isinstance(message, Skipped):
            return "skipped"
        if isinstance(message, Rejected):
            letter = DeadLetter(message.cause, message.raw, stream, message.row or position)
            letter = letter._replace(record_key=message.record_key, timestamp_ms=message.timestamp_ms)
            return self._refuse(letter)
        history = self.histories[message.id]
        if self.erased.authors:
            if self.erased.hold_post(message, arrival.sent_ms):
                self._keep_out(history)
                return "skipped"
            message = self.erased.without_sharers(message)
        try:
            return self._take_post(history, message, arrival)
        except InvalidPostError as error:
            raw = msgspec.json.encode(message)
            return self._refuse(DeadLetter(str(error), raw, stream, position, history.key, message.version))

    def write(self) -> None:
        for table, rows in self.rows.items():
            insert_all(self.connection, table, rows)
        self._write_changed_posts()
        if self.kept_out:
            mark_erased(self.connection, self.kept_out, "fnd")
            delete_side_rows(self.connection, self.kept_out)  # shares may have overtaken the post
        store_dead_letters(self.connection, self.dead)
        if inbox in self.rows:
            wake(self.connection, "fnd_inbox")

    def _refuse(self, letter: DeadLetter) -> Outcome:
        if self.erased.hold_letter(letter):
            return "skipped"
        self.dead.append(letter)
        return "dead_letters"

    def _keep_out(self, history: History) -> None:
        """An id with versions is another post's, since erasing its author would have ended it."""
        if not history.gone and not history.versions:
            history.gone = True
            self.changed.pop(history.key, None)
            self.kept_out.add(history.key)

    def _take_post(self, history: History, post: Post, arrival: Arrival) -> Outcome:
        if history.versions and post.version is None and not post.deleted and history.was_pruned(arrival):
            return "duplicates"
        if arrival.numbered and history.is_another_post(post):
            raise InvalidPostError(ROW_NUMBER_TAKEN)
        if history.gone:
            return "duplicates" if post.deleted else "skipped"
        if post.deleted:
            history.gone = True
            self.changed[history.key] = history
            return "deleted"
        if is_update(post) or (history.versions and (arrival.numbered or is_blank(post))):
            return self._update(history, post)
        body = msgspec.json.encode(content_of(post))
        version = Version(digest_of(body), arrival.stream, arrival.position, len(body), self.now)
        if arrival.timed and post.version is not None:
            number = self._timed_version(history, post.version, version)
        else:
            number = history.next_version(post.version, version)
        if number is None:
            return self._update(history, post)
        self._set_reach(history, post)
        self._set_shares(history, post)
        self._add_version(history, number, version, post.author_id, body)
        for revert in history.reverts():
            self._add_revert(history, revert)
        return "stored"

    def _timed_version(self, history: History, time: int, version: Version) -> int | None:
        """None for a duplicate. One at a new time is noted, since an edit from in between may yet arrive."""
        number = history.place_in_time(time, version)
        if number is None or (same_as := history.repeated_version(number, version.digest)) is None:
            return number
        repeat = history.repeats[number] = Repeat(same_as, version.stream, version.position)
        self.rows[repeats].append({"post_key": history.key, "version": number, **repeat._asdict()})
        return None

    def _add_revert(self, history: History, number: int) -> None:
        same_as, stream, position = history.repeats[number]
        insert_all(self.connection, contents, self.rows.pop(contents, []))  # the content may be among them
        if content := read_content(self.connection, history.key, same_as):
            author_id, body = content
            version = history.versions[same_as]._replace(
                stream=stream, position=position, received_at=self.now
            )
            self._add_version(history, number, version, author_id, body.encode())

    def _update(self, history: History, post: Post) -> Outcome:
        new_reach = self._set_reach(history, post)
        new_shares = not history.pruned and self._set_shares(history, post)  # no text is left to recheck
        if new_shares and history.versions:
            self._enqueue(history, max(history.versions), "shares")
        return "updated" if new_reach or new_shares else "duplicates"

    def _set_reach(self, history: History, post: Post) -> bool:
        # Reach only grows, so a message that comes late or twice cannot set it back.
        if post.reach is None or (history.reach is not None and post.reach <= history.reach):
            return False
        history.reach = post.reach
        self.changed[history.key] = history
        return True

    def _set_shares(self, history: History, post: Post) -> bool:
        if not post.shares:
            return False
        body = msgspec.json.encode(post.shares)
        digest = digest_of(body)
        if digest in history.share_digests:
            return False
        history.share_digests.add(digest)
        history.shares_revision = (history.shares_revision or 0) + 1
        history.shares_size = len(body)
        self.changed[history.key] = history
        self.rows[share_trees].append(
            {
                "post_key": history.key,
                "revision": history.shares_revision,
                "size": len(body),
                "digest": digest,
                "body": body.decode(),
            }
        )
        return True

    def _add_version(
        self, history: History, number: int, version: Version, author_id: str | None, body: bytes
    ) -> None:
        history.versions[number] = version
        key = {"post_key": history.key, "version": number}
        self.rows[versions].append(
            {**key, "received_at": self.now, "stream": version.stream, "position": version.position}
        )
        self.rows[contents].append(
            {**key, "digest": version.digest, "author_id": author_id, "body": body.decode()}
        )
        self._enqueue(history, number, "first")

    def _enqueue(self, history: History, number: int, cause: str) -> None:
        version = history.versions[number]
        self.rows[inbox].append(
            {
                "post_key": history.key,
                "version": number,
                "cause": cause,
                "reach": history.reach,
                "shares_revision": history.shares_revision,
                "size": version.size + history.shares_size,
                "received_at": version.received_at,
                "queued_at": self.now,
            }
        )

    def _not_queued(self) -> list[int]:
        """The changed posts that are not about to be assessed anyway."""
        queued = {(row["post_key"], row["version"]) for row in self.rows.get(inbox, ())}
        live = (each for each in self.changed.values() if each.versions and not each.gone)
        return [each.key for each in live if (each.key, max(each.versions)) not in queued]

    def _write_changed_posts(self) -> None:
        if not self.changed:
            return
        rows = [
            {
                "post_key": key,
                "reach": history.reach,
                "shares_revision": history.shares_revision,
                "deleted_at": self.now if history.gone else None,
            }
            for key, history in self.changed.items()
        ]
        self.connection.execute(posts.update().where(posts.c.key == bindparam("post_key")), rows)
        deleted: list[tuple[int, Values]] = [
            (key, {}) for key, history in self.changed.items() if history.gone
        ]
        append_events(self.connection, "deleted", "platform", self.now, deleted)
        reaches = {key: history.reach or 0 for key, history in self.changed.items() if history.versions}
        recheck_reached(self.connection, self._not_queued())
        follow_posts(self.connection, reaches, {key for key, _ in deleted})
