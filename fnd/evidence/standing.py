"""Whether a fact-check is firm enough to settle a post."""

import re
from collections.abc import Iterable

from fnd.evidence.claim import Claim
from fnd.evidence.matching.words import WORD

_MEDIA = re.compile(
    r"\b(?:photo(?:graph)?s?|pictures?|images?|videos?(?! game)|footage|clips?"
    r"|screenshots?|memes?|фото\w*|відео\w*)\b",
    re.I,
)
_NEEDS_CONTEXT = re.compile(
    r"(?:i|we|my|our|he|she|his|her|they|this|these|here|various|a list|it(?! is|'s|’s| was))\b", re.I
)
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|had|will|can|did|does|said|says)\b|[a-z]ed\b")
_FEWEST_WORDS = 3
_SENTENCE_WORDS = 7


def weakness(claim: Claim, others: Iterable[Claim]) -> str | None:
    """Why the check cannot settle a post that repeats its claim, or None. `others` match the same words."""
    if claim.live:
        return "it came from a live look-up"
    if _MEDIA.search(claim.text):
        return "it concerns a photo or video"
    if _is_fragment(claim.text.strip()):
        return "its claim is not a whole statement"
    if any(other.rating not in (claim.rating, "unknown") for other in others if not other.live):
        return "another fact-check disagrees"
    return None


def _is_fragment(text: str) -> bool:
    words = WORD.findall(re.sub(r"\([^()]*\)", "", text))
    if len(words) < _FEWEST_WORDS or text.endswith(("?", ":")) or _NEEDS_CONTEXT.match(text):
        return True
    if len(words) >= _SENTENCE_WORDS or _AUXILIARY.search(text):
        return False
    # A short statement has a verb before its last word, and a verb is not capitalised.
    return not any(word.islower() and word not in ("of", "and", "the", "in", "on") for word in words[1:-1])
