"""Set phrases beside a claim that tell its stance more surely than the classifier does."""

import re
from collections.abc import Sequence

from fnd.evidence.matching.frames import READ_CHARACTERS, Frame
from fnd.features.measure import Passage

_NEAR_CHARACTERS = 80
_VERDICT_WORDS = re.compile(
    r"\b(?:fact[- ]?check\w*|debunk\w*|myths|hoax(?:es)?|[dm]isinformation"
    r"|(?:is|are|was) (?:false|untrue|not true)"
    r"|false (?:claims?|story|stories|rumou?rs?)|(?:verdict|rating):? false)\b",
    re.IGNORECASE,
)
_UNTRUE = (
    r"(?:(?:\w+ly|all|just|also|so|pure|plain|another|100%) ){0,2}"
    r"(?:false|untrue|fake|wrong|incorrect|misleading|nonsense|rubbish|bogus|made[- ]up|fabricated|baseless"
    r"|[dm]isinformation|(?:an? )?(?:\w+ )?(?:lie|hoax|myth|fabrication)|debunked)"
)
_TRUE = r"(?:\w+ly )?(?:true|real|correct|accurate|a fact|happen)"
# A sentence that points at its neighbour and denies it.
_DENIAL = (
    r"(?:\A|[.!?:,\n–—-] ?|\b(?:but|and|no) )(?:this|that|it|what follows|the (?:following|below|above)"
    r"|the (?:\w+ )?(?:claim|story|post|message|rumou?r))(?: \w+){0,2}?"
    rf"(?:(?: is| was|'s| has been) (?:(?!not|no\b){_UNTRUE}|(?:\w+ly )?not {_TRUE})"
    rf"|(?: isn't| wasn't| didn't| did not) {_TRUE}| never happened)\b(?!\?)"
)
_DENIAL_BEFORE = re.compile(rf"{_DENIAL}[^.!?\n]{{0,20}}(?<!\bbut)\W*\Z", re.IGNORECASE)
_DENIAL_AFTER = re.compile(rf"\W{{0,6}}?{_DENIAL}", re.IGNORECASE)
_AUTHORITY = (
    r"(?:the |our |your |big |mainstream |official |so-called ){0,2}"
    r"(?:chemo(?:therapy)?|pharma|vaccines?|doctors|hospitals|experts|scientists|officials|authorities"
    r"|governments?|politicians|media|msm|elections?|pandemic|establishment|elites|cdc|fda|nasa)"
)
_DEAR_ONE = (
    r"(?:best |own )?(?:m[ou]m|mother|dad|father|grand\w{2,6}|nan|aunt|uncle|sister|brother|cousin"
    r"|wife|husband|friend|neighbou?r|family|doctor|nurse)"
)
# A hoax's spreaders use a doubter's words too: against those who would deny it, and to vouch for it.
_BACKING = re.compile(
    rf"(?:\A|(?<=[.!?]) |\n|\band ){_AUTHORITY} "
    r"(?:(?:is|are|was|were) (?:all |just )?(?:(?:an? )?(?:total |big |huge |complete )?"
    r"(?:scam|fraud|hoax|lie|liar)s?|lying)|(?:have |has )?(?:been lying|lied))(?: to (?:you|us))?"
    r"(?:[.!]+|,? and\b|\Z)"
    rf"|\b(?:my|our) {_DEAR_ONE}s? swears? by (?:it|this)(?:[:.!]+|\Z)"
    r"|\A(?:an? |new )?miracle(?: cure| remedy)?(?:[:!]+|\Z)",
    re.IGNORECASE,
)


def is_denied(frame: Frame) -> bool:
    """Whether the sentence on either side says that the claim is false."""
    before = frame.before[-2 * _NEAR_CHARACTERS :]
    return bool(_DENIAL_BEFORE.search(before) or _DENIAL_AFTER.match(frame.after))


def without_backing(frame: Frame) -> Frame:
    """Without the likes of "The media are lying" and "My aunt swears by it"."""
    before, after = (_BACKING.sub(" ", side).strip() for side in frame[:2])
    return frame._replace(before=before, after=after)


def has_verdict_words(text: str) -> bool:
    return _VERDICT_WORDS.search(text) is not None


def is_fact_check(post: Sequence[Passage], passage: Passage, start: int, end: int) -> bool:
    """Whether the post opens or closes with a fact-check's words, far from the claim."""
    ends = (
        (each, found.start())
        for each in post
        for first in {0, max(0, len(each.text) - READ_CHARACTERS)}
        for found in _VERDICT_WORDS.finditer(each.text, first, first + READ_CHARACTERS)
    )
    return any(
        each is not passage or not start - _NEAR_CHARACTERS < at < end + _NEAR_CHARACTERS for each, at in ends
    )
