"""`fnd receivers`."""

from typing import Annotated

import typer

from fnd.cli.operating import opened_database

app = typer.Typer(help="List and remove the receivers of events: Kafka and webhooks.", no_args_is_help=True)


@app.command("list")
def list_() -> None:
    """Print each receiver, with how many events it has yet to get."""
    from fnd.cli.output import print_json
    from fnd.store import receivers

    with opened_database() as database:
        for backlog in receivers.backlogs(database):
            print_json(backlog)


@app.command()
def remove(
    name: Annotated[str, typer.Argument(help="kafka, or a name from FND_WEBHOOKS.")],
    discard: Annotated[bool, typer.Option("--discard", help="Give up the events it has yet to get.")] = False,
) -> None:
    """Stop queueing events for a receiver. Take it out of the relays' settings too."""
    from fnd.cli.output import print_json
    from fnd.store import receivers

    with opened_database() as database:
        print_json({"removed": name, "discarded": receivers.remove(database, name, discard)})
