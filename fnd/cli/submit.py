"""`fnd submit`."""

import hashlib
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fnd.cli.layout import POSTS_HELP, MappingOption, reads_posts
from fnd.errors import InputError

if TYPE_CHECKING:
    from fnd.posts.layout import Layout, Record
    from fnd.posts.mappings.mapping import Mapping
    from fnd.settings import Settings
    from fnd.store.database import Database
    from fnd.store.intake.dead_letters import DeadLetter
    from fnd.store.intake.history import Arrival

_CHUNK, _CHUNK_BYTES = 256, 256 << 20
_PATIENCE_SECONDS = 30
_ADVICE = "rows without ids were refused; give them ids, or submit the file with an --id-prefix of its own"


@reads_posts
def submit(
    layout: Layout,
    file: Annotated[Path, typer.Argument(help=POSTS_HELP)],
    wait: Annotated[
        bool, typer.Option("--wait", help="Return when all have verdicts. In embedded mode, do the work.")
    ] = False,
    id_prefix: Annotated[
        str, typer.Option(help="Put before the row number that a post without an id gets.")
    ] = "",
    mapping: MappingOption = None,
) -> None:
    """Put posts in the inbox, and print what became of them."""
    from fnd.cli.output import print_json
    from fnd.logs import configure_logs
    from fnd.posts.mappings.loading import load_mapping
    from fnd.settings import load_settings
    from fnd.store.schema import open_database

    settings = load_settings()
    configure_logs(settings.log_level)
    mapped = load_mapping(mapping) if mapping else None
    with open_database(settings) as database:
        submission = _Submission(database, id_prefix, mapped, layout)
        submission.send(file)
        if wait:
            _wait(database, settings)
    print_json(dict(submission.outcomes))
    if submission.faults:
        raise InputError("; ".join(submission.faults))


class _Submission:
    """One file's way into the store. `faults` says why part of it is not there."""

    def __init__(self, database: Database, id_prefix: str, mapping: Mapping | None, layout: Layout) -> None:
        from fnd.store.intake.accounting import OUTCOMES

        self.database, self.id_prefix, self.mapping, self.layout = database, id_prefix, mapping, layout
        self.outcomes = Counter(dict.fromkeys(OUTCOMES, 0))
        self.faults: list[str] = []

    def send(self, file: Path) -> None:
        from fnd.store.intake.receiving import receive

        records, stream = self._records(file), ""
        while chunk := _chunk(records):
            stream = stream or self._stream(chunk)
            arrivals = [arrival for record in chunk for arrival in self._arrivals(record, stream)]
            self.outcomes.update(receive(self.database, arrivals, self._report))

    def _records(self, file: Path) -> Iterator[Record]:
        from fnd.posts.files import post_records

        record = None
        try:
            for record in post_records(file, self.mapping, self.layout):
                yield record
        except InputError as error:
            if record is None:
                raise
            self.faults.append(str(error))

    def _stream(self, first: list[Record]) -> str:
        """A file is known by its first records, since a pipe has no name and cannot be read twice."""
        from fnd.store.intake.history import FILE_STREAM

        digest = hashlib.blake2b(b"\n".join(record.raw for record in first)).hexdigest()
        return FILE_STREAM + self.database.hash_id(digest)[:8].hex()

    def _arrivals(self, record: Record, stream: str) -> Iterator[Arrival]:
        from fnd.posts.files import posts_from
        from fnd.posts.parsing import has_id
        from fnd.posts.post import Post
        from fnd.store.intake.history import Arrival

        mapping = self.mapping
        for post in posts_from(record, mapping, self.layout, self.id_prefix):
            named = not isinstance(post, Post) or (
                "id" in mapping.fields if mapping else has_id(record.value)
            )
            yield Arrival(post, stream, record.row, numbered=not named, timed=bool(mapping and mapping.timed))

    def _report(self, letter: DeadLetter) -> None:
        from fnd.cli.output import printable
        from fnd.store.intake.history import ROW_NUMBER_TAKEN

        print(f"row {letter.position}: {printable(letter.cause)} (kept as a dead letter)", file=sys.stderr)
        if letter.cause == ROW_NUMBER_TAKEN and _ADVICE not in self.faults:
            self.faults.append(_ADVICE)


def _chunk(records: Iterator[Record]) -> list[Record]:
    chunk, size = [], 0
    for record in islice(records, _CHUNK):
        chunk.append(record)
        if (size := size + len(record.raw)) > _CHUNK_BYTES:
            break
    return chunk


def _wait(database: Database, settings: Settings) -> None:
    if not settings.is_embedded:
        _wait_for_workers(database)
        return
    from fnd.pipeline.embedded import work_off
    from fnd.pipeline.shelf import Shelf

    work_off(database, Shelf(settings, database), settings)


def _wait_for_workers(database: Database) -> None:
    from fnd.store.work import inbox

    newest, hint_at = inbox.newest_key(database), time.monotonic() + _PATIENCE_SECONDS
    while not inbox.is_done_up_to(database, newest):
        if time.monotonic() > hint_at:
            print("still waiting for `fnd-worker dispatch` and `fnd-worker run`", file=sys.stderr)
            hint_at = float("inf")
        time.sleep(0.2)
