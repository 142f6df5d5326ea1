import json

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from fnd.cli.main import app
from fnd.models.bundle import Bundle, load_bundle
from fnd.settings import Settings
from fnd.store.schema import open_database


@pytest.fixture
def embedded_database():
    """The one that commands open."""
    with open_database(Settings()) as database:
        yield database


@pytest.fixture
def variant(tmp_path):
    """Saves the shipped bundle with changes, in the folder `tmp_path / name`."""

    def make(name, weights=None, **changes):
        default = load_bundle()
        bundle = Bundle(
            replace(default.manifest, name=name, **changes), {**default.weights, **(weights or {})}
        )
        bundle.save(tmp_path / name, "A card.")
        return bundle

    return make


@pytest.fixture
def fnd_command():
    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run
