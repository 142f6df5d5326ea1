"""Claims from a file of ClaimReview markup or plain rows."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fnd.errors import InputError, InvalidPostError
from fnd.evidence.claim import Claim
from fnd.evidence.claim_fields import ROW_FIELDS, claim_from_review, claim_from_row
from fnd.posts.cells import NO_VALUE
from fnd.posts.dates import parse_date
from fnd.posts.layout import AS_FOUND, Layout, Record, Schema
from fnd.posts.parsing import field_name
from fnd.posts.post import Rejected
from fnd.posts.records import read_records

_CLAIMS = Schema(
    marks=("claim",),
    fields=ROW_FIELDS,
    other_names={
        "claim": ("statement", "claim_text", "claim_reviewed", "claimreviewed"),
        "title": ("headline",),
        "rating": ("verdict", "label"),
        "url": ("review_url", "link"),
        "reviewed_at": ("reviewedat", "review_date", "date"),
    },
    lists=("dataFeedElement", "@graph", "claims"),
)


def read_claims(path: Path, layout: Layout = AS_FOUND) -> Iterator[Claim | Rejected]:
    """Each claim of a file, or of standard input for `-`. Raises InputError when the rest cannot be read.

    An id that comes again with another text or rating is rejected, so that neither hides the other.
    """
    firsts: dict[str, tuple[int, int]] = {}
    saw_records = saw_claims = False
    for record in read_records(path, _CLAIMS, layout):
        saw_records = True
        for each in _claims(record, layout):
            saw_claims = True
            yield _unless_conflicting(each, record, firsts) if isinstance(each, Claim) else each
    if saw_records and not saw_claims:
        raise InputError(f"{path}: none of its markup is a ClaimReview")


def _claims(record: Record, layout: Layout) -> list[Claim | Rejected]:
    value = record.value
    if record.fault or not isinstance(value, dict):
        return [Rejected(record.fault or "a claim is a JSON object", record.raw, record.row)]
    if reviews := list(_reviews(value)):
        return [_parsed(claim_from_review, review, record) for review in reviews]
    # A graph also describes the page, its authors and its images, and a feed has empty items.
    is_other_markup = "claim" not in value and not value.keys().isdisjoint(("@type", "@id", "@context"))
    return [] if is_other_markup else [_parsed(claim_from_row, _dated(record, layout), record)]


def _dated(record: Record, layout: Layout) -> dict[str, Any]:
    """The row with its date read as the user says. A claim is worth keeping without one."""
    row = dict(record.value)
    for key in row:
        if field_name(key) == "reviewed_at" and str(row[key] or "").strip().lower() not in NO_VALUE:
            try:
                row[key] = parse_date(row[key], layout.day_first)
            except ValueError as error:
                row[key] = None
                layout.note(f"row {record.row} is kept without its date: {error}")
    return row


def _reviews(value: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(value, dict) and _is_review(value):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _reviews(child)


def _is_review(node: Mapping[str, Any]) -> bool:
    return "claimReviewed" in node or "ClaimReview" in str(node.get("@type"))


def _parsed(
    parse: Callable[[Mapping[str, Any]], Claim], fields: Mapping[str, Any], record: Record
) -> Claim | Rejected:
    try:
        return parse(fields)
    except InvalidPostError as error:
        return Rejected(str(error), record.raw, record.row)


def _unless_conflicting(claim: Claim, record: Record, firsts: dict[str, tuple[int, int]]) -> Claim | Rejected:
    content = hash((claim.text, claim.rating))
    row, first = firsts.setdefault(claim.id, (record.row, content))
    if first == content:
        return claim
    return Rejected(
        f"row {row} has the id {claim.id!r} too, with another claim or rating", record.raw, record.row
    )
