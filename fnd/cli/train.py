"""`fnd train` and `fnd evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fnd.cli.check import ModelOption
from fnd.errors import InputError

LabelledFile = Annotated[Path, typer.Argument(help="Posts, each with a `label` of fake or real.")]


def train(
    file: LabelledFile,
    valid: Annotated[Path, typer.Option(metavar="FILE", help="Other labelled posts, to calibrate on.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the bundle.")],
    recipe: Annotated[str, typer.Option(metavar="NAME", help="The parts to train with.")] = "default",
    features: Annotated[Path | None, typer.Option(metavar="FILE", help="More features, in TOML.")] = None,
    options: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
) -> None:
    """Train a bundle on labelled posts."""
    from fnd.cli.output import print_json
    from fnd.settings import load_settings
    from fnd.training import train as training
    from fnd.training.examples import read_examples
    from fnd.training.model_card import model_card
    from fnd.training.recipes import recipe_named

    chosen = replace(recipe_named(recipe, _pairs(options or [])), features=features)
    if out.exists() and any(out.iterdir()):
        raise InputError(
            f"{out} is not empty, and stored verdicts may need the bundle in it; name a new folder"
        )
    examples, validation = read_examples(file), read_examples(valid)
    out.mkdir(parents=True, exist_ok=True)  # an unwritable folder should fail before the work, not after
    trained = training.train(examples, validation, chosen, load_settings(), training.shipped_stance(), seed)
    fakes = sum(example.fake for example in examples)
    data = f"{len(examples):,} posts ({fakes:,} fake) from `{file.name}`, calibrated on `{valid.name}`."
    trained.bundle.save(out, model_card(trained, data))
    print_json(
        {"model": trained.bundle.id, "folder": str(out), "threshold": trained.bundle.manifest.threshold}
    )


def _pairs(options: list[str]) -> dict[str, str]:
    if bare := [each for each in options if "=" not in each]:
        raise InputError(f"--set takes KEY=VALUE, not `{bare[0]}`")
    return dict(each.split("=", 1) for each in options)


def evaluate(file: LabelledFile, model: ModelOption = None) -> None:
    """Measure a bundle on labelled posts."""
    from fnd.cli.output import print_json
    from fnd.pipeline.detector import Detector
    from fnd.training import metrics
    from fnd.training.examples import read_examples

    print_json(metrics.evaluate(Detector(model), read_examples(file)))
