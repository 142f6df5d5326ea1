"""How templates write numbers, times and codes."""

import re
from datetime import UTC, date, datetime

_UNITS = (("d", 86400), ("h", 3600), ("min", 60))
_WEB_ADDRESS = re.compile(r"https?://[^\s/\\]\S*", re.IGNORECASE)
_TONES = {
    "bad": "FALSE false remove",
    "warn": "LIKELY_FALSE misleading label demote escalated report",
    "good": "TRUE true allow",
    "odd": "appeal second_look overturned undo",
}
_TONE_OF = {code: tone for tone, codes in _TONES.items() for code in codes.split()}


def words(code: str) -> str:
    return code.replace("_", " ").capitalize()


def sentence(message: object) -> str:
    """An error's message, which is written to follow `fnd: ` in a terminal."""
    text = str(message)
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


def tone(code: str) -> str:
    return _TONE_OF.get(code, "")


def count(number: float) -> str:
    return f"{round(number):,}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def risk(value: float | None) -> str:
    """Never a percentage, which would read as the chance that the post is false."""
    return "–" if value is None else f"{value:.2f}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    unit, length = next((each for each in _UNITS if seconds >= 2 * each[1]), ("s", 1))
    return f"{round(max(0, seconds) / length):,} {unit}"


def age(time: datetime) -> str:
    return duration((datetime.now(UTC) - time).total_seconds())


def moment(time: datetime | str) -> datetime:
    """Records that are ready for JSON hold their times as text."""
    return datetime.fromisoformat(time) if isinstance(time, str) else time


def day(time: date | str) -> str:
    when = moment(time) if isinstance(time, str) else time
    return f"{when.day} {when:%b %Y}"


def minute(time: datetime | str) -> str:
    when = moment(time)
    return f"{day(when)}, {when:%H:%M %Z}"


def is_web_address(address: str | None) -> bool:
    return bool(address and _WEB_ADDRESS.fullmatch(address))


FILTERS = (words, sentence, tone, count, counted, risk, percent, duration, age, moment, day, minute)
