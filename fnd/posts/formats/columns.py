"""Which column holds which field."""

from collections.abc import Sequence
from typing import Any

from fnd.errors import InputError, InvalidPostError
from fnd.posts.cells import id_in_cell
from fnd.posts.dates import AmbiguousDateError, parse_date
from fnd.posts.layout import Layout, Schema
from fnd.posts.parsing import field_name

_UNNAMED = "_"
_IDS = ("id", "author_id")
# As R, spreadsheets and databases write a gap. Taken for an id or a url, it would merge posts.
_GAPS = frozenset({"NA", "N/A", "#N/A", "NULL", "NaN", "\\N"})


class Columns:
    """Turns a row's cells into values by name. Raises InputError for a header that can be read two ways."""

    def __init__(self, headings: Sequence[str], schema: Schema, layout: Layout) -> None:
        self.headings, self.layout = list(headings), layout
        names = _names(headings)
        chosen = {field: _place(field, heading, names) for field, heading in layout.columns.items()}
        displaced = _displaced(schema, layout)
        self.names = [_UNNAMED if name in displaced else name for name in names]
        for name in schema.fields:
            _check_once(self.names, name, name)
        guessed = _guessed(self.names, schema, layout)
        self.copies = [(field, place) for field, place in (chosen | guessed).items() if place is not None]
        present = {*self.names, *(field for field, _ in self.copies)}
        self.used = present.intersection(schema.fields)
        self.ids = [name for name in _IDS if name in present]
        self.trimmed = [name for name in schema.trimmed if name in present]
        self.guessed_date, self.has_warned = "published_at" in guessed, False

    def value(self, cells: Sequence[Any]) -> dict[str, Any]:
        """Raises InvalidPostError."""
        value = dict(zip(self.names, cells, strict=False))
        for field, place in self.copies:
            value[field] = cells[place] if place < len(cells) else None
        for name in self.trimmed:
            if type(cell := value.get(name)) is str:
                value[name] = "" if cell.strip() in _GAPS else cell.strip()
        for name in self.ids:
            if type(cell := value.get(name)) is str:
                value[name] = id_in_cell(name, cell)
        if self.guessed_date:
            value["published_at"] = self._date(value["published_at"])
        return value

    def _date(self, cell: Any) -> str | None:
        """A column that is only taken for the date must not cost a post where it holds something else."""
        try:
            return parse_date(cell, self.layout.day_first).isoformat() if cell else None
        except AmbiguousDateError as error:
            if self.layout.day_first is not None:
                raise InvalidPostError(f"`published_at`: {error}") from None
            if not self.has_warned:
                self.layout.note(f"posts are kept without dates such as this one: {error}")
            self.has_warned = True
        except ValueError:
            pass
        return None


def chosen_keys(value: Any, schema: Schema, layout: Layout) -> Any:
    """A JSON record under `--column`."""
    if not isinstance(value, dict):
        return value
    named, displaced = {field_name(key): each for key, each in value.items()}, _displaced(schema, layout)
    kept = {key: each for key, each in value.items() if field_name(key) not in displaced}
    for field, key in layout.columns.items():
        if key and field_name(key) in named:
            kept[field] = value.get(key, named[field_name(key)])
        elif key and field in schema.marks[:1]:
            raise InvalidPostError(f"--column {field}: it has no key {key!r}")
    return kept


def _displaced(schema: Schema, layout: Layout) -> set[str]:
    """The names that would otherwise fill a field which the user has settled."""
    return {name for field in layout.columns for name in (field, *schema.other_names.get(field, ()))}


def _names(headings: Sequence[str]) -> list[str]:
    """Beside `text`, a column headed `Text` gets no name. Only the first column's may be empty."""
    exact = set(headings)
    pairs = enumerate(zip(headings, map(field_name, headings), strict=True))
    return [
        _UNNAMED if (place and not name) or (name and name != heading and name in exact) else name
        for place, (heading, name) in pairs
    ]


def _place(field: str, heading: str, names: list[str]) -> int | None:
    if not heading:
        return None
    if names.count(field_name(heading)) == 1:
        return names.index(field_name(heading))
    if heading.isdecimal() and 0 < int(heading[:9]) <= len(names):
        return int(heading) - 1
    raise InputError(f"--column {field}: {heading!r} is not one column of: {str(names)[1:-1][:500]}")


def _check_once(names: list[str], name: str, field: str) -> None:
    if name and names.count(name) > 1:
        raise InputError(
            f"the header names `{name}` twice; choose by number, "
            f"as in --column {field}={names.index(name) + 1}"
        )


def _guessed(names: list[str], schema: Schema, layout: Layout) -> dict[str, int]:
    """Of several other names for a field, the one that the schema lists first."""
    guessed = {}
    for field, others in schema.other_names.items():
        found = [name for name in others if name in names]
        if field in names or field in layout.columns or not found:
            continue
        _check_once(names, found[0], field)
        guessed[field] = names.index(found[0])
        if found[1:]:
            layout.note(f"`{found[0]}` is read as `{field}`; for another, give --column {field}={found[1]}")
    return guessed
