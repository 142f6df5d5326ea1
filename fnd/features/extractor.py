"""From posts to analyses: normalise, tell the language, measure every feature."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from fnd.errors import SetupError
from fnd.features.analysis import MENTION, Analysis
from fnd.features.attribution import named_sources
from fnd.features.capitals import capitals
from fnd.features.composite import combine
from fnd.features.definitions import Code, Composite, Definition, Pattern, WordList, parts_first
from fnd.features.entities import entities
from fnd.features.language_id import careful_detector, identify_language
from fnd.features.measure import NOTHING, Measure, Passage, passages_of
from fnd.features.mismatch import mismatch
from fnd.features.paraphrase import paraphrase
from fnd.features.parser import Parser
from fnd.features.passive import passive
from fnd.features.quotes import unattributed_quotes
from fnd.features.reading import Page, Range, Reading
from fnd.features.sentiment import negativity, sentiment
from fnd.features.statistics import unsourced_statistics
from fnd.features.unusual import unusual
from fnd.posts.post import Post

FUNCTIONS: dict[str, Callable[[Reading], Measure]] = {
    "capitals.v1": capitals,
    "entities.v1": entities,
    "mismatch.v1": mismatch,
    "named_sources.v1": named_sources,
    "negativity.v1": negativity,
    "paraphrase.v1": paraphrase,
    "passive.v1": passive,
    "sentiment.v1": sentiment,
    "unattributed_quotes.v1": unattributed_quotes,
    "unsourced_statistics.v1": unsourced_statistics,
    "unusual.v1": unusual,
}

MOST_CHARACTERS = 10_000
_LEAD_IN = 80
_LETTER = re.compile(rf"{MENTION}|([^\W\d_])")


class Extractor:
    def __init__(
        self, definitions: Mapping[str, Definition], languages: Sequence[str], pipeline: str
    ) -> None:
        self._languages = languages
        self._nothing = dict.fromkeys(definitions, NOTHING)
        self._word_lists = {name for name, each in definitions.items() if isinstance(each, WordList)}
        self._functions = {
            name: _function(name, each)
            for name, each in definitions.items()
            if isinstance(each, Code | Pattern)
        }
        self._composites = {
            name: each.parts
            for name in parts_first(definitions)
            if isinstance(each := definitions[name], Composite)
        }
        self._parsers = {
            language: Parser(pipeline, language, _word_lists(definitions, language)) for language in languages
        }
        careful_detector()

    def analyse(self, posts: Sequence[Post]) -> list[Analysis]:
        for parser in self._parsers.values():
            parser.forget_if_full()
        return [self._analyse(post) for post in posts]

    def _analyse(self, post: Post) -> Analysis:
        whole = passages_of(post)
        passages = [_beginning(passage) for passage in whole]
        text = "\n".join(passage.text for passage in passages)
        if _first_letter(text) is None:
            return Analysis(None)
        language = identify_language(text, self._languages, post.language)
        if language not in self._languages:
            return Analysis(language)
        reading = Reading([self._parsers[language].parse(each) for each in passages], len(text.split()))
        share_read = sum(len(each.text) for each in passages) / sum(len(each.text) for each in whole)
        return Analysis(language, True, passages, reading.words, share_read, self._measure(reading))

    def _measure(self, reading: Reading) -> dict[str, Measure]:
        measures = self._nothing.copy()
        for name in {name for page in reading.pages for name in page.listed} & self._word_lists:
            measures[name] = reading.density(partial(Page.listed_under, name=name))
        for name, function in self._functions.items():
            measures[name] = function(reading)
        for name, parts in self._composites.items():
            measures[name] = combine(parts, measures)
        return measures


def _function(name: str, definition: Code | Pattern) -> Callable[[Reading], Measure]:
    if isinstance(definition, Pattern):
        return partial(Reading.density, find=partial(_matches, re.compile(definition.pattern)))
    if definition.function not in FUNCTIONS:
        raise SetupError(f"feature `{name}` needs {definition.function}, which this fnd lacks: upgrade fnd")
    return FUNCTIONS[definition.function]


def _matches(pattern: re.Pattern[str], page: Page) -> list[Range]:
    return [match.span() for match in pattern.finditer(page.text) if match[0]]


def _word_lists(definitions: Mapping[str, Definition], language: str) -> dict[str, list[str]]:
    """A cue's name starts with a colon, which no feature's can."""
    lists: dict[str, list[str]] = {}
    for name, each in definitions.items():
        if isinstance(each, WordList):
            lists[name] = each.words.get(language, [])
        elif isinstance(each, Code):
            for cue, words in each.cues.items():
                lists.setdefault(f":{cue}", []).extend(words.get(language, []))
    return lists


def _first_letter(text: str) -> int | None:
    return next((match.start() for match in _LETTER.finditer(text) if match[1]), None)


def _beginning(passage: Passage) -> Passage:
    """As much as is read, from near the first word, so that a run of dots hides nothing."""
    start = max(0, (_first_letter(passage.text) or 0) - _LEAD_IN)
    if not start and len(passage.text) <= MOST_CHARACTERS:
        return passage
    return Passage(passage.field, passage.normalised.part(start, start + MOST_CHARACTERS))
