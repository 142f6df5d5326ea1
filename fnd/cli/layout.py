"""The options that every command which reads a file has."""

import inspect
import sys
from annotationlib import Format
from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from fnd.posts.layout import Layout

Command = Callable[..., None]

POSTS_HELP = "JSON Lines, JSON, CSV, TSV, xlsx, Parquet or plain text; - is standard input."


class Dates(StrEnum):
    day_first = "day-first"
    month_first = "month-first"


def _option(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel="Reading files")


MappingOption = Annotated[
    str | None,
    _option("Read a platform's own format: jetstream, mastodon, twitter or a TOML file.", "NAME_OR_FILE"),
]


def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Some annotations name a type that is imported only for checking."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters


def takes(name: str, build: Callable[..., object], without: str = "") -> Callable[[Command], Command]:
    """Typer has no groups of options. This shows it `build`'s parameters in place of the command's `name`."""
    group = {key: each for key, each in _parameters(build).items() if key != without}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            built = build(**{key: given.pop(key) for key in group})
            command(**given, **{name: built})

        own = [each for each in _parameters(command).values() if each.name != name]
        shown = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *group.values())]
        run.__dict__["__signature__"] = inspect.Signature(shown)
        run.__annotations__ = {each.name: each.annotation for each in shown}
        return run

    return decorate


def _layout(
    column: Annotated[
        list[str] | None,
        _option("Where a field is, by heading or number: text=Body. May be repeated.", "FIELD=HEADING"),
    ] = None,
    header: Annotated[
        str | None, _option("The columns of a table without a header.", "NAME,NAME,...")
    ] = None,
    sheet: Annotated[str | None, _option("Which sheet of a workbook.", "NAME")] = None,
    dates: Annotated[Dates | None, _option("How to read 01/02/2024.")] = None,
    encoding: Annotated[str | None, _option("Of text that is not UTF-8, such as cp1252.", "NAME")] = None,
    plain: Annotated[bool, _option("Each line is a post, whatever it holds.", None, "--plain")] = False,
) -> Layout:
    from fnd.posts.layout import AS_FOUND, Layout
    from fnd.posts.parsing import field_name

    if not all("=" in each for each in column or ()):
        raise typer.BadParameter("give FIELD=HEADING, such as text=Body", param_hint="--column")
    if plain and (header or column):
        raise typer.BadParameter("plain text has no columns", param_hint="--plain")
    pairs = (each.split("=", 1) for each in column or ())
    return Layout(
        columns={field_name(field): heading.strip() for field, heading in pairs},
        header=tuple(header.split(",")) if header else (),
        sheet=sheet,
        day_first=dates is Dates.day_first if dates else None,
        plain=plain,
        encoding=encoding or AS_FOUND.encoding,
        note=_note,
    )


def _note(message: str) -> None:
    from fnd.cli.output import printable

    print(f"warning: {printable(message)}", file=sys.stderr)


reads_posts = takes("layout", _layout)
reads_rows = takes("layout", _layout, without="plain")
