"""The demo's record: the samples assessed, with a report, two decisions, an appeal and a dead letter."""

from fnd.errors import ConflictError
from fnd.pipeline.demo.samples import sample_claims, sample_posts, sample_ratings
from fnd.pipeline.embedded import work_off
from fnd.pipeline.stages import Stages
from fnd.posts.mappings.messages import read_message
from fnd.review import queue, reports
from fnd.review.deciding import appeals, decisions
from fnd.review.users.accounts import add_user
from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.evidence import StoredEvidence
from fnd.store.evidence_changes import import_claims, import_ratings
from fnd.store.intake.history import Arrival
from fnd.store.intake.receiving import receive
from fnd.store.statements import Values

_USERS = {"mira": "moderator", "jonas": "moderator", "admin": "admin"}
_PLATFORM = "platform"
_CUT_SHORT = b'{"id": "s99", "text": "This message was cut sho'


def store_samples(database: Database, settings: Settings) -> list[Values]:
    """Fills an empty database, and returns its users' logins, the admin's last."""
    with database.transaction() as connection:
        import_claims(connection, sample_claims())
        import_ratings(connection, sample_ratings())
    stages = Stages(settings, StoredEvidence(database))
    for messages in (
        sample_posts("earlier_versions"),
        sample_posts(),
        read_message(_CUT_SHORT, None, None, None),
    ):
        receive(database, [Arrival(message) for message in messages])
        work_off(database, stages, settings)
    logins = [add_user(database, name, role, "fnd") for name, role in _USERS.items()]
    _moderate(database, settings)
    work_off(database, stages, settings)
    return logins


def _moderate(database: Database, settings: Settings) -> None:
    reports.report(database, "s03", "My father stopped his insulin after reading this.", _PLATFORM)
    _decide(
        database, settings, "s11", "label", "Fabricated, as the fact-check shows. It harms nobody's health."
    )
    _decide(database, settings, "s42", "remove", "Repeats the false claim about the voting machines.")
    plea = "I quoted the rumour as an example for an essay. I do not believe it."
    appeals.open_appeal(database, settings, "s42", plea, _PLATFORM)


def _decide(database: Database, settings: Settings, post_id: str, action: str, reason: str) -> None:
    """By jonas, which leaves the appeal to mira. The report makes a case even if the bundle flags nothing."""
    case_key = reports.report(database, post_id, "This is not true.", _PLATFORM).case_id
    if case_key is None:
        raise ConflictError(f"the sample {post_id} has been decided already")
    queue.take(database, settings, case_key, "jonas", False)
    decisions.decide(database, settings, case_key, "jonas", False, action, reason)
