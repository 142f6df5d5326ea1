"""What the deployment files and their manual name must exist. These need no outside program."""

import re
import shlex

import pytest

from fnd.training.recipes import recipe_named
from tests.deploy.product import DOCKERFILE, VARIABLES, parse
from tests.deploy.tools import ROOT

MANUAL = ROOT / "docs/deploy.md"
FILES = [MANUAL, ROOT / "docker-compose.yml", ROOT / "ops/Dockerfile", *ROOT.glob("ops/kubernetes/**/*.yaml")]


def test_every_variable_is_a_setting():
    named = {name for path in FILES for name in re.findall(r"\bFND_[A-Z_]+", path.read_text())}
    assert "FND_DATABASE_URL" in named
    assert named - VARIABLES == set()


def test_every_command_in_the_manual_exists():
    found = re.findall(r"(?:`|dispatch |-- )(fnd(?:-worker)? [^`#<\n]+)", MANUAL.read_text())
    assert len(found) > 3
    for line in found:
        parse(shlex.split(line))


@pytest.mark.parametrize("line", ["fnd db upgrades", "fnd-worker run --stage embed", "fnd-worker relay now"])
def test_a_misspelt_command_would_be_noticed(line):
    with pytest.raises(Exception, match=r"upgrades|--stage|now"):
        parse(line.split())


def test_the_image_has_what_every_recipe_needs_to_be_served():
    assert "-r pyproject.toml --extra train" in DOCKERFILE
    assert f"ARG SPACY_PIPELINE={recipe_named('truthlens').spacy}\n" in DOCKERFILE
