"""Dates as platforms and people write them."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from dateutil import parser

_EPOCH = re.compile(r"\d{9,}(\.\d+)?")
_LAST_EPOCH = 5e9  # in 2128; a larger number is something else
_COMPACT = re.compile(r"((?:19|20)\d{6})(\d{4}|\d{6}(?:\.\d+)?)")
_SERIAL = re.compile(r"\d{5}(?:[.,]\d++)?")
_SERIAL_OF_1970, _SERIAL_OF_2100 = 25569, 73051
_DAY_AND_MONTH = re.compile(r"(\d\d?)([./-])(\d\d?)\2")
_YEAR_FIRST = re.compile(r"\d{4}")
# dateutil reads GMT+2 as POSIX does, two hours behind. JavaScript adds the zone's name in brackets.
_BESIDE_OFFSET = re.compile(
    r"(?<![A-Z])(?!OCT|SEPT|AUGUST)(UTC|Z|[A-Z]{1,4}T)\s*(?=[+-]\d)|(?<=[+-]\d{4})\s*\(.*\)$"
)
# Names with several common meanings, such as CST, IST and BST, are left out.
_ZONE_HOURS = {"UT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}


class AmbiguousDateError(ValueError):
    """It is a date, but it takes `day_first` to say which."""


def parse_date(value: object, day_first: bool | None = None) -> datetime:
    """A time in UTC, which is also assumed where no zone is given. Raises ValueError, naming the cause."""
    text = str(value).strip()
    try:
        moment = value if isinstance(value, datetime) else _parse(text, day_first)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except ArithmeticError, OSError, parser.ParserError:
        raise ValueError(f"{text[:40]!r} is not a date; write it as 2026-12-31T09:30:00Z") from None


def _parse(text: str, day_first: bool | None) -> datetime:
    if len(text) > 100:
        raise parser.ParserError(text)
    if _SERIAL.fullmatch(text):
        return _from_serial(float(text.replace(",", ".")))
    if compact := _COMPACT.fullmatch(text):
        text = "T".join(compact.groups())
    elif _EPOCH.fullmatch(text):
        stamp = float(text)
        while 1e11 <= stamp < 1e20:  # milli-, micro- or nanoseconds
            stamp /= 1000
        if stamp > _LAST_EPOCH:
            raise OverflowError
        return datetime.fromtimestamp(stamp, UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_spelled(text, day_first)


def _from_serial(days: float) -> datetime:
    """A spreadsheet's count of days, which a date cell shows when it loses its format."""
    if not _SERIAL_OF_1970 <= days < _SERIAL_OF_2100:
        raise OverflowError
    return datetime(1970, 1, 1) + timedelta(seconds=round((days - _SERIAL_OF_1970) * 86400))


@lru_cache(maxsize=4096)
def _parse_spelled(text: str, day_first: bool | None) -> datetime:
    bare = _BESIDE_OFFSET.sub("", text)
    orders = (False, True) if day_first is None else (day_first, day_first)
    # Two readings that differ in both guesses agree only on a complete date that has one meaning.
    one, other = (
        parser.parse(bare, default=default, tzinfos=_offset, dayfirst=order and not _YEAR_FIRST.match(text))
        for default, order in zip((datetime(2000, 1, 1), datetime(2004, 3, 2)), orders, strict=True)
    )
    if one != other and (one.year, one.month, one.day) == (other.year, other.day, other.month):
        raise AmbiguousDateError(
            f"{text!r} can be read two ways; write it as YYYY-MM-DD, "
            "or give a file --dates day-first or --dates month-first"
        )
    if one != other:
        raise ValueError(f"{text!r} is incomplete or can be read two ways; write it as YYYY-MM-DD")
    # dateutil would swap them without a word, while the file's other dates are misread.
    numbers = _DAY_AND_MONTH.match(text)
    if numbers and day_first is not None and one.day != int(numbers[1 if day_first else 3]):
        raise AmbiguousDateError(f"{text!r} does not fit --dates {'day' if day_first else 'month'}-first")
    return one


def _offset(zone: str | None, stated: int | None) -> int:
    if stated is not None or zone is None:
        return stated or 0
    if zone not in _ZONE_HOURS:
        raise ValueError(
            f"the zone {zone} is unknown or has several meanings; write an offset such as +02:00"
        )
    return _ZONE_HOURS[zone] * 3600
