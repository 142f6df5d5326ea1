"""The arguments of the commands that read labelled posts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from fnd.training.labels import Labels


def _option(name: str, help: str) -> Any:
    return typer.Option(name, metavar="LABEL", help=help, rich_help_panel="Labels")


LabelledFile = Annotated[Path, typer.Argument(help="Posts, each with a `label` such as fake or real.")]
FakeOption = Annotated[
    list[str] | None, _option("--fake", "A label that means fake. Needed for 0/1 and for JSON booleans.")
]
RealOption = Annotated[list[str] | None, _option("--real", "A label that means real.")]
LabelOption = Annotated[str | None, _option("--label", "fake or real: the label of rows that have none.")]
EvidenceOption = Annotated[
    bool, typer.Option("--with-evidence", help="Use the stored claims and ratings too, as `fnd check` does.")
]


def labels_from(fake: list[str] | None, real: list[str] | None, label: str | None) -> "Labels":
    from fnd.training.labels import Labels

    return Labels(fake or (), real or (), label)
