"""Reading and checking mapping files."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec

from fnd.errors import SetupError
from fnd.posts.mappings.conditions import compile_conditions
from fnd.posts.mappings.mapping import Mapping
from fnd.posts.mappings.sources import GIVEN_NAMES, Source, compile_source
from fnd.posts.post import Post

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
_FIELDS = [name for name in Post.__struct_fields__ if name not in ("version", "deleted")]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    fields: dict[str, Any]
    each: Any = "@message"
    names: dict[str, Any] = {}
    skip: list[Any] = []
    delete: list[Any] = []
    version: dict[Literal["field", "edit_time", "record_timestamp"], Any] = {}
    tombstones: Literal["skip", "delete"] = "skip"
    header: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()


def load_mapping(name_or_file: str) -> Mapping:
    """Raises SetupError, naming the part at fault."""
    path = BUILT_IN.get(name_or_file) or Path(name_or_file).expanduser()
    try:
        return _compile(msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), _File))
    except OSError as error:
        raise SetupError(
            f"mapping {name_or_file}: {error.strerror}; give a TOML file, or one of {', '.join(BUILT_IN)}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise SetupError(f"mapping {name_or_file}: {str(error).replace('$.', '')}") from None


def mappings_by_topic(setting: str | None, topics: list[str]) -> dict[str, Mapping | None]:
    """From FND_MAPPING: `MAPPING` or `TOPIC=MAPPING`, separated by commas. `none` is fnd's own format."""
    chosen: dict[str, Mapping | None] = {}
    for entry in filter(None, map(str.strip, (setting or "").split(","))):
        topic, _, name = map(str.strip, entry.rpartition("="))
        if topic and topic not in topics:
            raise SetupError(f"FND_MAPPING names the topic {topic}, which is not in FND_KAFKA_POSTS_TOPIC")
        if topic in chosen:
            raise SetupError(f"FND_MAPPING gives two mappings for {topic or 'all topics'}")
        chosen[topic] = None if name == "none" else load_mapping(name)
    return {topic: chosen.get(topic, chosen.get("")) for topic in topics}


def _compile(file: _File) -> Mapping:
    if not file.fields or not file.fields.keys() <= set(_FIELDS):
        unknown = "".join(f"`{name}` is unknown; " for name in file.fields if name not in _FIELDS)
        raise ValueError(f"fields: {unknown}choose from {', '.join(_FIELDS)}")
    if len(file.version) > 1 or file.version.get("record_timestamp", True) is not True:
        raise ValueError("version: give one of field, edit_time and record_timestamp = true")
    known, names = list(GIVEN_NAMES), {}
    for name, spec in file.names.items():
        names[name] = _source(f"names.{name}", spec, known)
        known.append(name)
    with _within("skip"):
        skip = compile_conditions(file.skip, known)
    with _within("delete"):
        delete = compile_conditions(file.delete, known)
    version = file.version.get("field", file.version.get("edit_time", {"value": None}))
    return Mapping(
        each=_source("each", file.each, list(GIVEN_NAMES)),
        names=names,
        skip=skip,
        delete=delete,
        fields={name: _source(f"fields.{name}", spec, known) for name, spec in file.fields.items()},
        versions=next(iter(file.version), "arrival"),
        version=_source("version", version, known),
        tombstones=file.tombstones,
        columns=tuple(dict.fromkeys(_columns(list(file.fields.values())))),
        header=file.header,
        lists=file.lists,
    )


def _source(place: str, spec: Any, names: list[str]) -> Source:
    with _within(place):
        return compile_source(spec, names)


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def _columns(spec: Any) -> Iterator[str]:
    """The paths of one step, which a table's header could name."""
    if isinstance(spec, list):
        for each in spec:
            yield from _columns(each)
    elif isinstance(spec, dict):
        yield from _columns(spec.get("from") or spec.get("all"))
    elif isinstance(spec, str) and re.fullmatch(r"\w+", spec):
        yield spec
