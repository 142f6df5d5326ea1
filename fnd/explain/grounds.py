"""What a briefing allows a narrative to say."""

import calendar
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fnd.explain.briefing import Briefing
from fnd.explain.numbers import numbers_in
from fnd.explain.quotations import fold, words_of

_LINK = re.compile(
    r"\b(?:[a-z][a-z0-9+]{1,15}://|mailto:|www\.)\S+"
    r"|(?<![\w-])(?:[\w-]++(?:[.。]|\[\.\]|\(\.\)|\(dot\)|\[dot\]| dot )){1,8}[^\W\d_]{2,}[\w-]*(?:/\S*)?",
    re.IGNORECASE,
)
_MONTH_OF_DATE = re.compile(r"\b\d{4}-(0[1-9]|1[0-2])-\d\d\b")
_TEMPLATE_QUOTATION = re.compile("“[^”]*”?")


class Grounds(NamedTuple):
    """`words` and `links` may stand outside quotation marks, so they hold nothing that only the post says."""

    quotable: list[str]
    quotable_links: set[str]
    numbers: set[str]
    words: set[str]
    links: set[str]


def grounds_of(briefing: Briefing) -> Grounds:
    posted = [each.post_words for each in briefing.findings]
    worded = [briefing.explanation, *(each.note for each in briefing.findings)]
    checks = briefing.fact_checks
    vouched = [briefing.verdict, *briefing.flags, *(each.signal for each in briefing.findings)]
    vouched += [
        text for each in checks for text in (each.claim, each.publisher, each.rating, each.post_stance)
    ]
    dates = [each.reviewed_on for each in checks]
    addresses = _gathered(links_in, [each.url for each in checks])
    addresses |= _hosts(addresses)
    # A post's own quotation marks can end the template's early, so its words are also taken out one by one.
    own = [_TEMPLATE_QUOTATION.sub(" ", text) for text in worded]
    words = _gathered(words_of, own) - _gathered(words_of, posted) | _gathered(words_of, vouched)
    posted_links = _gathered(links_in, posted)
    links = _gathered(links_in, own) - posted_links - _hosts(posted_links)
    texts = posted + worded + vouched + dates
    return Grounds(
        quotable=[fold(text) for text in texts] + [each.url for each in checks],
        quotable_links=_gathered(links_in, texts) | _hosts(posted_links) | addresses,
        numbers=_gathered(numbers_in, map(without_links, texts)) | ({str(len(checks))} - {"0"}),
        words=words | _gathered(_months_in, own + dates) | _gathered(words_of, _hosts(addresses | links)),
        links=links | addresses | _gathered(links_in, vouched),
    )


def links_in(text: str) -> list[str]:
    """Addresses and bare domains, without scheme or `www.`."""
    found = (link.rstrip(".,;:!?)/\"'").lower() for link in _LINK.findall(fold(text)))
    return [link.split("://", 1)[-1].removeprefix("www.") for link in found]


def without_links(text: str) -> str:
    """The mark that ends a sentence is kept."""
    return _LINK.sub(lambda link: "it" + link[0][len(link[0].rstrip(".,;:!?)\"'")) :], text)


def _months_in(text: str) -> list[str]:
    return [calendar.month_name[int(month)].lower() for month in _MONTH_OF_DATE.findall(text)]


def _hosts(links: Iterable[str]) -> set[str]:
    return {re.split("[/?#]", link)[0] for link in links}


def _gathered(find: Callable[[str], Iterable[str]], texts: Iterable[str]) -> set[str]:
    return {found for text in texts for found in find(text)}
