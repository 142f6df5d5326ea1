"""Direct quotes that are put in no one's mouth."""

import re

from fnd.features.attribution import attributions
from fnd.features.measure import NOTHING, Measure
from fnd.features.reading import Page, Range, Reading, starting_within

_QUOTE = re.compile(r'"(?<!\w")[^"\s][^"\n]*+"')
_SIGNED = re.compile(r" ?[-–—―~(]{1,2} ?[@A-ZЀ-ЯҐ]")
_INTRODUCED = re.compile(r"[@A-ZЀ-ЯҐ][\w.'-]{0,60}+(?: \w+){0,3}: ?$")
# Fewer words are a title, a term or a sneer.
_FEWEST_WORDS = 4
_REACH = 120


def unattributed_quotes(reading: Reading) -> Measure:
    count, spans = reading.collect(_unattributed)
    return Measure(count / sum(len(_quotes(page)) for page in reading.pages), spans) if count else NOTHING


def _quotes(page: Page) -> list[Range]:
    quoted = _QUOTE.finditer(page.text)
    return [
        each.span() for each in quoted if each[0].count(" ") >= _FEWEST_WORDS - 1 and not each[0].istitle()
    ]


def _unattributed(page: Page) -> list[Range]:
    if '"' not in page.text:
        return []
    speakers = sorted((start, end) for start, end, speaker in attributions(page) if speaker != "vague")
    found, attributed_to = [], -_REACH
    for start, end in _quotes(page):
        goes_on = start - attributed_to <= 1
        if goes_on or _has_speaker(page, speakers, start, end):
            attributed_to = end
        else:
            found.append((start, end))
    return found


def _has_speaker(page: Page, speakers: list[Range], start: int, end: int) -> bool:
    return bool(
        starting_within(speakers, min(page.sentence_at(start)[0], start - _REACH), start)
        or starting_within(speakers, end, end + _REACH)
        or _SIGNED.match(page.text, end)
        or _INTRODUCED.search(page.text, max(0, start - 60), start)
    )
