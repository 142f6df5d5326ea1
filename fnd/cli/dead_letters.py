"""`fnd dead-letters`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from fnd.cli.operating import opened_database
from fnd.errors import InputError

if TYPE_CHECKING:
    from fnd.posts.mappings.mapping import Mapping
    from fnd.settings import Settings

app = typer.Typer(help="List and replay what could not be read or assessed.", no_args_is_help=True)


@app.command("list")
def list_(
    raw: Annotated[
        bool, typer.Option("--raw", help="Add each message as it came. It may hold post text.")
    ] = False,
) -> None:
    """Print each dead letter, oldest first."""
    from fnd.cli.output import print_json
    from fnd.store.intake.dead_letters import describe, read_dead_letters

    with opened_database() as database:
        for stored in read_dead_letters(database):
            print_json(describe(database, stored, raw))


@app.command()
def replay(
    keys: Annotated[
        list[int] | None,
        typer.Argument(metavar="KEY...", min=1, max=2**63 - 1, help="Keys from `fnd dead-letters list`."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Replay every dead letter.")] = False,
    mapping: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FILE",
            help="The mapping to read the messages with; `none` is fnd's own format.",
            show_default="FND_MAPPING",
        ),
    ] = None,
) -> None:
    """Read messages again with the present mapping, and put posts back in the inbox."""
    from fnd.cli.output import print_json
    from fnd.settings import load_settings
    from fnd.store.intake import redelivery
    from fnd.store.intake.dead_letters import read_dead_letters
    from fnd.store.schema import open_database

    if bool(keys) == everything:
        raise InputError("give either keys from `fnd dead-letters list`, or --all")
    settings, missing, refused = load_settings(), set(keys or ()), 0
    mapping_for = _mappings(settings, mapping)
    unnamed: set[str] = set()
    with open_database(settings) as database:
        for key, letter, _ in read_dead_letters(database, keys or None):
            missing.discard(key)
            topic = redelivery.topic_to_map(letter)
            if topic and not mapping and topic not in settings.posts_topics:
                unnamed.add(topic)
                continue
            outcome = redelivery.replay(database, key, letter, mapping_for(topic))
            print_json({"key": key, **outcome})
            refused += "cause" in outcome
    if refused:
        print(f"still dead letters: {refused:,}", file=sys.stderr)
    if missing:
        raise InputError(f"no dead letter has the key {', '.join(map(str, sorted(missing)))}")
    if unnamed:
        raise InputError(
            f"letters from {', '.join(sorted(unnamed))} were not replayed: FND_KAFKA_POSTS_TOPIC does not "
            "name the topic, so give --mapping (`none` is fnd's own format)"
        )


def _mappings(settings: Settings, chosen: str | None) -> Callable[[str | None], Mapping | None]:
    from fnd.posts.mappings.loading import load_mapping, mappings_by_topic

    if chosen:
        mapping = None if chosen == "none" else load_mapping(chosen)
        return lambda _: mapping
    by_topic = mappings_by_topic(settings.mapping, settings.posts_topics)
    return lambda topic: by_topic.get(topic or "")
