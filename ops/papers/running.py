"""Training and measuring one row. What is done stays in the work folder, so a run can be resumed."""

import json
import time
from pathlib import Path
from typing import Any

from fnd.settings import load_settings
from fnd.training import metrics
from fnd.training.examples import Example
from fnd.training.model_card import model_card
from fnd.training.recipes import recipe_named
from fnd.training.train import shipped_stance, train
from ops.papers.rows import Row

Figures = dict[str, Any]


def result(row: Row, data: Path, work: Path) -> Figures:
    """The test file is read only once the bundle is saved."""
    folder = trained(row, data, work)
    if not (test := folder / "test.json").exists():
        test.write_text(json.dumps(measure(folder, row.examples(data, "test"))))
    return {**json.loads((folder / "run.json").read_text()), **json.loads(test.read_text())}


def trained(row: Row, data: Path, work: Path) -> Path:
    """The folder of the row's bundle."""
    if not (work / row.name / "run.json").exists():
        _train(row, data, work / row.name)
    return work / row.name


def measure(bundle: Path, examples: list[Example]) -> Figures:
    return metrics.evaluate(metrics.detector_for(bundle, with_evidence=False), examples)


def _train(row: Row, data: Path, folder: Path) -> None:
    started = time.monotonic()
    settings = load_settings(**{name.removeprefix("FND_").lower(): each for name, each in row.env.items()})
    training, validation = row.examples(data, "train"), row.examples(data, "valid")
    made = train(training, validation, recipe_named(row.recipe, row.options), settings, shipped_stance())
    made.bundle.save(folder, model_card(made, f"{len(training):,} posts of {row.data}."))
    run = {"trained_on": len(training), "seconds": time.monotonic() - started}
    (folder / "run.json").write_text(json.dumps(run))
