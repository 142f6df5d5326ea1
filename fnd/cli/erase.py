"""`fnd erase`."""

from typing import Annotated

import typer


def erase(
    post: Annotated[str | None, typer.Option(metavar="ID", help="A post's id on its platform.")] = None,
    author: Annotated[str | None, typer.Option(metavar="ID", help="An `author_id`.")] = None,
) -> None:
    """Remove for good what can name a person from one post, or from all of an author's."""
    from fnd.cli.output import print_json
    from fnd.review.erasure import erasing as erasure
    from fnd.settings import load_settings
    from fnd.store.schema import open_database

    with open_database(load_settings()) as database:
        print_json(erasure.erase(database, post_id=post, author_id=author))
