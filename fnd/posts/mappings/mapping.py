"""From a platform's own message to posts."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from fnd.errors import InvalidPostError
from fnd.posts.dates import parse_date
from fnd.posts.mappings.conditions import Condition
from fnd.posts.mappings.sources import DAY_FIRST, Scope, Source, flattened
from fnd.posts.parsing import parse_post
from fnd.posts.post import Post, Rejected, Skipped

MAX_POSTS_A_MESSAGE = 1000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Mapping:
    """The file reader takes `columns` (what a header names), `header` (in place of one) and `lists`."""

    each: Source
    names: dict[str, Source]
    skip: Condition
    delete: Condition
    fields: dict[str, Source]
    versions: Literal["field", "edit_time", "record_timestamp", "arrival"]
    version: Source
    tombstones: Literal["skip", "delete"]
    columns: tuple[str, ...]
    header: tuple[str, ...]
    lists: tuple[str, ...]

    @property
    def timed(self) -> bool:
        """Whether versions are times, in microseconds since 1970."""
        return self.versions in ("edit_time", "record_timestamp")

    def apply(
        self,
        message: Any,
        raw: bytes,
        *,
        key: str | None = None,
        timestamp_ms: int | None = None,
        default_id: str | None = None,
        day_first: bool | None = None,
    ) -> list[Post | Rejected | Skipped]:
        """What each post in a decoded message is. Never empty, so that every message has an outcome."""
        if not isinstance(message, dict | list):
            return [Rejected("a message is a JSON object or a list of them", raw)]
        scope: Scope = {"item": message, "message": message, "key": key, "@indexes": {}, DAY_FIRST: day_first}
        try:
            items = flattened([self.each(scope)])
        except (InvalidPostError, ValueError) as error:
            return [Rejected(str(error), raw)]
        if len(items) > MAX_POSTS_A_MESSAGE:
            return [Rejected(f"a message may hold at most {MAX_POSTS_A_MESSAGE:,} posts", raw)]
        results: list[Post | Rejected | Skipped] = []
        faults: list[str] = []
        for item in items:
            try:
                results.append(self._post(scope | {"item": item}, timestamp_ms, default_id))
            except (InvalidPostError, ValueError) as error:
                faults.append(str(error))
        # One dead letter holds the whole message, however many of its posts are at fault.
        return [Rejected(faults[0], raw), *results] if faults else results or [Skipped()]

    def _post(self, scope: Scope, timestamp_ms: int | None, default_id: str | None) -> Post | Skipped:
        if not isinstance(scope["item"], dict):
            raise InvalidPostError("a post is a JSON object")
        for name, source in self.names.items():
            scope[name] = source(scope)
        if self.skip(scope):
            return Skipped()
        post_id = self.fields["id"](scope) if "id" in self.fields else default_id
        if post_id in (None, ""):
            raise InvalidPostError("the mapping found no `id`")
        if self.delete(scope):
            return parse_post({"id": post_id, "deleted": True})
        found = {name: value for name, source in self.fields.items() if (value := source(scope)) is not None}
        if found.keys() <= {"id"}:
            raise InvalidPostError("the mapping found no `text`, `title` or other field of a post")
        if isinstance(found.get("links"), str):
            found["links"] = [found["links"]]
        found |= {"id": post_id, "version": self._version(scope, timestamp_ms)}
        return parse_post(found, day_first=scope[DAY_FIRST])

    def _version(self, scope: Scope, timestamp_ms: int | None) -> Any:
        if self.versions == "record_timestamp":
            return None if timestamp_ms is None or timestamp_ms < 0 else timestamp_ms * 1000
        value = self.version(scope)
        if self.versions == "edit_time" and value not in (None, ""):
            return max(0, (parse_date(value, scope[DAY_FIRST]) - _EPOCH) // timedelta(microseconds=1))
        return value
