"""Where a mapping finds a value. Each source is checked and compiled once, to a function of the message."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from fnd.posts.dates import parse_date
from fnd.posts.mappings.markup import html_links, html_text
from fnd.posts.parsing import decode_json

Scope = dict[str, Any]
"""Values by name. Paths start at `item` unless they name another, as in `@message.id`."""

Source = Callable[[Scope], Any]
"""Gives None where the message has no such value."""

GIVEN_NAMES = ("item", "message", "key")
DAY_FIRST = "@day_first"
_SLOT = re.compile(r"\{([^{}]*)\}")
_DOT = re.compile(r"(?<!\\)\.")


def _json(text: str, _: Scope) -> Any:
    return decode_json(text.encode(errors="replace")) if text.lstrip().startswith(("{", "[")) else text


def _date_if_valid(text: str, scope: Scope) -> Any:
    """Where authors set the date, a bad one must not keep their post from being assessed."""
    try:
        return parse_date(text, scope.get(DAY_FIRST))
    except ValueError:
        return None


_CONVERSIONS: dict[str, Callable[[str, Scope], Any]] = {
    "json": _json,
    "date_if_valid": _date_if_valid,
    "html_text": lambda text, _: html_text(text),
    "html_links": lambda text, _: html_links(text),
}


def compile_source(spec: Any, names: Collection[str]) -> Source:
    """Raises ValueError for a source that is badly written, or uses a name that is not among `names`."""
    match spec:
        case str():
            return _template(spec, names) if "{" in spec else _path(spec, names)
        case [_, *_]:
            return _first([compile_source(each, names) for each in spec])
        case {"value": value, **rest} if not rest:
            return lambda _: value
        case {"from": inner, "as": str(conversion), **rest} if not rest:
            return _converted(compile_source(inner, names), conversion)
        case {"all": [*parts], **rest} if not rest:
            return _all([compile_source(part, names) for part in parts], None)
        case {"all": [*parts], "join": str(join), **rest} if not rest:
            return _all([compile_source(part, names) for part in parts], join)
        case {"find": wanted, "in": items, **rest} if rest.keys() <= {"by"}:
            by = compile_source(rest["by"], ["item"]) if rest else None
            return _found(compile_source(wanted, names), compile_source(items, names), by)
    raise ValueError(f"{spec!r} is not a path, a list of sources, or a table of value, from, all or find")


def flattened(values: Iterable[Any]) -> list[Any]:
    """Lists give their items, and absent values are left out."""
    lists = (value if isinstance(value, list) else [value] for value in values)
    return [each for items in lists for each in items if each is not None]


def _path(path: str, names: Collection[str]) -> Source:
    steps = [step.replace("\\.", ".") for step in _DOT.split(path)]
    if not all(steps):
        raise ValueError(f"the path {path!r} has an empty step")
    start = steps.pop(0)[1:] if path.startswith("@") else "item"
    if start not in names:
        raise ValueError(f"@{start} is not defined before it is used")
    return lambda scope: _follow(scope[start], steps)


def _follow(value: Any, steps: list[str]) -> Any:
    for index, step in enumerate(steps):
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and step == "*":
            return flattened(_follow(each, steps[index + 1 :]) for each in value) or None
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value


def _template(template: str, names: Collection[str]) -> Source:
    pieces = _SLOT.split(template)
    texts, slots = pieces[::2], [_path(path, names) for path in pieces[1::2]]
    if any("{" in text or "}" in text for text in texts):
        raise ValueError(f"the braces of {template!r} do not match")

    def fill(scope: Scope) -> str | None:
        values = [slot(scope) for slot in slots]
        if not all(type(value) in (str, int) and value != "" for value in values):
            return None
        return texts[0] + "".join(f"{value}{text}" for value, text in zip(values, texts[1:], strict=True))

    return fill


def _first(sources: list[Source]) -> Source:
    def first(scope: Scope) -> Any:
        for source in sources:
            if (value := source(scope)) not in (None, ""):
                return value
        return None

    return first


def _converted(source: Source, conversion: str) -> Source:
    if conversion not in _CONVERSIONS:
        raise ValueError(f"`as` must be one of {', '.join(_CONVERSIONS)}")
    convert = _CONVERSIONS[conversion]
    return lambda scope: convert(value, scope) if isinstance(value := source(scope), str) else value


def _all(sources: list[Source], join: str | None) -> Source:
    def gather(scope: Scope) -> Any:
        values = flattened(source(scope) for source in sources)
        if not all(isinstance(value, str) for value in values):
            raise ValueError("`all` found a value that is not text")
        if not values:
            return None
        texts = filter(None, values)
        return list(dict.fromkeys(texts)) if join is None else join.join(texts)

    return gather


def _found(wanted: Source, among: Source, by: Source | None) -> Source:
    """The item whose `by` is the wanted value; without `by`, that value's place in the list, from 1."""

    def find(scope: Scope) -> Any:
        value, items = wanted(scope), among(scope)
        if type(value) not in (str, int) or not isinstance(items, list):
            return None
        # Every post of a message may search the same list, so it is indexed once. Keeping the list keeps
        # its id from being used again.
        indexes, key = scope["@indexes"], (find, id(items))
        if key not in indexes:
            pairs = (
                (by({"item": x, "@indexes": indexes}), x) if by else (x, n) for n, x in enumerate(items, 1)
            )
            indexes[key] = items, {name: each for name, each in pairs if type(name) in (str, int)}
        return indexes[key][1].get(value)

    return find
