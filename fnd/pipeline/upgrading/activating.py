"""Finding the bundle that an operator means, and proving that it works before it is activated."""

from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from fnd.errors import FndError, InputError, NotFoundError, SetupError
from fnd.models.bundle import Bundle, load_bundle
from fnd.pipeline.batch import Batch
from fnd.pipeline.runner import PROBE
from fnd.pipeline.stages import Stages
from fnd.settings import Settings
from fnd.store import activations
from fnd.store.bundles import stored_bundle
from fnd.store.database import Database
from fnd.store.evidence import StoredEvidence

SHIPPED = "shipped"


def find_bundle(database: Database, reference: str) -> Bundle:
    """By its id, its folder, the word `shipped`, or the start of its id or of the hash in it."""
    ids = [each["id"] for each in activations.list_bundles(database)]
    if reference in ids:
        return stored_bundle(database, reference)
    if reference and Path(reference).is_dir():
        return load_bundle(Path(reference))
    if reference == SHIPPED:
        return load_bundle()
    found = [each for each in ids if any(part.startswith(reference) for part in (each, each.split("@")[-1]))]
    if not reference or not found:
        raise NotFoundError(f"{reference!r} is neither a folder nor a stored bundle; see `fnd models list`")
    if len(found) > 1:
        raise InputError(f"{reference!r} could be any of {', '.join(found)}")
    return stored_bundle(database, found[0])


def activate(database: Database, settings: Settings, bundle: Bundle, actor: str) -> activations.Change:
    try:
        _prove(database, settings, bundle.with_features(settings.features))
    except Exception as error:  # damaged weights can fail in any way
        reason = str(error) if isinstance(error, FndError) else repr(error)
        raise SetupError(f"{bundle.id} was not activated: {reason}") from error
    activations.register(database, bundle, actor)
    return activations.activate(database, bundle.id, actor)


def _prove(database: Database, settings: Settings, bundle: Bundle) -> None:
    """Also stores the claims' vectors for its encoder, which every worker would otherwise compute."""
    risk = _probe(database, settings, bundle)
    if risk is None:  # the probe is in English, and a post that is not covered reaches no classifier
        manifest = replace(bundle.manifest, languages=[*bundle.manifest.languages, "en"])
        risk = _probe(database, settings, Bundle(manifest, bundle.weights))
    if risk is None or not 0 <= risk <= 1:
        raise SetupError(f"it gives a plain test post the risk {risk}")


def _probe(database: Database, settings: Settings, bundle: Bundle) -> float | None:
    stages = Stages(settings, StoredEvidence(database), bundle)
    stages.warm()
    (verdict,) = stages.classify(stages.embed(stages.features(Batch([PROBE], [datetime.now(UTC)]))))
    return verdict.risk
