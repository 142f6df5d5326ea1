"""Statistical claims with no named source in their sentence or the next on either side."""

import re

from fnd.features.attribution import named
from fnd.features.measure import Measure
from fnd.features.reading import Page, Range, Reading, starting_within

_SMALL = "one|two|three|four|five|six|seven|eight|nine|ten"
_NUMBER = rf"(?:\d{{1,12}}(?:[.,]\d{{1,3}}| \d{{3}}\b){{0,4}}|{_SMALL})"
_QUANTITY = re.compile(
    rf"\b(?=[\dotfsen])(?<![$£€₴#@.,:/-]){_NUMBER}(?:"  # the look-ahead only saves time
    r"(?P<percent> ?%| per ?cent\b| відсот\w+)"
    rf"|(?P<ratio> (?:out of|in|of|з|із|зі) (?:every |кожних )?{_NUMBER}\b)"
    r"|(?P<times>x\b| times\b| раз(?:и|ів|а)\b)"
    r"|(?P<large>[km]\b| (?:thousand|million|billion|тис\w*|млн|мільйон\w*)\b)"
    r"|(?![\w:/-]))",
    re.IGNORECASE,
)
_SUBJECTS = frozenset({":group", ":outcome", ":odds"})
_YEAR = re.compile(r"(?:19|20)\d\d")
_TWO_WORDS = re.compile(r"\.?(?: [\w'-]+){0,2} ")
_THREE_WORDS = re.compile(r"(?: [\w'-]+){0,3} ")
_OF = re.compile(r"(?: (?:of|усіх|всіх)(?: [\w'.-]+){0,3})? ", re.IGNORECASE)
# "Of tap water" is about the world; "of the film" and "of it" are someone's guess.
_OF_A_KIND = re.compile(r" of (?:all )?(\w{1,40})", re.IGNORECASE)
_SMALLEST_TOLL = 3  # digits


def unsourced_statistics(reading: Reading) -> Measure:
    return reading.density(_unsourced)


def _unsourced(page: Page) -> list[Range]:
    if _SUBJECTS.isdisjoint(page.listed) and "%" not in page.text and "cent " not in page.text:
        return []
    claims = [claim for match in _QUANTITY.finditer(page.text) if (claim := _claim(page, match))]
    sources = named(page) if claims else []
    return [each for each in claims if not starting_within(sources, *page.sentence_at(each[0], neighbours=1))]


def _claim(page: Page, match: re.Match[str]) -> Range | None:
    """A number is a statistic only by what it counts."""
    start, end = match.span()
    first, last = page.sentence_at(start)
    if page.listed_within(":everyday", max(first, start - 25), min(last, end + 16)):
        return None
    if match.lastgroup == "percent":
        subject = _share(page, match)
    elif match.lastgroup == "ratio":
        subject = _following(page, end, _TWO_WORDS, ":group", ":outcome")
    elif match.lastgroup == "times":
        subject = _following(page, end, _TWO_WORDS, ":odds", ":outcome")
    else:
        subject = _toll(page, match)
    return (start, subject) if subject else None


def _share(page: Page, match: re.Match[str]) -> int | None:
    start, end = match.span()
    if subject := _following(page, end, _OF, ":group") or _following(page, end, _TWO_WORDS, ":odds"):
        return subject
    if match[0].startswith("100") and not page.text.startswith(" of ", end):
        return None  # mere emphasis
    if subject := _following(page, end, _THREE_WORDS, ":outcome"):
        return subject
    if kind := _OF_A_KIND.match(page.text, end):
        return kind.end() if page.stem(kind[1].lower()) else None
    changed = _precedes(page, ":change", start) and page.listed_within(":outcome", *page.sentence_at(start))
    return end if changed else None


def _toll(page: Page, match: re.Match[str]) -> int | None:
    """As in "20,000 people died", "killed 20,000 people" and "20,000 deaths"."""
    small = sum(map(str.isdigit, match[0])) < _SMALLEST_TOLL
    if not match.lastgroup and (
        small or (_YEAR.fullmatch(match[0]) and _precedes(page, ":in", match.start()))
    ):
        return None
    if group := _following(page, match.end(), _TWO_WORDS, ":group"):
        after = _following(page, group, _THREE_WORDS, ":outcome")
        return after or (group if _precedes(page, ":outcome", match.start()) else None)
    return None if _YEAR.fullmatch(match[0]) else _following(page, match.end(), _TWO_WORDS, ":outcome")


def _following(page: Page, offset: int, gap: re.Pattern[str], *cues: str) -> int | None:
    """Where the nearest of the cues ends, if only `gap` lies before it."""
    near = (each for cue in cues for each in page.listed_within(cue, offset, offset + 50))
    return min((end for start, end in near if gap.fullmatch(page.text, offset, start)), default=None)


def _precedes(page: Page, cue: str, offset: int) -> bool:
    near = page.listed_within(cue, offset - 40, offset)
    return any(_TWO_WORDS.fullmatch(page.text, end, offset) for _, end in near)
