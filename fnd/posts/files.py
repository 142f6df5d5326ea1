"""Posts from a file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from fnd.errors import InvalidPostError
from fnd.posts.layout import AS_FOUND, Layout, Record, Schema
from fnd.posts.mappings.mapping import Mapping
from fnd.posts.parsing import NO_FIELDS, OTHER_NAMES, parse_post
from fnd.posts.post import Post, Rejected, Skipped
from fnd.posts.records import read_records

# A header shows whether a name has rivals, so a table may use more of them than a message.
_POSTS = Schema(
    marks=("text", "title"),
    fields=Post.__struct_fields__,
    other_names={
        "text": (*OTHER_NAMES["text"], "tweet_text", "full_text", "post_text", "article_text", "message"),
        "title": (*OTHER_NAMES["title"], "headlines", "news_title", "article_title"),
        "url": (*OTHER_NAMES["url"], "article_url"),
        "author": ("byline",),
        "author_id": ("authorid",),
        "language": ("lang",),
        "published_at": ("publishedat", "published", "publish_date", "published_date", "date", "created_at"),
    },
    trimmed=("id", "url", "permalink", "author", "author_id", "language", "links", "shares"),
    plain=True,
)


def read_posts(path: Path, layout: Layout = AS_FOUND) -> Iterator[Post | Rejected]:
    """Each record of a file, or of standard input for `-`, in order. A missing id is the row number."""
    return (post_from(record, "", layout.day_first) for record in post_records(path, None, layout))


def post_records(
    path: Path, mapping: Mapping | None, layout: Layout, more_fields: tuple[str, ...] = ()
) -> Iterator[Record]:
    schema = Schema(mapping.columns, mapping.columns, lists=mapping.lists) if mapping else _POSTS
    if mapping and not layout.header:
        layout = replace(layout, header=mapping.header)
    return read_records(path, replace(schema, fields=(*schema.fields, *more_fields)), layout)


def posts_from(
    record: Record, mapping: Mapping | None, layout: Layout, id_prefix: str = ""
) -> list[Post | Rejected | Skipped]:
    """Under a mapping, a record may hold several posts, or none."""
    if record.row == 1 and not mapping and isinstance(record.value, dict) and "spoiler_text" in record.value:
        # Its `content` and `url` would pass for ours, with HTML for text and private statuses among them.
        layout.note("these look like Mastodon's statuses; give --mapping mastodon")
    if record.fault or not mapping:
        return [post_from(record, id_prefix, layout.day_first)]
    default_id = f"{id_prefix}{record.row}"
    found = mapping.apply(record.value, record.raw, default_id=default_id, day_first=layout.day_first)
    return [structs.replace(each, row=record.row) if isinstance(each, Rejected) else each for each in found]


def post_from(record: Record, id_prefix: str, day_first: bool | None) -> Post | Rejected:
    if record.fault:
        return Rejected(record.fault, record.raw, record.row)
    try:
        return parse_post(record.value, f"{id_prefix}{record.row}", day_first)
    except InvalidPostError as error:
        advice = "; --mapping or --column says where they are" if str(error) == NO_FIELDS else ""
        return Rejected(f"{error}{advice}", record.raw, record.row)
