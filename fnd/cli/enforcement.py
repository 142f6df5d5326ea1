"""`fnd enforcement`."""

import typer

app = typer.Typer(help="Stop and start automatic actions. Scoring goes on.", no_args_is_help=True)


@app.command()
def on() -> None:
    """Let the policy and inherited decisions act on posts again."""
    _show(switch_to=True)


@app.command()
def off() -> None:
    """Send to review whatever would be actioned without a person."""
    _show(switch_to=False)


@app.command()
def status() -> None:
    """Print whether enforcement is on, and how many automatic actions were taken today."""
    _show(switch_to=None)


def _show(switch_to: bool | None) -> None:
    from fnd.cli.output import print_json
    from fnd.review.enforcement import limits as enforcement
    from fnd.settings import load_settings
    from fnd.store.schema import open_database

    # The policy is not read: a broken file must not stand between an operator and the switch.
    with open_database(load_settings()) as database:
        if switch_to is None:
            print_json(enforcement.state(database))
        else:
            print_json(enforcement.switch(database, switch_to, "operator"))
