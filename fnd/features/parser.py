"""From passages to pages, with spaCy, for one language."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from importlib.metadata import entry_points
from typing import Any

import spacy
from spacy.attrs import IDX, IS_PUNCT, LANG, LENGTH, SENT_START
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, load_model_from_package

from fnd.errors import SetupError
from fnd.features.lexicon import Lexicon, lower
from fnd.features.measure import Passage
from fnd.features.reading import ABBREVIATIONS, Page

BLANK = "blank"

_MOST_STRINGS = 300_000
_MOST_OVERLONG_CHARACTERS = 5_000_000
_WORDS_REMEMBERED = 50_000
_STEM_LETTERS = 5
_LONGEST_TOKEN = 64
# spaCy peels prefixes and suffixes off a chunk in quadratic time.
_OVERLONG_CHUNK = re.compile(rf"\S{{{_LONGEST_TOKEN}}}")
# So the blank pipeline has infixes alone, which also keeps a word from hiding in `so...fake/staged`.
_INFIXES = (
    r"(?=[^\w'])|(?<=[^\w'@])|(?<=@)(?!\w)",  # round punctuation, but not within `@name`
    r"(?='(?:s\b|(?!\w)))|(?<!\w)(?=')|(?<=')(?<!\w')(?!s\b)",  # round quotes and `'s`, but not in `don't`
    r"(?=[\u3040-\u9fff])|(?<=[\u3040-\u9fff])",  # Chinese and Japanese have no spaces
)
_TOKENIZER = "fnd.Tokenizer.v1"
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in (*ABBREVIATIONS, "[A-ZА-Я]", "vs", "тис", "млн"))
_TRUE_STOP = re.compile(rf"[.!?](?=[\"')]?\s){_NOT_ABBREVIATED}(?:\s|.\s(?![a-zа-яіїє-]))")
_LINE_BREAK = re.compile(r"\n(?!\Z)")


def _tokenizer(nlp: Language) -> Tokenizer:
    # Every attribute costs a call for each new word, and nothing reads the others.
    getters = nlp.vocab.lex_attr_getters
    nlp.vocab.lex_attr_getters = {attribute: getters[attribute] for attribute in (IS_PUNCT, LANG)}
    infixes = compile_infix_regex(_INFIXES).finditer
    return Tokenizer(nlp.vocab, infix_finditer=infixes, max_cache_size=_WORDS_REMEMBERED)


spacy.registry.tokenizers.register(_TOKENIZER, func=lambda: _tokenizer)


class Parser:
    """The blank pipeline gives tokens, sentences and listed words. A trained one adds names and a parse."""

    def __init__(self, pipeline: str, language: str, word_lists: Mapping[str, Sequence[str]]) -> None:
        self._pipeline, self._language, self._word_lists = pipeline, language, word_lists
        self._load()

    def _load(self) -> None:
        try:
            config = {"nlp": {"tokenizer": {"@tokenizers": _TOKENIZER}}}
            self._blank = spacy.blank(self._language, config=config)
        except ImportError as error:
            raise SetupError(f"cannot load spaCy's {self._pipeline} for {self._language}: {error}") from None
        self._sentencizer = self._blank.add_pipe("sentencizer", config={"punct_chars": list(".!?")})
        self._lexicon = Lexicon(self._blank, self._word_lists)
        self._stop_words = frozenset(self._blank.Defaults.stop_words)
        self._stem = lru_cache(_WORDS_REMEMBERED)(self._stem_of)
        self._trained = None if self._pipeline == BLANK else self._load_trained()
        self._overlong_characters = 0

    def _load_trained(self) -> Any:
        """None if the pipeline is for another language, which leaves this one to the rules."""
        # A bundle supplies the name, and `spacy.load` would import any package or read any folder.
        mend = f"install it as a package: `python -m spacy download {self._pipeline}`"
        fault = SetupError(f"cannot load spaCy's {self._pipeline} for {self._language}: {mend}")
        if self._pipeline not in entry_points(group="spacy_models").names:
            raise fault
        try:
            nlp = load_model_from_package(self._pipeline, exclude=["lemmatizer"])
        except OSError, ImportError:
            raise fault from None
        nlp.tokenizer.token_match = _OVERLONG_CHUNK.match
        nlp.tokenizer.url_match = None  # the normaliser has removed links
        return nlp if nlp.lang in (self._language, "xx") else None

    def forget_if_full(self) -> None:
        """spaCy remembers every string that it has seen, and a stream never runs out of new ones."""
        strings = max(len(nlp.vocab.strings) for nlp in (self._blank, self._trained) if nlp)
        if strings > _MOST_STRINGS or self._overlong_characters > _MOST_OVERLONG_CHARACTERS:
            self._load()

    def parse(self, passage: Passage) -> Page:
        text = passage.text
        if len(text) > _LONGEST_TOKEN and max(map(len, text.split()), default=0) > _LONGEST_TOKEN:
            self._overlong_characters += len(text)
        words, tokens, offsets = self._tokenise(lower(text))
        listed = self._lexicon.find(words, offsets)
        sentences = partial(self._sentence_bounds, text, words, offsets)
        doc = self._trained(text) if self._trained else None
        return Page(passage, text, tokens, offsets, listed, doc, self._stop_words, self._stem, sentences)

    def _tokenise(self, text: str) -> tuple[Doc, list[str], list[int]]:
        """Leaves out spaCy's tokens of white space, so that a line break doesn't hide a phrase."""
        words = self._blank.tokenizer(text)
        ranges = words.to_array([IDX, LENGTH])
        ranges[:, 1] += ranges[:, 0]
        tokens = [text[start:end] for start, end in ranges.tolist()]
        if any(map(str.isspace, tokens)):
            kept = [at for at, token in enumerate(tokens) if not token.isspace()]
            tokens, ranges = [tokens[at] for at in kept], ranges[kept]
            words = Doc(words.vocab, words=tokens)
        return words, tokens, ranges.ravel().tolist()

    def _sentence_bounds(self, text: str, words: Doc, offsets: list[int]) -> list[int]:
        """The sentencizer also breaks after `Dr.` and within `3.5`, and never at the end of a line."""
        bounds = {0, len(text), *(match.end() for match in _LINE_BREAK.finditer(text))}
        if _TRUE_STOP.search(text):  # most posts are one sentence
            bounds.update(self._stops(text, words, offsets))
        return sorted(bounds) if text else [0, 0]

    def _stops(self, text: str, words: Doc, offsets: list[int]) -> Iterator[int]:
        marks = self._sentencizer(words).to_array([SENT_START, IS_PUNCT]).tolist()
        last_word = 0
        for at, (starts, is_mark) in enumerate(marks):
            if starts == 1:
                stops = _TRUE_STOP.finditer(text, offsets[2 * last_word], offsets[2 * at + 1])
                yield from (stop.end() for stop in stops)
            if not is_mark:
                last_word = at

    def _stem_of(self, token: str) -> str:
        telling = len(token) > 2 and token[0].isalnum() and token not in self._stop_words
        if not telling or "n't" in token:
            return ""
        return (token.removesuffix("s") if len(token) > 3 else token)[:_STEM_LETTERS]
