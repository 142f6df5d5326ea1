"""`fnd replay`."""

from typing import Annotated

import typer

from fnd.errors import FndError, InputError


def replay(post_id: Annotated[str, typer.Argument(help="The post's id on its platform.")]) -> None:
    """Recompute each of a post's verdicts from what was stored with it, and report any difference."""
    from fnd.cli.output import print_json
    from fnd.pipeline import replay
    from fnd.settings import load_settings
    from fnd.store.reading.past_verdicts import past_verdicts
    from fnd.store.schema import open_database

    settings, faults = load_settings(), 0
    with open_database(settings) as database:
        verdicts = past_verdicts(database, post_id)
        if verdicts is None:
            raise InputError(f"no post has the id {post_id!r} in {database.name}")
        if not verdicts:
            raise InputError(f"the post {post_id!r} has no verdict: `fnd show` says what became of it")
        for outcome in replay.replay(database, settings, verdicts):
            print_json(outcome)
            faults += outcome.result in ("differs", "bundle missing")
    if faults:
        raise FndError(f"{faults} of {len(verdicts)} verdicts could not be reproduced")
