"""`fnd compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fnd.cli.labelled import EvidenceOption, reads_labelled
from fnd.errors import InputError, SetupError

if TYPE_CHECKING:
    from fnd.posts.layout import Layout
    from fnd.training.examples import LabelledFiles


@reads_labelled
def compare(
    labelled: LabelledFiles,
    layout: Layout,
    model: Annotated[
        list[Path],
        typer.Option(metavar="DIR", help="A bundle's folder, once for each; `shipped` is the shipped one."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML report.")] = Path("report.html"),
    sample: Annotated[
        int, typer.Option(min=10, max=5000, help="Posts for serving speed, telling words and t-SNE.")
    ] = 400,
    with_evidence: EvidenceOption = False,
) -> None:
    """Compare bundles on labelled posts, in one HTML report."""
    from fnd.cli.output import print_json
    from fnd.models.bundle import DEFAULT_BUNDLE, load_bundle
    from fnd.training.saving import check_writable

    if out.is_dir() or (out.exists() and out.suffix.lower() not in (".html", ".htm")):
        raise InputError(f"{out} exists and is not a report; name an .html file")
    check_writable(out.parent)
    folders = [
        DEFAULT_BUNDLE if str(each) in ("shipped", "default") and not each.exists() else each
        for each in model
    ]
    for folder in folders:
        load_bundle(folder)  # a slip in the last name should not wait for the others' work
    examples = labelled.examples(layout)
    try:
        from fnd.training.compare import comparison as comparing
    except ModuleNotFoundError as error:
        raise SetupError(f"`fnd compare` needs {error.name}: install fnd's `train` extra") from None
    from fnd.training.compare.report import render

    comparison = comparing.compare(folders, examples, sample, with_evidence)
    out.write_text(render(comparison, examples, labelled.name), "utf-8", errors="replace")
    print_json({"report": str(out), **comparison})
