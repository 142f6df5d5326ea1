"""`fnd claims`."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from fnd.cli.check import ModelOption
from fnd.cli.layout import POSTS_HELP, MappingOption, reads_posts, reads_rows

if TYPE_CHECKING:
    from fnd.encoders.encoder import Vectors
    from fnd.evidence.claim import Claim
    from fnd.posts.layout import Layout
    from fnd.settings import Settings
    from fnd.store.database import Database

app = typer.Typer(help="Look after the fact-checked claims.", no_args_is_help=True)


@app.command("import")
@reads_rows
def import_(
    layout: Layout,
    file: Annotated[
        Path,
        typer.Argument(help="ClaimReview, or rows of id, claim, title, rating and url; - is standard input."),
    ],
    publisher: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="Take only checks whose url is on this host. May be repeated."),
    ] = None,
    revive: Annotated[bool, typer.Option("--revive", help="Bring back retracted claims.")] = False,
    model: ModelOption = None,
) -> None:
    """Store fact-checks, recheck the recent posts that match them, and print what became of them."""
    from fnd.cli.importing import finish, valid_rows
    from fnd.evidence.claim import Rating
    from fnd.evidence.claim_fields import is_published_on
    from fnd.evidence.claim_files import read_claims
    from fnd.settings import load_settings
    from fnd.store.evidence_changes import import_claims
    from fnd.store.schema import open_database

    settings, hosts = load_settings(), _hosts(publisher or [])
    valid, rejected = valid_rows(read_claims(file, layout))
    claims = [claim for claim in valid if not hosts or is_published_on(claim, hosts)]
    with open_database(settings) as database:
        # Vectors first: otherwise every worker would see the revision and set about encoding it.
        _store_vectors(database, claims, settings, model)
        with database.transaction() as connection:
            imported = import_claims(connection, claims, revive)
        _recheck(database, settings)  # --model is for the claims' vectors, not for judging posts
    if imported.retracted:
        print(f"left retracted: {imported.retracted:,} (--revive brings them back)", file=sys.stderr)
    counted = Counter({claim.id: claim.rating for claim in claims}.values())
    by_rating = {rating: counted[rating] for rating in get_args(Rating)}
    finish(imported, len(claims), rejected, other_publishers=len(valid) - len(claims), by_rating=by_rating)


@app.command()
def retract(claim_id: Annotated[str, typer.Argument(metavar="ID", help="A match's claim_id.")]) -> None:
    """Stop using a claim, and recheck the posts that matched it. Their verdicts can still be replayed."""
    from fnd.cli.output import print_json
    from fnd.posts.parsing import storable
    from fnd.settings import load_settings
    from fnd.store.evidence_changes import retract_claim
    from fnd.store.schema import open_database

    claim_id, settings = storable(claim_id), load_settings()
    with open_database(settings) as database:
        with database.transaction() as connection:
            outcome = retract_claim(connection, claim_id)
        _recheck(database, settings)
    print_json({"id": claim_id, "changed": outcome.changed, "revision": outcome.revision})


@app.command()
@reads_posts
def search(
    layout: Layout,
    file: Annotated[Path, typer.Argument(help=POSTS_HELP)],
    top: Annotated[int, typer.Option(metavar="K", min=1, max=1000, help="Claims for each post.")] = 5,
    model: ModelOption = None,
    mapping: MappingOption = None,
) -> None:
    """Print each post's nearest claims, however far they are."""
    from fnd.cli.check import Faults
    from fnd.cli.output import print_json
    from fnd.pipeline.search import search_claims
    from fnd.posts.mappings.loading import load_mapping
    from fnd.settings import load_settings

    faults = Faults()
    posts = faults.valid_posts(file, load_mapping(mapping) if mapping else None, layout)
    for result in search_claims(load_settings(), posts, top, model):
        print_json(result)
    faults.finish()


def _hosts(publishers: list[str]) -> list[str]:
    from fnd.evidence.claim_fields import publisher_host

    hosts = [publisher_host(each) or "" for each in publishers]
    if not all("." in host and "," not in host for host in hosts):
        raise typer.BadParameter("give one host each time, such as politifact.com", param_hint="--publisher")
    return hosts


def _recheck(database: Database, settings: Settings) -> None:
    """Where there are workers, it is left to them."""
    from fnd.pipeline.rechecks import find_rechecks

    if not settings.is_embedded or not find_rechecks(database, settings):
        return
    from fnd.logs import configure_logs
    from fnd.pipeline.embedded import work_off
    from fnd.pipeline.shelf import Shelf

    configure_logs(settings.log_level)
    print("the claims are stored; rechecking the recent posts that may match", file=sys.stderr)
    shelf = Shelf(settings, database)
    while find_rechecks(database, settings):
        work_off(database, shelf, settings)


def _store_vectors(database: Database, claims: list[Claim], settings: Settings, model: Path | None) -> None:
    from functools import cache

    from fnd.encoders.encoder import Encoder
    from fnd.pipeline.choosing import choose_bundle
    from fnd.store.evidence import StoredEvidence

    spec = choose_bundle(settings, database, model).manifest.claim_encoder
    encoder = cache(lambda: Encoder(spec, settings.device, settings.threads))
    done = 0

    def encode(texts: list[str]) -> Vectors:
        nonlocal done
        vectors = encoder().encode(texts).vectors
        done += len(texts)
        print(f"encoded {done:,} of at most {len(claims):,} claims", file=sys.stderr)
        return vectors

    StoredEvidence(database).vectors(claims, spec.id, encode)
