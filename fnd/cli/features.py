"""`fnd features`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fnd.cli.check import ModelOption
from fnd.cli.labelled import reads_labelled
from fnd.errors import FndError, SetupError

if TYPE_CHECKING:
    from fnd.posts.layout import Layout
    from fnd.training.examples import LabelledFiles
    from fnd.training.suggest.suggestions import Suggestion

app = typer.Typer(help="Work on features.", no_args_is_help=True)


@app.command()
@reads_labelled
def suggest(
    labelled: LabelledFiles,
    layout: Layout,
    valid: Annotated[Path, typer.Option(metavar="FILE", help="Other labelled posts, to measure gains on.")],
    model: ModelOption = None,
    rounds: Annotated[int, typer.Option(min=1, max=100, help="How many sets of posts the LLM reads.")] = 3,
) -> None:
    """Have an LLM propose features from misjudged posts, and print each with its gain. Nothing is changed."""
    from fnd.explain.chat import NO_LLM, load_chat
    from fnd.settings import load_settings

    chat = load_chat(load_settings())
    if chat is None:
        raise SetupError(NO_LLM)

    from fnd.pipeline.detector import Detector
    from fnd.training.suggest import suggestions as suggesting

    examples, validation = labelled.examples(layout), labelled.like(valid).examples(layout)
    suggestions = suggesting.suggest(chat, Detector(model), examples, validation, rounds, _report)
    if not suggestions:
        raise FndError("the LLM proposed no usable feature; try more --rounds or a larger model")
    for suggestion in suggestions:
        _print(suggestion)


def _report(message: str) -> None:
    from fnd.cli.output import printable

    print(printable(message), file=sys.stderr)


def _print(suggestion: Suggestion) -> None:
    from fnd.cli.output import print_json

    if not sys.stdout.isatty():
        print_json(suggestion)
        return
    gain = suggestion.gain
    print(
        f"# Machine-written; matches {gain.posts_matched:,} validation posts.\n"
        f"# Weight {gain.weight:+.2f}; gain in AUC {gain.auc_gain:+.4f}, "
        f"in log loss {gain.log_loss_gain:+.4f} ± {gain.standard_error:.4f}.\n"
        f"{suggestion.toml}"
    )
