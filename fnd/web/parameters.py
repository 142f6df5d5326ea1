"""What the API and the pages both take from an address."""

from typing import Annotated, Literal

from fastapi import Path, Query

from fnd.review.audit import statements
from fnd.review.queue import LAST_KEY

Key = Annotated[int, Path(ge=1, le=LAST_KEY)]
OptionalKey = Annotated[int | None, Query(ge=1, le=LAST_KEY)]
Origin = Literal["", "flagged", "report", "sample", "edit", "second_look", "appeal"]

StatementFormat = Literal["jsonl", "csv"]
STATEMENT_FORMATS = {
    "jsonl": ("application/jsonl", statements.as_json_lines),
    "csv": ("text/csv", statements.as_csv),
}
