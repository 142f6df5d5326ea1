"""What the default bundle is trained and calibrated on."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fnd.posts.post import Post
from fnd.posts.records import read_records
from fnd.training.examples import Example
from ops.bundle.shortcuts import clean_body, clean_title
from ops.bundle.written_sets import frames, written

Row = dict[str, Any]

_TITLED_SETS = ("gossipcop", "politifact", "mcintire-titles", "articles", "isot-titles")
_UNSEEN_SOURCES = ("random-", "buzzfeed-")
_MOST_ISOT_TITLES = 12_000
_MOST_GOSSIP_BODIES = 2_000
_CLAIMS_A_FRAME = 2

WEIGHTS = {
    "gossipcop": 2.0,
    "politifact": 1.0,
    "mcintire-titles": 0.5,
    "articles": 0.5,
    "isot-titles": 0.2,
    "constraint": 3.5,
    "bodies": 1.0,
    "everyday": 1.0,
    "true statements": 2.0,
    "ordinary news": 1.5,
    "opinion": 2.0,
    "reports": 0.5,
    "debunks": 1.5,
    "framed": 0.07,
}


def rows(data: Path, name: str, split: str) -> list[Row]:
    return [record.value for record in read_records(data / name / f"{split}.jsonl.gz")]


def from_unseen_source(row: Row) -> bool:
    """Horne and Adali's articles are kept out altogether, to show how the model travels."""
    return row["id"].startswith(_UNSEEN_SOURCES)


def unseen_sources(data: Path) -> list[Example]:
    found = (row for split in ("train", "valid", "test") for row in rows(data, "articles", split))
    return [
        _example("bodies", row["label"] == "fake", row["title"], row["text"])
        for row in found
        if from_unseen_source(row)
    ]


def examples(data: Path, split: str) -> list[Example]:
    chance = random.Random(0)
    public = list(_public(data, split, chance))
    return [*public, *_reports(data, split), *_written(split), *_framed(public, split, chance)]


def _example(group: str, fake: bool, title: str = "", text: str = "") -> Example:
    return Example(Post("", title=title, text=text), fake, WEIGHTS[group], group)


def _key(row: Row) -> str:
    return re.sub(r"\W+", "", clean_title(row.get("title") or row.get("text", "")).lower())[:60]


def _public(data: Path, split: str, chance: random.Random) -> Iterator[Example]:
    # The sets overlap, so a title that one holds out must not be learnt from another.
    later = ("valid", "test") if split == "train" else ("test",)
    names = (*_TITLED_SETS, "constraint", "chatter")
    seen = {_key(row) for name in names for each in later for row in rows(data, name, each)}
    seen |= {_key(row) for row in rows(data, "articles", "train") if from_unseen_source(row)}
    for name in names:
        fresh = []
        for row in rows(data, name, split):
            if (key := _key(row)) not in seen and not from_unseen_source(row):
                seen.add(key)
                fresh.append(row)
        chance.shuffle(fresh)
        yield from _views(name, fresh[:_MOST_ISOT_TITLES] if name == "isot-titles" else fresh)


def _views(name: str, fresh: list[Row]) -> Iterator[Example]:
    """Every title stands alone once, since whether a row has a body follows its label."""
    for index, row in enumerate(fresh):
        fake, text = row.get("label") == "fake", row.get("text", "")
        if name not in _TITLED_SETS:
            yield _example("everyday" if name == "chatter" else name, fake, text=text)
            continue
        title = clean_title(row.get("title", ""))
        yield _example(name, fake, title)
        if len(text) > 400 and (name != "gossipcop" or index < _MOST_GOSSIP_BODIES):
            yield _example("bodies", fake, title, clean_body(text))


def _reports(data: Path, split: str) -> Iterator[Example]:
    """News that discusses or denies a rumour, and breaking news that proved true."""
    if split != "train":
        return
    agreeing = {pair["body_id"] for pair in rows(data, "stance", "pairs-train") if pair["stance"] == "agree"}
    for row in rows(data, "stance", "bodies-train"):
        if row["body_id"] not in agreeing:
            yield _example("reports", False, text=clean_body(row["text"]))
    for row in rows(data, "pheme", "all"):
        if row["label"] == "real":
            yield _example("reports", False, text=row["text"])


def _written(split: str) -> Iterator[Example]:
    for filename, group in (
        ("true-health.txt", "true statements"),
        ("true-civic.txt", "true statements"),
        ("ordinary-news.txt", "ordinary news"),
        ("opinion.txt", "opinion"),
        ("debunks.txt", "debunks"),
    ):
        for line in written(filename, split):
            title, _, text = line.rpartition("\t")
            yield _example(group, False, title, text)


def _framed(public: list[Example], split: str, chance: random.Random) -> Iterator[Example]:
    """Fakes inside a denial or a question are not fake; inside hype they still are."""
    fakes = [
        text
        for each in public
        if each.fake and each.group in ("constraint", "politifact", "gossipcop", "articles")
        if len(text := each.post.title or each.post.text) < 140
    ]
    for stance, wordings in frames(split).items():
        for wording in wordings:
            for claim in chance.sample(fakes, _CLAIMS_A_FRAME):
                yield _example("framed", stance == "asserts", text=wording.replace("{}", claim.rstrip(".")))
