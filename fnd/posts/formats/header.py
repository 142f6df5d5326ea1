"""Which of a table's first rows is its header."""

from collections.abc import Iterable

from fnd.errors import InputError
from fnd.posts.layout import Layout, Schema
from fnd.posts.parsing import field_name

SEARCHED_ROWS = 20


def known_names(schema: Schema, layout: Layout) -> set[str]:
    return _names_of(schema.fields, schema, layout)


def _names_of(fields: Iterable[str], schema: Schema, layout: Layout) -> set[str]:
    return {
        name
        for field in fields
        for name in (field, *schema.other_names.get(field, ()), field_name(layout.columns.get(field, "")))
        if name
    }


def header_place(rows: list[list[str]], schema: Schema, layout: Layout) -> int | None:
    """The first row that names a mark, unless it is a caption: `Headlines`, or `Title,Monthly report`."""
    marks, known = _names_of(schema.marks, schema, layout), known_names(schema, layout)
    names = [[field_name(cell) for cell in row if cell.strip()] for row in rows]
    places = (place for place, row in enumerate(names) if not marks.isdisjoint(row))
    first = next(places, None)
    if first is None or len(names[first]) > 2 or not known.isdisjoint(names[first][1:]):
        return first
    for place in places:
        stands_apart = place > first + 1 and not any(names[first + 1 : place]) and len(names[place]) > 1
        if stands_apart or len(known.intersection(names[place])) > 1:
            layout.note(f"`{names[first][0][:40]}` is taken for a caption, since a header follows it")
            return place
    return first


def no_header(schema: Schema, may_be_plain: bool = False) -> InputError:
    wanted = next(iter(schema.marks), "FIELD")
    plain = "; if each line is a post, give --plain" if may_be_plain and schema.plain else ""
    return InputError(
        f"no header names one of: {', '.join(schema.marks)}. If that column has another heading, give "
        f"--column {wanted}=HEADING; if there is no header, name the columns with "
        f"--header NAME,NAME,...{plain}"
    )
