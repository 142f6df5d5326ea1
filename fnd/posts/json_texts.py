"""Where each record of a JSON file starts and ends. A record need not be valid to be found."""

import io
import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, chain, repeat

from fnd.errors import InputError
from fnd.posts.formats.lines import whole_lines
from fnd.posts.post import LONGEST_RECORD, MAX_POST_BYTES, RECORD_TOO_LONG

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TO_BRACKET = re.compile(rf'(?:[^][{{}}"]++|{_STRING})*+([][{{}}])', re.DOTALL)
_TO_SEPARATOR = re.compile(rf'(?:[^][{{}}",]++|{_STRING})*+(?=[][{{}},])', re.DOTALL)
_WHOLE_STRINGS = re.compile(rf'(?:[^"]++|{_STRING})*+', re.DOTALL)
_STRINGS = re.compile(_STRING, re.DOTALL)
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}
_STRIDE, _STEPS_A_STRIDE = 512, 64
_TO_VALUE = re.compile(r"[\s,]*+(?=.)")
_ARRAY = re.compile(r'\s*\[\s*([][{"]|[\w.+-]+\s*,)')


def json_texts(head: list[str], rest: Iterator[str], lists: Collection[str]) -> Iterator[str] | None:
    """Each record's text, or None unless `head`, the first lines, starts as JSON does.

    An object that holds a list under one of the keys `lists` stands for that list's items.
    """
    first, later = head[0].strip(), head[1:]
    lines = chain(head, rest)
    if not first.startswith(("{", "[")):
        return None
    # The later lines can tell, so that a damaged first one spoils no other.
    if is_json_line(first) or sum(map(is_json_line, later)) > sum(map(_is_array_line, later)):
        return line_texts(lines, lists) if len(head[0]) < LONGEST_RECORD else _values(_Scanner(lines), lists)
    if first.startswith("["):
        is_array = _ARRAY.match("".join(line[:1000] for line in head))
        return _values(_Scanner(lines), lists) if is_array else None
    indented = any(line.lstrip().startswith('"') for line in later[:1])
    return _values(_Scanner(lines), lists) if indented or _names(first, lists) else line_texts(lines, lists)


def is_json_line(line: str) -> bool:
    return line.startswith("{") and line.rstrip().endswith("}")


def _is_array_line(line: str) -> bool:
    return line.lstrip().startswith(("]", ",")) or line.rstrip().endswith(("},", "}]"))


def _names(line: str, keys: Collection[str]) -> bool:
    return any(f'"{key}"' in line for key in keys)


def _opens_list(text: str, keys: Collection[str]) -> bool:
    return any(re.search(rf'"{re.escape(key)}"\s*:\s*\[\Z', text) for key in keys)


def line_texts(lines: Iterator[str], lists: Collection[str]) -> Iterator[str]:
    for line in filter(None, map(str.strip, whole_lines(lines))):
        try:
            texts = list(_values(_Scanner([line]), lists)) if _names(line, lists) else [line]
        except InputError:
            texts = [line]
        yield from texts


def items_under(text: str, key: str) -> Iterator[str]:
    """The text of each item of `{key: [...]}`, valid or not. Raises InputError for anything else."""
    scanner = _Scanner([text])
    opening = scanner.close(0, until_lists=[key]) if scanner.peek() == "{" else ""
    if not opening.endswith("["):
        raise InputError(f'expected a JSON object like {{"{key}": [...]}}')
    while scanner.peek() != "]":
        yield scanner.value()
    scanner.close(2)
    if scanner.peek():
        raise InputError("there is more after the JSON object")


class _Scanner:
    """Counts the brackets outside strings, holding little more than one value."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines, self.text, self.start = iter(lines), "", 0

    def peek(self) -> str:
        """The first character of the next value, or nothing at the end."""
        found = self._match(_TO_VALUE, 0)
        self.start = found.end() if found else len(self.text)
        return self.text[self.start : self.start + 1]

    def take(self, length: int) -> str:
        self.start += length
        return self.text[self.start - length : self.start]

    def value(self) -> str:
        if self.peek() in ("{", "["):
            return self.close(0)
        end = self._expect(_TO_SEPARATOR, 0).end()
        return self.take(max(end - self.start, 1))

    def close(self, depth: int, until_lists: Collection[str] = ()) -> str:
        """The text up to the bracket that closes `depth` open ones, or that opens one of `until_lists`."""
        length = steps = 0
        while True:
            steps += 1
            if steps % _STEPS_A_STRIDE == 0:
                length, depth = self._stride(length, depth, until_lists)
            found = self._expect(_TO_BRACKET, length)
            length = found.end() - self.start
            depth += _STEPS[found[1]]
            if depth == 0:
                return self.take(length)
            if depth == 2 and _opens_list(found[0], until_lists):
                until_lists = ()
                if not _has_text(self.text[self.start : found.end()] + "]}"):
                    return self.take(length)

    def _stride(self, length: int, depth: int, keys: Collection[str]) -> tuple[int, int]:
        """Passes stretches that close nothing, since a bracket at a time costs a second a MiB."""
        while True:
            at = self.start + length
            stretch = found[0] if (found := _WHOLE_STRINGS.match(self.text, at, at + _STRIDE)) else ""
            bare = _STRINGS.sub("", stretch)
            closing = bare.count("]") + bare.count("}")
            depths = accumulate(map(_STEPS.get, bare, repeat(0)), initial=depth)
            if not stretch or (closing >= depth and 0 in depths) or _names(stretch, keys):
                return length, depth
            length, depth = length + len(stretch), depth + bare.count("[") + bare.count("{") - closing

    def _expect(self, pattern: re.Pattern[str], offset: int) -> re.Match[str]:
        if found := self._match(pattern, offset):
            return found
        raise InputError("a bracket or quote is never closed")

    def _match(self, pattern: re.Pattern[str], offset: int) -> re.Match[str] | None:
        while not (found := pattern.match(self.text, self.start + offset)):
            if not self._read_more():
                break
        return found

    def _read_more(self) -> bool:
        held = len(self.text) - self.start
        if held >= LONGEST_RECORD:
            raise InputError(RECORD_TOO_LONG)
        # Doubling what is held keeps the retries linear in a record's length.
        more, wanted = io.StringIO(newline=""), min(max(held, 1 << 16), LONGEST_RECORD - held)
        while wanted > 0 and (line := next(self.lines, "")):
            wanted -= more.write(line)
        self.text, self.start = self.text[self.start :] + more.getvalue(), 0
        return len(self.text) > held


def _values(scanner: _Scanner, lists: Collection[str]) -> Iterator[str]:
    """Values one after another, where an array or `{"posts": [...]}` stands for its items."""
    while first := scanner.peek():
        if first not in "[{":
            yield scanner.value()
            continue
        opening = scanner.take(1) if first == "[" else scanner.close(0, until_lists=lists)
        if not opening.endswith("["):
            yield opening
            continue
        while scanner.peek() != "]":
            yield scanner.value()
        closing = scanner.take(1) if first == "[" else scanner.close(2)
        if first == "{" and _has_text(opening + closing):
            yield opening + closing


def _has_text(text: str) -> bool:
    """An object with a text of its own is a post, whatever list it holds."""
    try:
        return len(text) <= MAX_POST_BYTES and "text" in json.loads(text)
    except ValueError, RecursionError:
        return False
