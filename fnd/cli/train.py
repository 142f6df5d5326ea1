"""`fnd train` and `fnd evaluate`."""

import sys
import time
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fnd.cli.check import ModelOption
from fnd.cli.labelled import EvidenceOption, reads_labelled
from fnd.errors import InputError
from fnd.training.recipes import NAMES, recipe_named

if TYPE_CHECKING:
    from fnd.posts.layout import Layout
    from fnd.training.examples import Example, LabelledFiles, Row
    from fnd.training.recipe import Recipe
    from fnd.training.train import Trained


class Split(StrEnum):
    stratified = "stratified"
    grouped = "grouped"
    time = "time"


def _splitting(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Splitting", **more)


@reads_labelled
def train(
    labelled: LabelledFiles,
    layout: Layout,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the bundle.")],
    recipe: Annotated[str, typer.Option(metavar="NAME", help=f"One of: {', '.join(NAMES)}.")] = "default",
    options: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="An option of the recipe.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="For the split and the fitting.")] = 0,
    features: Annotated[Path | None, typer.Option(metavar="FILE", help="More features, in TOML.")] = None,
    valid: Annotated[
        Path | None, _splitting("Other labelled posts, to calibrate on; else a part of FILE.", metavar="FILE")
    ] = None,
    split: Annotated[Split, _splitting("How FILE is divided.")] = Split.stratified,
    group: Annotated[str | None, _splitting("Keep each of its values on one side.", metavar="COLUMN")] = None,
    valid_share: Annotated[float, _splitting("The share to calibrate on, without --valid.")] = 0.2,
    test_out: Annotated[
        Path | None, _splitting("Hold out a test part, in this file.", metavar="FILE")
    ] = None,
    test_share: Annotated[float, _splitting("The share for --test-out.")] = 0.1,
) -> None:
    """Train a bundle on labelled posts."""
    pairs = _pairs(options or [])
    _check_split(split, group, divides=not valid or bool(test_out))
    chosen = replace(recipe_named(recipe, pairs), features=features)

    from fnd.cli.output import print_json
    from fnd.training import saving, splits
    from fnd.training.examples import write_examples
    from fnd.training.model_card import model_card

    shares = {} if valid else {splits.VALIDATION: valid_share}
    with saving.reserved(out):
        if test_out:
            _check_new(test_out)
            shares[splits.TEST] = test_share
        rows = splits.split(labelled.rows(layout, group), shares, seed, by_time=split is Split.time)
        if valid:
            rows[splits.VALIDATION] = labelled.like(valid).rows(layout, group)
        warnings = _warn(rows)
        parts = {name: [row.example for row in part] for name, part in rows.items()}
        trained, seconds = _timed(parts[splits.TRAINING], parts[splits.VALIDATION], chosen, seed)
        how = f"by `{group}`" if group else "by time" if split is Split.time else "by label"
        others = f"`{valid.name}`" if valid else f"others of it, split {how}"
        data = [
            f"{_counted(parts[splits.TRAINING])} from `{labelled.name}`, calibrated on {others}.",
            *warnings,
        ]
        card = model_card(trained, "\n\n".join(data))
        saving.save_whole(trained.bundle, out, card, saving.Run(seconds, seed, pairs))
    if test_out:
        write_examples(test_out, parts[splits.TEST])
    print_json(
        {
            "model": trained.bundle.id,
            "folder": str(out),
            "threshold": trained.bundle.manifest.threshold,
            "rows": {name: len(part) for name, part in parts.items()},
            "training_seconds": seconds,
            "warnings": warnings,
        }
    )


def _pairs(options: list[str]) -> dict[str, str]:
    if bare := [each for each in options if "=" not in each]:
        raise InputError(f"--set takes KEY=VALUE, not `{bare[0]}`")
    return dict(each.split("=", 1) for each in options)


def _check_split(split: Split, group: str | None, divides: bool) -> None:
    if split is Split.grouped and not group:
        raise InputError("--split grouped needs --group COLUMN")
    if split is not Split.stratified and not divides:
        raise InputError("with --valid and no --test-out there is nothing to split; leave out --split")


def _check_new(file: Path) -> None:
    from fnd.training.saving import check_writable

    if file.exists():
        raise InputError(f"{file} exists; name a new file for the test part")
    check_writable(file.parent)


def _warn(parts: dict[str, list[Row]]) -> list[str]:
    from fnd.training import leaks

    warnings = leaks.warnings(parts)
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
    return warnings


def _timed(
    examples: list[Example], validation: list[Example], recipe: Recipe, seed: int
) -> tuple[Trained, float]:
    from fnd.settings import load_settings
    from fnd.training import train as training

    start = time.perf_counter()
    trained = training.train(examples, validation, recipe, load_settings(), training.shipped_stance(), seed)
    return trained, round(time.perf_counter() - start, 2)


def _counted(examples: list[Example]) -> str:
    return f"{len(examples):,} posts ({sum(example.fake for example in examples):,} fake)"


@reads_labelled
def evaluate(
    labelled: LabelledFiles,
    layout: Layout,
    model: ModelOption = None,
    with_evidence: EvidenceOption = False,
) -> None:
    """Measure a bundle on labelled posts."""

    examples = labelled.examples(layout)

    from fnd.cli.output import print_json
    from fnd.training import metrics

    figures = metrics.evaluate(metrics.detector_for(model, with_evidence), examples)
    print_json(figures | {"with_evidence": with_evidence})
