"""Ids and numbers as spreadsheets and people write them. Raises InvalidPostError, quoting the value."""

import re

from fnd.errors import InvalidPostError

EXACT_FLOATS = 2**53
NO_VALUE = frozenset({"", "nan", "nat", "na", "n/a", "#n/a", "null", "none", "-"})

_WITH_POINT = re.compile(r"(\d++)\.0")
_ROUNDED = re.compile(r"\d(?:[.,]\d++)?[Ee]\+\d++")
_SHORTENED = re.compile(r"\d(?:\.\d\d?)?e\+0\d")  # R's exact 1e+05, where that is shorter than 100000
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’\s])\d{3}(?:\1\d{3})*+")
_THOUSAND_OR_NOT = re.compile(r"\d{1,3}\.000")
_NUMBER = re.compile(r"\d++(?:\.\d*+)?(?:[Ee]\+?\d{1,2})?")
_TRUTHS = dict.fromkeys(["true", "yes", "1"], True) | dict.fromkeys(["false", "no", "0"], False)


def id_in_cell(name: str, cell: str) -> str:
    """A data frame with a gap in its ids writes 7 as 7.0, and a spreadsheet writes long ones as 1.2E+18."""
    if "." not in cell and "+" not in cell:
        return cell
    if _SHORTENED.fullmatch(cell):
        return f"{float(cell):.0f}"
    if _ROUNDED.fullmatch(cell):
        raise _rounded(name, cell)
    return found[1] if (found := _WITH_POINT.fullmatch(cell)) else cell


def id_in_float(name: str, number: float) -> str:
    if abs(number) >= 10**15:
        raise _rounded(name, number)
    return str(number).removesuffix(".0")


def _rounded(name: str, value: object) -> InvalidPostError:
    """Taken as they are, such ids would merge posts."""
    return InvalidPostError(f"`{name}` {str(value)[:40]} has lost its last digits; save that column as text")


def whole_number(name: str, cell: str) -> int:
    if len(cell) < 40:
        if cell.isdecimal():
            return int(cell)
        if _THOUSAND_OR_NOT.fullmatch(cell):
            raise InvalidPostError(f"`{name}`: {cell!r} can be read two ways; write it without the point")
        if grouped := _GROUPED.fullmatch(cell):
            return int(cell.replace(grouped[1], ""))
        if _NUMBER.fullmatch(cell) and float(cell).is_integer():
            return int(float(cell))
    raise InvalidPostError(f"`{name}`: {cell[:40]!r} is not a whole number of 0 or more")


def truth(name: str, cell: str) -> bool:
    if (meaning := _TRUTHS.get(cell.lower())) is None:
        raise InvalidPostError(f"`{name}`: {cell[:40]!r} is neither true nor false")
    return meaning
