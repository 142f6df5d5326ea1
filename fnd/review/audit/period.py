"""A run of whole days in UTC."""

from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from sqlalchemy import Column, ColumnElement

from fnd.errors import InputError

DEFAULT_DAYS = 30


class Period(NamedTuple):
    """Both days are included."""

    first: date
    last: date

    def covers(self, column: Column[datetime]) -> ColumnElement[bool]:
        start, end = datetime.combine(self.first, time.min, UTC), datetime.combine(self.last, time.max, UTC)
        return column.between(start, end)


def period(first: date | None = None, last: date | None = None) -> Period:
    """Without `last` it ends today, and without `first` it lasts 30 days."""
    last = last or datetime.now(UTC).date()
    first = first or last - min(timedelta(DEFAULT_DAYS - 1), last - date.min)
    if first > last:
        raise InputError(f"the period starts on {first}, after its last day, {last}")
    return Period(first, last)
