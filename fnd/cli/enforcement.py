"""`fnd enforcement`."""

import typer

from fnd.cli.operating import ACTOR, opened_database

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
    from fnd.review.enforcement import limits

    # The policy is not read: a broken file must not stand between an operator and the switch.
    with opened_database() as database:
        if switch_to is None:
            print_json(limits.state(database))
        else:
            print_json(limits.switch(database, switch_to, ACTOR))
