"""`fnd erase`."""

from typing import Annotated

import typer

from fnd.cli.operating import ACTOR, opened_database


def erase(
    post: Annotated[str | None, typer.Option(metavar="ID", help="A post's id on its platform.")] = None,
    author: Annotated[
        str | None, typer.Option(metavar="ID", help="An author's id on their platform.")
    ] = None,
) -> None:
    """Remove for good what can name a person from one post, or from all of an author's."""
    from fnd.cli.output import print_json
    from fnd.review.erasure import erasing

    with opened_database() as database:
        print_json(erasing.erase(database, post_id=post, author_id=author, actor=ACTOR))
