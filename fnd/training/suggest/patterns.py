"""The regular expressions that an LLM may propose: those with a bounded cost at each character."""

import re
import warnings

_MOST_WAYS = 500
_MOST_REPEATS = 30
_ATOM = r"\\[dDwWsSb]|\\[^\w]|\[\^?(?:\\.|[^\]\[\\])+\]|[^\\()\[\]{}|*+?]"
_PIECE = re.compile(rf"(?:{_ATOM})(?:(?P<optional>\?)|\{{(?P<least>\d\d?)(?:,(?P<most>\d\d?))?\}})?")
_GROUP = re.compile(r"\((?:\?:)?")
_SUBSET = "a pattern may hold only characters, classes, (a|b), ? and {m,n} up to 30"


def check_pattern(pattern: str) -> None:
    """Raises ValueError unless a search with it takes linear time."""
    try:
        with warnings.catch_warnings(action="error"):
            matches_nothing = re.fullmatch(_within_subset(pattern), "")
    except re.error, Warning:
        raise ValueError("not a regular expression") from None
    if matches_nothing:
        raise ValueError("the pattern matches empty text")


def _within_subset(pattern: str) -> str:
    body = pattern.removeprefix("(?i)")
    ways, end = _ways(body, 0)
    if end < len(body):
        raise ValueError(_SUBSET)
    if ways > _MOST_WAYS:
        raise ValueError("the pattern can match in too many ways, which is slow")
    return pattern


def _ways(pattern: str, at: int) -> tuple[int, int]:
    """How many paths backtracking can try from `at`, and where the group or the subset ends."""
    earlier, ways = 0, 1
    while True:
        if piece := _PIECE.match(pattern, at):
            ways, at = ways * _repeats(piece), piece.end()
        elif group := _GROUP.match(pattern, at):
            inner, at = _ways(pattern, group.end())
            if not pattern.startswith(")", at):
                raise ValueError(_SUBSET)
            optional = pattern.startswith(")?", at)
            ways, at = ways * (inner + optional), at + 1 + optional
        elif pattern.startswith("|", at):
            earlier, ways, at = earlier + ways, 1, at + 1
        else:
            return earlier + ways, at


def _repeats(piece: re.Match[str]) -> int:
    least = int(piece["least"] or 0)
    most = 1 if piece["optional"] else int(piece["most"] or least)
    if not least <= most <= _MOST_REPEATS:
        raise ValueError(_SUBSET)
    return most - least + 1
