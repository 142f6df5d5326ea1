"""`fnd show`."""

from typing import Annotated

import typer

from fnd.cli.operating import opened_database
from fnd.errors import InputError


def show(post_id: Annotated[str, typer.Argument(help="The post's id on its platform.")]) -> None:
    """Print a post's whole record."""
    from fnd.cli.output import print_json
    from fnd.store.reading.record import read_record

    with opened_database() as database:
        record = read_record(database, post_id)
    if record is None:
        raise InputError(f"no post has the id {post_id!r} in {database.name}")
    print_json(record)
