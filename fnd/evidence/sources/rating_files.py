"""Reads domain ratings: four published lists as they are, and plain tables."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fnd.errors import InvalidPostError
from fnd.evidence.source_rating import SourceRating
from fnd.evidence.sources.address import rating_key, read_address
from fnd.posts.layout import AS_FOUND, Layout, Schema
from fnd.posts.parsing import field_name, storable
from fnd.posts.post import Rejected
from fnd.posts.records import read_records

_PLAIN_COLUMNS = ("credibility", "score", "rating")
_OPENSOURCES_COLUMNS = ("type", "2nd_type", "3rd_type")
_RATINGS = Schema(
    marks=("domain", "2nd_type"),
    fields=(
        "domain",
        "satire",
        "credibility_score",
        "category",
        "pc1",
        "status",
        *_PLAIN_COLUMNS,
        *_OPENSOURCES_COLUMNS,
    ),
    other_names={"domain": ("domain_name", "site", "website", "host")},
)
_LONGEST_DOMAIN = 2000
_SATIRE = ("satire", "satirical", "parody")
_PERENNIAL = {"gr": 0.85, "nc": 0.5, "gu": 0.3, "d": 0.1, "b": 0.1}
_WORDS = {
    word: credibility
    for credibility, words in {
        0.95: "very high",
        0.85: "high, reliable, generally reliable, credible, trusted, trustworthy",
        0.7: "mostly factual",
        0.5: "mixed, medium, no consensus, political, blog",
        0.4: "bias, biased, clickbait, state",
        0.25: "low, unreliable, unrealiable, generally unreliable, questionable, rumor, rumour",
        0.1: "very low, deprecated, conspiracy, junksci, pseudoscience, hate, propaganda",
        0.05: "fake, fake news, disinformation",
    }.items()
    for word in words.split(", ")
}
_DOMAIN = re.compile(r"[\w-]+(?:\.[\w-]+)+")
_CALL_SIGN = re.compile("^[a-z]{4}–")  # Lin et al. list some stations as `wxia–11alive.com`

Judgement = tuple[float | None, bool]
"""Credibility, and whether the site is satire."""


def read_ratings(path: Path, layout: Layout = AS_FOUND) -> Iterator[SourceRating | Rejected]:
    """Each row's rating, whose `origin` is the file's name. Raises InputError when the file cannot be read.

    A rating's `domain` is a lower-case host without `www.`, followed by a path if only that is rated.
    """
    origin = "standard input" if str(path) == "-" else path.name.partition(".")[0] or path.name
    for record in read_records(path, _RATINGS, layout):
        try:
            if record.fault:
                raise InvalidPostError(record.fault)
            yield _rating(record.value, storable(origin))
        except InvalidPostError as error:
            yield Rejected(str(error), record.raw, record.row)


def _rating(value: Any, origin: str) -> SourceRating:
    if not isinstance(value, Mapping):
        raise InvalidPostError("a rating is a JSON object with `domain` and `credibility`")
    row = {field_name(name): cell for name, cell in value.items()}
    if "domain" not in row and "2nd_type" in row:
        # OpenSources gives its first column no heading, and pandas makes one up.
        return SourceRating(_domain(row.get("", row.get("unnamed:_0"))), *_opensources(row), origin)
    return SourceRating(_domain(row.get("domain")), *_judgement(row), origin)


def _domain(written: Any) -> str:
    if not isinstance(written, str) or not written.strip():
        raise InvalidPostError("no `domain`")
    if len(written) > _LONGEST_DOMAIN:
        raise InvalidPostError(f"`domain` may have at most {_LONGEST_DOMAIN:,} characters")
    address = read_address(_CALL_SIGN.sub("", written.strip().replace(". ", ".")).removeprefix("*."))
    key = rating_key(address) if address else ""
    if not address or address.user or not _DOMAIN.fullmatch(address.host) or key != storable(key):
        raise InvalidPostError("`domain` is not a domain such as example.com or example.com/section")
    if address.query:
        raise InvalidPostError("`domain` has a query; only a host or a path can be rated")
    return key


def _judgement(row: Mapping[str, Any]) -> Judgement:
    if "credibility_score" in row:
        return _number(row["credibility_score"], "credibility_score"), _word(row.get("category")) in _SATIRE
    if "pc1" in row:
        return _number(row["pc1"], "pc1"), False
    if "source_name" in row and "status" in row:
        if (status := _word(row["status"])) not in _PERENNIAL:
            raise InvalidPostError(f"`status` is not one of: {', '.join(_PERENNIAL)}")
        return _PERENNIAL[status], False
    return _plain(row)


def _plain(row: Mapping[str, Any]) -> Judgement:
    satire = _word(row.get("satire")) in ("true", "yes", "1")
    for column in _PLAIN_COLUMNS:
        word = _word(row.get(column))
        if word in _SATIRE:
            return None, True
        if word:
            return _WORDS[word] if word in _WORDS else _number(row[column], column), satire
    if satire:
        return None, True
    raise InvalidPostError(
        "no `credibility`, `score` or `rating`; --column credibility=HEADING names another"
    )


def _opensources(row: Mapping[str, Any]) -> Judgement:
    """The worst of a site's tags counts."""
    tags = [_word(row.get(column)) for column in _OPENSOURCES_COLUMNS]
    credibility = min((_WORDS[tag] for tag in tags if tag in _WORDS), default=None)
    satire = any(tag in _SATIRE for tag in tags)
    if credibility is None and not satire:
        raise InvalidPostError("no known `type`")
    return credibility, satire


def _word(cell: Any) -> str:
    return "" if cell is None else field_name(str(cell)).replace("_", " ")


def _number(cell: Any, column: str) -> float:
    try:
        number = float(str(cell).replace(",", "."))
    except ValueError:
        raise InvalidPostError(
            f"`{column}` is neither a number nor a known word, such as reliable, mixed, fake or satire: "
            f"{str(cell)[:40]!r}"
        ) from None
    if not 0 <= number <= 1:
        raise InvalidPostError(f"`{column}` is not from 0 to 1 (higher is more reliable); rescale it first")
    return number
