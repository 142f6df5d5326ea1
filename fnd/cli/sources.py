"""`fnd sources`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fnd.cli.layout import reads_rows

if TYPE_CHECKING:
    from fnd.posts.layout import Layout

app = typer.Typer(help="Look after the ratings of domains.", no_args_is_help=True)


@app.command("import")
@reads_rows
def import_(
    layout: Layout,
    file: Annotated[
        Path, typer.Argument(help="A published list, or rows of domain and credibility; - is standard input.")
    ],
) -> None:
    """Store domain ratings, and print what became of them."""
    from fnd.cli.importing import finish, valid_rows
    from fnd.evidence.sources.rating_files import read_ratings
    from fnd.settings import load_settings
    from fnd.store.evidence_changes import import_ratings
    from fnd.store.schema import open_database

    settings = load_settings()
    ratings, rejected = valid_rows(read_ratings(file, layout))
    with open_database(settings) as database, database.transaction() as connection:
        imported = import_ratings(connection, ratings)
    finish(imported, len(ratings), rejected)
