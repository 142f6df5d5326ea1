"""The checks of `fnd doctor` that need neither Kafka nor Celery."""

import difflib
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from fnd.errors import FndError, SetupError
from fnd.monitoring.checks import Check, Finding
from fnd.settings import Settings, load_settings

if TYPE_CHECKING:
    from fnd.models.bundle import Bundle

# These belong to ops/services.
_NOT_SETTINGS = {
    "FND_SERVICES_DIR",
    "FND_SERVICES_TIMEOUT",
    "FND_POSTGRES_PORT",
    "FND_REDIS_PORT",
    "FND_KAFKA_PORT",
    "FND_KAFKA_CONTROLLER_PORT",
}


def check_variables(environment: Mapping[str, str]) -> Finding:
    """A misspelt variable is otherwise ignored without a word."""
    known = [name.upper() for name in Settings.model_fields]
    faults = []
    for variable in sorted(environment):
        name = variable.upper().removeprefix("FND_")
        ours = variable.upper().startswith("FND_") and not name.startswith("TEST_")
        if ours and name not in known and variable not in _NOT_SETTINGS:
            near = difflib.get_close_matches(name, known, n=1)
            faults.append(
                f"{variable} is not a setting: " + (f"did you mean FND_{near[0]}?" if near else "unset it.")
            )
    return Finding("variables", not faults, " ".join(faults) or "every FND_ variable is known")


def check_settings() -> tuple[Finding, Settings | None]:
    try:
        return Finding("settings", True, "every value is valid"), load_settings()
    except SetupError as error:
        return Finding("settings", False, f"{error}. Nothing else can be checked until this is mended"), None


def database_check(settings: Settings) -> Check:
    return Check(partial(_database, settings), "Start the database, or mend FND_DATABASE_URL")


def library_checks(settings: Settings) -> dict[str, Check]:
    checks = {
        "database": database_check(settings),
        "bundle": Check(
            partial(_bundle, settings),
            "Mend FND_MODEL, FND_FEATURES or FND_POLICY, or run `fnd models rollback`",
        ),
        "encoder": Check(
            partial(_encoder, settings), "Mend FND_DEVICE; if the encoder is downloading, raise --timeout"
        ),
    }
    if settings.mapping:
        checks["mapping"] = Check(partial(_mapping, settings), "Mend FND_MAPPING")
    if settings.llm_url or settings.llm_model:
        checks["llm"] = Check(partial(_llm, settings), "Start the LLM, or mend FND_LLM_URL and FND_LLM_MODEL")
    if settings.factcheck_key or settings.news_url:
        checks["lookups"] = Check(partial(_lookups, settings), "Mend FND_FACTCHECK_URL or FND_NEWS_URL")
    return checks


def _database(settings: Settings) -> str:
    from fnd.store.schema import open_database
    from fnd.store.tables import REVISION

    with open_database(settings) as database:
        return f"{database.name} has schema {REVISION}"


def _bundle_in_use(settings: Settings) -> Bundle:
    from fnd.pipeline.choosing import choose_bundle
    from fnd.store.evidence_opening import open_evidence

    evidence = None
    with suppress(FndError):  # the database has a check of its own
        evidence = open_evidence(settings)
    if evidence is None:
        return choose_bundle(settings, None)
    with evidence.database as database:
        return choose_bundle(settings, database)


def _bundle(settings: Settings) -> str:
    from fnd.pipeline.stages import Stages

    stages = Stages(settings, bundle=_bundle_in_use(settings))
    stages.warm(["features"])
    return f"{stages.bundle.id} loads, with its features and the policy"


def _encoder(settings: Settings) -> str:
    from fnd.encoders.encoder import Encoder

    try:
        manifest = _bundle_in_use(settings).manifest
    except SetupError:
        raise SetupError("the bundle names the encoder, so mend the bundle first") from None
    for spec in {manifest.claim_encoder, manifest.encoder}:
        backend = Encoder(spec, settings.device, settings.threads).backend  # it encodes a word as it loads
    return f"{manifest.encoder.name} runs as {backend} on device {settings.device}"


def _mapping(settings: Settings) -> str:
    from fnd.posts.mappings.loading import mappings_by_topic

    return f"loads for {', '.join(mappings_by_topic(settings.mapping, settings.posts_topics))}"


def _llm(settings: Settings) -> str:
    from fnd.explain.chat import NO_LLM, Prompt, UnusableReplyError, load_chat

    if (chat := load_chat(settings)) is None:
        raise SetupError(NO_LLM)
    try:
        chat.reply(Prompt("Answer in one word.", "Are you there?", most_tokens=8))
    except UnusableReplyError as error:
        if error.reason != "truncated":
            raise SetupError(f"{error}: check FND_LLM_MODEL") from None
    return f"{chat.model} answers"


def _lookups(settings: Settings) -> str:
    from fnd.evidence.live.services import load_services

    names = ", ".join(service.name for service in load_services(settings))
    return f"the settings of {names} are valid; no call was made, since calls are rationed"
