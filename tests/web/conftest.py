"""Fixtures for the tests of the API and the pages."""

import pytest
from argon2 import PasswordHasher

from fnd.review.users import secrets
from fnd.settings import Settings
from fnd.store.schema import open_database
from tests.web.clients import Site


@pytest.fixture
def quick_hashes(monkeypatch):
    """Real argon2, at its lowest cost."""
    monkeypatch.setattr(secrets, "_HASHER", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))
    secrets._decoy.cache_clear()


@pytest.fixture
def site(database, quick_hashes):
    return Site(database)


@pytest.fixture
def lite(quick_hashes):
    """As `site`, for what does not depend on the kind of database."""
    with open_database(Settings()) as database:
        yield Site(database)
