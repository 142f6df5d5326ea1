"""`fnd check`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fnd.cli.feature_process import feature_process
from fnd.cli.layout import POSTS_HELP, MappingOption, reads_posts
from fnd.cli.running import Finished
from fnd.errors import InputError

if TYPE_CHECKING:
    from fnd.posts.layout import Layout
    from fnd.posts.mappings.mapping import Mapping
    from fnd.posts.post import Post

ModelOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A bundle's folder; otherwise the active one, or FND_MODEL."),
]


@reads_posts
def check(
    layout: Layout,
    file: Annotated[Path | None, typer.Argument(help=POSTS_HELP)] = None,
    text: Annotated[str | None, typer.Option(help="Assess this text instead of a file.")] = None,
    model: ModelOption = None,
    mapping: MappingOption = None,
    narrate: Annotated[
        bool, typer.Option("--narrate", help="Add an LLM's narrative to flagged verdicts; see FND_LLM_URL.")
    ] = False,
) -> None:
    """Print one verdict a post, in input order. Nothing is stored."""
    if file is None and text is None and not sys.stdin.isatty():
        file = Path("-")
    if (file is None) == (text is None):
        raise typer.BadParameter("give either FILE or --text")
    if mapping and file is None:
        raise typer.BadParameter("--mapping needs FILE")
    with feature_process() as analyser:
        from fnd.cli.narrate import print_counts, required_narrator, with_narratives
        from fnd.cli.output import print_verdicts
        from fnd.pipeline.detector import Detector
        from fnd.posts.mappings.loading import load_mapping

        faults, mapped = Faults(), load_mapping(mapping) if mapping else None
        narrator = required_narrator() if narrate else None
        posts = faults.valid_posts(file, mapped, layout) if file else [text or ""]
        with closing(Detector(model, analyser=analyser)) as detector:
            verdicts = detector.stream(posts)
            print_verdicts(with_narratives(verdicts, narrator) if narrator else verdicts)
    if narrator:
        print_counts(narrator)
    faults.finish()
    raise Finished


class Faults:
    """Reports what cannot be read as it is met, so that the posts around it still get their verdicts."""

    count = 0
    skipped = 0

    def valid_posts(self, file: Path, mapping: Mapping | None, layout: Layout) -> Iterator[Post]:
        from fnd.posts.files import post_records, posts_from
        from fnd.posts.post import Rejected, Skipped

        records = post_records(file, mapping, layout)
        found = (each for record in records for each in posts_from(record, mapping, layout))
        try:
            for each in found:
                if isinstance(each, Rejected):
                    self._report(f"row {each.row}: {each.cause}")
                elif isinstance(each, Skipped) or (mapping and each.deleted):
                    self.skipped += 1
                else:
                    yield each
        except InputError as error:
            self._report(str(error))

    def finish(self) -> None:
        if self.skipped:
            print(f"skipped {self.skipped:,} that are deletes or not public posts", file=sys.stderr)
        if self.count:
            raise typer.Exit(1)

    def _report(self, message: str) -> None:
        from fnd.cli.output import printable

        self.count += 1
        print(f"error: {printable(message)}", file=sys.stderr)
