"""`fnd models`."""

import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fnd.cli.days import FirstDay, LastDay, day_option
from fnd.cli.operating import ACTOR, opened_database

if TYPE_CHECKING:
    from fnd.store.activations import Change

app = typer.Typer(help="Try out, activate and roll back bundles.", no_args_is_help=True)

Reference = Annotated[
    str, typer.Argument(metavar="ID_OR_DIR", help="An id or the start of one, a folder, or `shipped`.")
]


@app.command()
def register(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A bundle's folder.")]) -> None:
    """Store a bundle in the database, where every worker can fetch it."""
    from fnd.cli.output import print_json
    from fnd.models.bundle import load_bundle
    from fnd.store import activations

    bundle = load_bundle(folder)
    with opened_database() as database:
        print_json({"id": bundle.id, "changed": activations.register(database, bundle, ACTOR)})


@app.command("list")
def list_() -> None:
    """Print the stored bundles, and which is active."""
    from fnd.cli.output import print_json
    from fnd.store.activations import list_bundles

    with opened_database() as database:
        bundles = list_bundles(database)
    for each in bundles:
        print_json(each)
    if not any(each["active"] for each in bundles):
        _say("no bundle is active: each process uses its FND_MODEL, or the shipped bundle")


@app.command()
def activate(reference: Reference) -> None:
    """Test a bundle, then have every process use it from its next batch."""
    from fnd.pipeline.upgrading import activating
    from fnd.settings import load_settings
    from fnd.store.schema import open_database

    settings = load_settings()
    with open_database(settings) as database:
        _show(activating.activate(database, settings, activating.find_bundle(database, reference), ACTOR))
    if settings.model:
        _say("FND_MODEL is set, but the active bundle outranks it")
    if settings.features:
        _say("FND_FEATURES is added to the active bundle, so verdicts name it by another hash")


@app.command()
def rollback() -> None:
    """Go back to the bundle that was in use before the latest activation."""
    from fnd.store.activations import roll_back

    # Nothing is loaded: a broken bundle or policy must not stand between an operator and the way back.
    with opened_database() as database:
        _show(roll_back(database, ACTOR))


@app.command()
def export(
    first: Annotated[
        date | None, day_option("--from", "The first day of receipt, in UTC. By default, all.")
    ] = None,
    last: LastDay = None,
    per_decision: Annotated[
        int | None, typer.Option(min=1, help="The most distinct posts from one decision. By default, 10.")
    ] = None,
) -> None:
    """Print moderators' decisions as JSON Lines that `fnd train` reads."""
    import msgspec

    from fnd.review.audit.labels import PER_DECISION, labelled_posts
    from fnd.review.audit.period import period

    days = period(first or date(1970, 1, 1), last)
    counts = {"fake": 0, "real": 0}
    with opened_database() as database:
        for labelled in labelled_posts(database, days, per_decision or PER_DECISION):
            row = labelled.as_row()
            counts[row["label"]] += 1
            sys.stdout.buffer.write(msgspec.json.encode(row) + b"\n")
    sys.stdout.buffer.flush()
    _say(f"exported {counts['fake']:,} fake and {counts['real']:,} real posts")


@app.command()
def backtest(
    reference: Reference,
    first: FirstDay = None,
    last: LastDay = None,
    sample: Annotated[
        int, typer.Option(min=1, help="The most distinct posts to assess, and the most that people ruled on.")
    ] = 2000,
) -> None:
    """Compare a candidate with the bundle in use on stored posts. Nothing is written."""
    from fnd.cli.output import print_json
    from fnd.pipeline.upgrading import backtest as backtesting
    from fnd.pipeline.upgrading.activating import find_bundle
    from fnd.review.audit.period import period
    from fnd.settings import load_settings
    from fnd.store.schema import open_database

    days = period(first, last)
    settings = load_settings()
    with open_database(settings) as database:
        candidate = find_bundle(database, reference)
        print_json(backtesting.backtest(database, settings, candidate, days, sample, _say))


def _show(change: Change) -> None:
    from fnd.cli.output import print_json

    print_json(change._asdict() | {"changed": change.active != change.previous})


def _say(message: str) -> None:
    print(message, file=sys.stderr)
