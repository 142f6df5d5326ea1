"""The arguments of the commands that read labelled posts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fnd.cli.layout import Command, MappingOption, reads_posts, takes

if TYPE_CHECKING:
    from fnd.training.examples import LabelledFiles

EvidenceOption = Annotated[
    bool, typer.Option("--with-evidence", help="Use the stored claims and ratings too, as `fnd check` does.")
]


def _option(help: str, metavar: str = "LABEL") -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="Labels")


def _labelled(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Posts, each with a `label` such as fake or real.")
    ] = None,
    fake: Annotated[
        list[str] | None, _option("A label that means fake. Needed for 0/1 and booleans.")
    ] = None,
    real: Annotated[list[str] | None, _option("A label that means real.")] = None,
    label: Annotated[str | None, _option("fake or real: the label of rows that have none.")] = None,
    fake_file: Annotated[list[Path] | None, _option("A file of fakes without labels.", "FILE")] = None,
    real_file: Annotated[list[Path] | None, _option("A file of real posts without labels.", "FILE")] = None,
    mapping: MappingOption = None,
) -> LabelledFiles:
    from fnd.posts.mappings.loading import load_mapping
    from fnd.training.examples import LabelledFiles
    from fnd.training.labels import Labels

    labels = Labels(fake or (), real or (), label)
    given = [(path, labels) for path in files or ()]
    for paths, meaning in ((fake_file, "fake"), (real_file, "real")):
        given += [(path, Labels(fake or (), real or (), meaning)) for path in paths or ()]
    if not given:
        raise typer.BadParameter("give FILES, or --fake-file and --real-file")
    return LabelledFiles(given, labels, load_mapping(mapping) if mapping else None)


def reads_labelled(command: Command) -> Command:
    """Gives the command its `labelled` and its `layout`."""
    return reads_posts(takes("labelled", _labelled)(command))
