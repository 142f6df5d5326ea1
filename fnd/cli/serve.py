"""`fnd serve`."""

import sys
from typing import Annotated

import typer

DEFAULT_PORT = 8000
LOOPBACK = "127.0.0.1"


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65_535, help="The port to listen on; 0 takes any free one.")
    ] = DEFAULT_PORT,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Beyond loopback, put a TLS proxy in front.")
    ] = LOOPBACK,
) -> None:
    """Serve the API and the review pages. In embedded mode, also assess the inbox."""
    from fnd.logs import configure_logs, log_what_python_prints
    from fnd.review.users.accounts import list_users
    from fnd.settings import load_settings
    from fnd.store.schema import open_database
    from fnd.web.listening import listen

    settings = load_settings()
    configure_logs(settings.log_level)
    log_what_python_prints()
    with listen(host, port, "choose another with --port or --host") as listener:
        from fnd.web import serving  # after the port, so that a busy one is told at once

        with open_database(settings) as database:
            if sys.stderr.isatty() and not list_users(database):
                print("nobody can log in yet: run `fnd users add NAME --role admin`", file=sys.stderr)
            serving.serve(settings, database, listener)
