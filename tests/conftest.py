"""Keeps tests away from the user's own state, and lends them real services."""

import logging
import os
from contextlib import contextmanager

import pytest

from fnd.settings import Settings
from fnd.store.database import Database
from fnd.store.schema import upgrade
from ops.bench import sandbox

# Only the servers are borrowed: each test makes its own database, topics and keys on them.
SERVICES = {name: os.environ.get(name, "") for name in sandbox.SERVICES}


@contextmanager
def clean_environment(home):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("FND_")]:
            patch.delenv(name)
        patch.setenv("FND_HOME", str(home))
        yield home


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """Fixtures wider than a test are set up before `home` is."""
    with clean_environment(tmp_path_factory.mktemp("home")) as path:
        yield path


@pytest.fixture(autouse=True)
def home(tmp_path):
    with clean_environment(tmp_path / "home") as path:
        yield path


@pytest.fixture(autouse=True)
def restore_logging():
    """A command points the logs at its own standard error, which closes with its test."""
    root = logging.getLogger()
    handlers = root.handlers[:]
    yield
    root.handlers[:] = handlers


def require(present, what):
    if not present:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"needs {what}: {sandbox.HOW_TO_GET_SERVICES}")


@pytest.fixture
def postgres_url():
    """An empty Postgres database."""
    require(SERVICES["FND_DATABASE_URL"].startswith("postgres"), "Postgres")
    with sandbox.scratch_database(SERVICES["FND_DATABASE_URL"]) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """A database with the schema and no posts, once of each kind."""
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    with Database(Settings(database_url=url)) as database:
        upgrade(database)
        yield database


@pytest.fixture
def box():
    """A deployment on Postgres, Redis and Kafka, with no process started yet."""
    require(all(SERVICES.values()), "Postgres, Redis and Kafka")
    with sandbox.sandbox(SERVICES) as box:
        yield box


def pytest_make_parametrize_id(val):
    """Gzipped bytes hold the time, and parallel workers must agree on the tests' names."""
    return "bytes" if isinstance(val, bytes) else None
