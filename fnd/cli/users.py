"""`fnd users`."""

from typing import Annotated

import typer

from fnd.cli.operating import ACTOR, opened_database

app = typer.Typer(help="Look after who may use the API and the pages.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The user's name.")]
_ROLES = "One of: service, moderator, auditor, admin."


@app.command()
def add(name: Name, role: Annotated[str, typer.Option(help=_ROLES)]) -> None:
    """Add a user, and print their token and first password, which are shown only now."""
    from fnd.cli.output import print_json
    from fnd.review.users.accounts import add_user

    with opened_database() as database:
        print_json(add_user(database, name, role, ACTOR))


@app.command("list")
def list_() -> None:
    """Print each user."""
    from fnd.cli.output import print_json
    from fnd.review.users.accounts import list_users

    with opened_database() as database:
        for user in list_users(database):
            print_json(user)


@app.command()
def revoke(name: Name) -> None:
    """End a user's token, password and sessions, at once and for good."""
    from fnd.cli.output import print_json
    from fnd.review.users import accounts

    with opened_database() as database:
        print_json(accounts.revoke(database, name, ACTOR))


@app.command()
def reset_password(name: Name) -> None:
    """Print a new password, and end the user's sessions."""
    from fnd.cli.output import print_json
    from fnd.review.users import accounts

    with opened_database() as database:
        print_json(accounts.reset_password(database, name, ACTOR))


@app.command()
def reset_token(name: Name) -> None:
    """Print a new token. The old one stops working."""
    from fnd.cli.output import print_json
    from fnd.review.users import accounts

    with opened_database() as database:
        print_json(accounts.reset_token(database, name, ACTOR))


@app.command()
def set_role(name: Name, role: Annotated[str, typer.Argument(help=_ROLES)]) -> None:
    """Change a user's role, from their next request on."""
    from fnd.cli.output import print_json
    from fnd.review.users.accounts import change_role

    with opened_database() as database:
        print_json(change_role(database, name, role, ACTOR))
