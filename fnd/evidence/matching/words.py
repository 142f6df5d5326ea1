"""Words, as claims and posts are compared by them."""

import re
from functools import lru_cache

import Stemmer

from fnd.posts.letters import unaccented

# A number keeps its separators, and #HashTags and @HandleNames fall into their parts.
WORD = re.compile(
    r"\d+(?:[.,]\d+)*|[$€£¥₹%]"
    r"|[A-Z]?[a-z]+(?:'[A-Za-z]{1,2}\b)?(?![^\W\dA-Z_])|[^\W\d_]+(?:'[^\W\d_]{1,2}\b)?"
)

_NEGATIONS = """
not no never none nobody nothing neither nor without cannot cant dont doesnt didnt isnt arent wasnt werent
wont wouldnt couldnt shouldnt hasnt havent hadnt aint не ні немає ніколи без
"""
_SMALL_WORDS = """
about after again against all also am and another any are as at be because been before being between both
but by can could did do does doing down due during each even ever every few for from get go had has have
having he hes her here hers him his how i im if in into is it its just like made make many may me might more
most much must my now of off on once one only or other our out over own really s same say see she should so
some still such than that thats their them then there these they theyre this those through to too u under
until up upon us very via was we well were what when where which while who why will with would yet you youre
your і й та в у на з із до що це як за по а але від для про $ € £ ¥ ₹ %
"""

ARTICLES = frozenset({"a", "an", "the"})
NEGATIONS = frozenset(_NEGATIONS.split())
_FUNCTION_WORDS = ARTICLES | NEGATIONS | frozenset(_SMALL_WORDS.split())
_THOUSANDS = re.compile(r",(?=\d{3})")
_UNSTEMMED_LETTERS = 5


@lru_cache(maxsize=1 << 16)
def plain(word: str) -> str:
    """A word without what people vary when they copy a sentence."""
    return _THOUSANDS.sub("", unaccented(word).lower().replace("'", ""))


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """What a word shares with its other forms; empty for a word that carries no subject."""
    if plain(word) in _FUNCTION_WORDS:
        return ""
    if not plain(word).isascii():
        return plain(word)[:_UNSTEMMED_LETTERS]
    # A stemmer may not be shared between threads, and making one costs next to nothing.
    return str(Stemmer.Stemmer("english", 0).stemWord(plain(word.lower().removesuffix("'s"))))


def stems(text: str) -> list[str]:
    return list(filter(None, map(stem, WORD.findall(text))))
