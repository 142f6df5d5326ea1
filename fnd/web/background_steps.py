"""The steps that threads repeat beside the server."""

from functools import partial

from fnd.pipeline import embedded
from fnd.pipeline.background import Step
from fnd.pipeline.chores import do_chores
from fnd.pipeline.explaining.explainer import Explainer, next_job
from fnd.pipeline.explaining.follow_up_rules import kinds_served
from fnd.pipeline.runner import Runner
from fnd.pipeline.shelf import Shelf
from fnd.settings import Settings
from fnd.store.audit import chain
from fnd.store.database import Database
from fnd.store.work import follow_ups
from fnd.store.work.follow_ups import Kind


def steps_for(settings: Settings, database: Database) -> dict[str, Step]:
    """Loads the model, if it will be needed."""
    steps: dict[str, Step] = {"chores": partial(do_chores, database, settings)}
    if not settings.is_embedded:
        return steps
    shelf, explainer = Shelf(settings, database), Explainer(database, settings)
    shelf.start()
    steps["assess"] = partial(embedded.assess_batch, database, Runner(database, shelf, settings), settings)
    steps["seal"] = partial(_seal, database)
    return steps | {
        kind: partial(_follow_up, database, explainer, settings, kind) for kind in kinds_served(settings)
    }


def _seal(database: Database) -> bool:
    chain.seal(database)
    return False


def _follow_up(database: Database, explainer: Explainer, settings: Settings, kind: Kind) -> bool:
    follow_ups.release_expired(database)
    job = next_job(database, settings, kind)
    return bool(job and explainer.explain(job))
