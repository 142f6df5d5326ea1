"""The posts that are timed, and the claims that they are checked against."""

import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

from fnd.pipeline.stages import Stages
from fnd.settings import Settings
from fnd.store.evidence import StoredEvidence
from fnd.store.evidence_changes import import_claims
from fnd.store.schema import open_database
from ops.bundle.corpus import rows
from ops.quality.claims import false_claims

Posts = list[dict[str, str]]

_SPLITS = ("train", "valid", "test")
_SHORT_POSTS = 12_000
_ARTICLE_CHARACTERS = 1500


def short_posts(data: Path) -> Posts:
    """Statements and tweets that the default bundle was not trained on, each text once."""
    found = [*(row for split in _SPLITS for row in rows(data, "liar", split)), *rows(data, "chatter", "test")]
    chosen = random.Random(0).sample(sorted({row["text"] for row in found}), _SHORT_POSTS)
    return [{"id": f"p{n}", "text": text} for n, text in enumerate(chosen)]


def tweets(data: Path) -> Posts:
    """News, COVID-19 and everyday tweets. The default bundle learnt from many, but no profiling used them."""
    found = [*rows(data, "pheme", "all"), *rows(data, "constraint", "train"), *rows(data, "chatter", "train")]
    return [{"text": row["text"]} for row in found]


def articles(data: Path) -> Posts:
    found = [*rows(data, "articles", "train"), *rows(data, "stance", "bodies-train")]
    return [{"text": row["text"]} for row in found if len(row.get("text", "")) > _ARTICLE_CHARACTERS]


def spliced(posts: Posts, count: int, name: str) -> Iterator[dict[str, str]]:
    """Unique posts of the same length, each from halves of two."""
    chance, seen = random.Random(name), set()
    while len(seen) < count:
        head, tail = (post["text"].split() for post in chance.sample(posts, 2))
        text = " ".join(head[: len(head) // 2] + tail[len(tail) // 2 :])
        if hash(text) not in seen:
            seen.add(hash(text))
            yield {"id": f"{name}-{len(seen)}", "text": text}


def save(posts: Iterable[dict[str, str]], file: Path) -> Path:
    with file.open("w") as output:
        output.writelines(json.dumps(post) + "\n" for post in posts)
    return file


def load_claims(data: Path, settings: Settings) -> None:
    """The 10,375 claims, all rated false, with their vectors."""
    with open_database(settings) as database:
        with database.transaction() as connection:
            import_claims(connection, false_claims(data))
        Stages(settings, StoredEvidence(database)).warm(["embed"])
