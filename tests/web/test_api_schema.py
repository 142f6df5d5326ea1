"""schemathesis against the OpenAPI document. SCHEMATHESIS_EXAMPLES=300 makes a longer, unseeded run."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.schema import upgrade
from tests.review.steps import case_of, decide
from tests.web.clients import Site

EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES")
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def exercise(operation, headers):
    """Half of the ids name something that exists, which chance alone would never do."""
    cases = st.one_of(*(operation.as_strategy(generation_mode=mode) for mode in GenerationMode))

    @settings(
        max_examples=int(EXAMPLES or 8),
        derandomize=not EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.sampled_from([1, None, 2, None]))
    def run(case, known):
        if known and case.path_parameters:
            case.path_parameters["id"] = known
        case.call_and_validate(headers=headers, checks=CHECKS)

    run()


def test_no_request_gives_a_5xx_or_an_answer_that_the_document_lacks(postgres_url, quick_hashes):
    with Database(Settings(database_url=postgres_url)) as database:
        upgrade(database)
        decide(database, case_of(database, "1"))
        case_of(database, "2", text="The sun is cold")
        site = Site(database)
        site.api("service").post("/v1/posts", json={"posts": [7]})
        headers = site.bearer("admin")
        schema = schemathesis.openapi.from_asgi("/openapi.json", site.app, headers=headers)
        operations = [each.ok() for each in schema.get_all_operations()]
        assert len(operations) > 20
        for operation in operations:
            exercise(operation, headers)
