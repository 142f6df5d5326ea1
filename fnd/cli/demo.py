"""`fnd demo`."""

import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fnd.cli.serve import DEFAULT_PORT, LOOPBACK
from fnd.errors import SetupError

if TYPE_CHECKING:
    from socket import socket

    from fnd.settings import Settings
    from fnd.store.statements import Values


def demo(
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65_535, help="The port to listen on.", show_default=f"{DEFAULT_PORT}, or any free one"
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the pages in a browser.")] = True,
) -> None:
    """Print the verdicts of some invented posts. On a terminal, also serve the review pages on them."""
    from fnd.cli.output import print_table
    from fnd.pipeline.demo.samples import assess_samples

    posts, verdicts = assess_samples()
    print_table(verdicts, [post.title or post.text for post in posts])
    if sys.stdin.isatty() and sys.stdout.isatty():
        _serve(port, browser)


def _serve(port: int | None, browser: bool) -> None:
    from tempfile import TemporaryDirectory

    from fnd.logs import configure_logs
    from fnd.pipeline.demo.stored import store_samples
    from fnd.store.schema import open_database
    from fnd.web import serving
    from fnd.web.listening import address_of

    configure_logs("error")
    with _listen(port) as listener, TemporaryDirectory(prefix="fnd-demo-") as home:
        settings = _settings(Path(home))
        with open_database(settings) as database:
            logins = store_samples(database, settings)
            serving.serve(
                settings, database, listener, lambda: _invite(address_of(listener), logins, browser)
            )


def _listen(port: int | None) -> socket:
    from fnd.web.listening import listen

    advice = "choose another with --port"
    if port is None:
        with suppress(SetupError):
            return listen(LOOPBACK, DEFAULT_PORT, advice)
    return listen(LOOPBACK, port or 0, advice)


def _settings(home: Path) -> Settings:
    """Defaults, so that the demo reaches no database, service or address of the user's own."""
    from fnd.settings import Settings, load_settings

    own = load_settings()
    return Settings.model_construct(home=home, model=own.model, device=own.device, threads=own.threads)


def _invite(address: str, logins: list[Values], browser: bool) -> None:
    print(f"\nThe review pages are at {address}\n\n  {'name':8}{'role':12}password")
    for login in logins:
        print(f"  {login['name']:8}{login['role']:12}{login['password']}")
    print(f"\nThe admin's token for the API ({address}/docs): {logins[-1]['token']}")
    print("Ctrl-C stops the demo and deletes all that it stored.", flush=True)
    if browser:
        threading.Thread(target=_open_browser, args=(address,), daemon=True).start()


def _open_browser(address: str) -> None:
    import os
    import webbrowser

    # Without a display Python would start a text browser, over the logins.
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}:
        webbrowser.open(address)
