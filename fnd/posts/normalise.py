"""The one text normaliser. It keeps offsets, so that evidence can point into the original."""

import re
from bisect import bisect_left, bisect_right
from operator import itemgetter
from unicodedata import category

from msgspec import Struct

from fnd.posts.entities import unescaped
from fnd.posts.homoglyphs import unmix_scripts
from fnd.posts.letters import MARK, fold_letters, in_case_after, restore_words

LINK = r"(?:(?i:https?://)|\b(?:(?i:www\.)|pic\.twitter\.com/))[^\s<>\"“”]+"

_BLANK = r"\s|&(?:nbsp|#160|#[xX][aA]0);|[\u2800\u3164]"
_ZERO_WIDTH = r"[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]"
_ORDINARY = r"!-%'-GI-VX-gi-oq-vx-~\u00c0-\u0131\u0400-\u0482\u048a-\u04ff"  # no link or entity starts so
# Skipping in one stride what needs no change is several times as fast as trying every change at every letter.
_UNCHANGED = (
    rf"(?:[ \n]?[{_ORDINARY}]+(?!{MARK})|[ \n]?(?!{LINK})[hHwWp](?!{MARK})"
    rf"|[ \n](?!{_BLANK}|{LINK}|{_ZERO_WIDTH}))*+"
)
# Text that passed through two systems is often escaped twice: "&amp;quot;".
_AMPERSAND = r"&(?:amp;|#0*+38;|#[xX]0*+26;)*+"
# Browsers need no semicolon after a number or an old name. Names that begin words ("&not") are left out.
_ENTITY = (
    r"#\d++;?|#[xX][0-9a-fA-F]++;?|[A-Za-z][A-Za-z0-9]{1,30};"
    r"|(?:amp|quot|nbsp|shy|[A-Za-z](?:acute|grave|circ|tilde|uml))(?!=)|(?<=;)"
)
_CHANGES = re.compile(
    rf"{_UNCHANGED}(?:(?P<gap>(?:{_BLANK}|{LINK})(?:{_BLANK}|{LINK}|{_ZERO_WIDTH})*+)"
    rf"|(?P<entity>{_AMPERSAND}(?P<name>{_ENTITY}))"
    rf"|(?P<letter>\w?{MARK}{{1,30}}|.)|\Z)"  # Unicode sorts a run of marks in quadratic time
)
_START = itemgetter(0)

Edit = tuple[int, int, int, int]
"""A change of length: start and end in the normalised text, then in the original."""


class Normalised(Struct, frozen=True, array_like=True):
    """`links` holds the places in `text` of the white space that stands for links."""

    text: str
    edits: list[Edit]
    links: list[int] = []

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """The smallest span of the original that gave `text[start:end]`."""
        return self._original_start(start), self._original_end(end)

    def part(self, start: int, end: int) -> Normalised:
        """`text[start:end]`, still pointing into the whole original."""
        skipped = (0, 0, 0, self._original_start(start))
        inside = [
            (max(0, first - start), last - start, was_first, was_last)
            for first, last, was_first, was_last in self.edits
            if start < last and first < end
        ]
        links = [place - start for place in self.links if start <= place < end]
        return Normalised(self.text[start:end], [skipped, *inside], links)

    def _original_start(self, offset: int) -> int:
        index = bisect_right(self.edits, offset, key=_START)
        if not index:
            return offset
        _, end, was_start, was_end = self.edits[index - 1]
        return was_start if offset < end else was_end + offset - end

    def _original_end(self, offset: int) -> int:
        index = bisect_left(self.edits, offset, key=_START)
        if not index:
            return offset
        _, end, _, was_end = self.edits[index - 1]
        return was_end + max(0, offset - end)


def normalise(original: str) -> Normalised:
    """Decodes entities, folds styled letters and homoglyphs, and drops links and invisible characters.

    Letter case is kept. A run of white space becomes one space, or one line break if it holds any.
    """
    parts: list[str] = []
    edits: list[Edit] = []
    links: list[int] = []
    folded: set[str] = set()
    shift, last = 0, ""
    for match in _CHANGES.finditer(original):
        if (kind := match.lastgroup) is None:
            parts.append(match[0])
            break
        start, end = match.span(kind)
        kept, found = original[match.start() : start], match[kind]
        last = kept[-1:] or last
        if kind == "gap":
            plain = "\n" if "\n" in found else " "
            if "." in found:
                links.append(start + shift)
        else:
            found = (unescaped(f"&{match['name']}") or "\ufffd") if kind == "entity" else found
            # Another script's mark on a Latin letter is decoration.
            stray = last.isascii() and last.isalnum() and category(found[0]) == "Mn"
            # What was a NUL must not split a word. Elsewhere it stands for something lost.
            splits = found == "\ufffd" and last.strip() and original[end : end + 1].strip()
            plain = "" if stray or splits else in_case_after(last, found, fold_letters(found))
            folded.add(found)
        if len(plain) != end - start:
            edits.append((start + shift, start + shift + len(plain), start, end))
            shift += len(plain) - (end - start)
        parts += kept, plain
        last = plain[-1:] or last
    text = "".join(parts)
    return Normalised(unmix_scripts(restore_words(text, folded) if folded else text), edits, links)
