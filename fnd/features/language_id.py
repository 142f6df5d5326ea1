"""Which language a text is in."""

import re
import runpy
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pycld2
import spacy
from py3langid.langid import MODEL_FILE, LanguageIdentifier

_SAMPLE_WORDS = 50
_TAGS = re.compile(r"[@#]\w+")
_WORD = re.compile(r"[^\W\d_]{1,40}(?:'[^\W\d_]+)?")
_LATIN = re.compile(r"[A-Za-z\u00c0-\u024f\u1e00-\u1eff]")

# How far, in log-likelihood, another language must lead the bundle's own.
_LEAD_WHEN_CONFIRMED = 6.0
_LEAD = 17.0
_LEAD_AGAINST_HINT = 30.0


def identify_language(text: str, expected: Sequence[str], hint: str | None = None) -> str:
    """An ISO 639 code. Text too short to tell is taken to be in one of the `expected` languages."""
    words = _WORD.findall(_TAGS.sub(" ", text))
    if len(words) <= 2 * _SAMPLE_WORDS:
        return _identify(words, expected, hint)
    # An opening in another language must not hide the rest.
    starts = (0, len(words) // 2, len(words) - _SAMPLE_WORDS)
    found = [_identify(words[start : start + _SAMPLE_WORDS], expected, hint) for start in starts]
    return next((code for code in found if code in expected), found[1])


def _identify(words: list[str], expected: Sequence[str], hint: str | None) -> str:
    quick = _quick_guess(" ".join(words))
    if quick in expected and len(words) > 5:
        return quick
    latin = [word for word in words if _LATIN.match(word)]
    if 0 < len(words) - len(latin) < len(latin) and len("".join(latin)) > 0.5 * len("".join(words)):
        words = latin  # a word borrowed from another script would outweigh all the rest
    sample = " ".join(_telling_words(words))
    scores = dict(careful_detector().result().rank(sample))
    ours = max(expected, key=lambda code: scores.get(code, float("-inf")))
    best: str = next(iter(scores))
    declared = re.split("[-_]", hint.lower())[0] if hint else None
    if not sample or best in expected:
        return best if sample else ours
    if ours == "en" and not _LATIN.search(sample) and len(sample) > 1:
        return best
    needed = _LEAD_AGAINST_HINT if declared in expected else _LEAD
    if best == declared or (best == quick and len(words) > 3) or _has_own_stop_words(sample, best, ours):
        needed = _LEAD_WHEN_CONFIRMED
    return best if scores[best] - scores.get(ours, float("-inf")) > needed else ours


def _has_own_stop_words(sample: str, language: str, other: str) -> bool:
    words = {word for word in sample.split() if len(word) > 2}
    return bool(words & stop_words_of(language)) and not words & stop_words_of(other)


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """From the list's file alone: importing a language compiles its tokenizer, for up to a second."""
    file = Path(spacy.__file__).with_name("lang") / language / "stop_words.py"
    return frozenset(runpy.run_path(str(file))["STOP_WORDS"] if language.isalpha() and file.is_file() else ())


@cache
def careful_detector() -> Future[LanguageIdentifier]:
    """Unpacking it takes half a second, so it begins early, and only the texts that need it wait."""
    return ThreadPoolExecutor(1, "languages").submit(LanguageIdentifier.from_model_file, MODEL_FILE)


def _quick_guess(sample: str) -> str:
    """A tenth of the cost of the other detector, and right on most whole sentences."""
    try:
        return str(pycld2.detect(sample, isPlainText=True)[2][0][1])
    except pycld2.error:  # it refuses some valid characters
        return "un"


def _telling_words(words: list[str]) -> list[str]:
    """Names belong to no language, and a repeated word says nothing new."""
    plain = [word for word in words if not (word.istitle() and _LATIN.match(word))]
    if len(words) - len(plain) == 1 or (len(words) > 5 and len(plain) < len(words) / 4):
        plain = words  # the one capital starts the sentence, or the whole is in title case
    return list(dict.fromkeys(word.lower() for word in plain))
