"""The `--narrate` option of `fnd check`."""

import sys
from collections.abc import Iterable, Iterator
from itertools import batched

from fnd.cli.output import printable
from fnd.errors import SetupError
from fnd.explain.chat import NO_LLM
from fnd.explain.narrator import Narrator, load_narrator
from fnd.scoring.verdict import Verdict
from fnd.settings import load_settings

_BATCH = 256


def required_narrator() -> Narrator:
    narrator = load_narrator(load_settings())
    if narrator is None:
        raise SetupError(NO_LLM)
    return narrator


def with_narratives(verdicts: Iterable[Verdict], narrator: Narrator) -> Iterator[Verdict]:
    for batch in batched(verdicts, _BATCH):
        flagged = [verdict for verdict in batch if verdict.flagged]
        for verdict, narration in zip(flagged, narrator.narrate(flagged), strict=True):
            verdict.narrative = narration.text
        yield from batch


def print_counts(narrator: Narrator) -> None:
    counts = narrator.counts.copy()
    written, unavailable = counts.pop("written", 0), counts.pop("unavailable", 0)
    reasons = f" ({', '.join(f'{reason} {n}' for reason, n in counts.most_common())})" if counts else ""
    cause = f": {printable(narrator.last_fault or '')}" if unavailable else ""
    print(
        f"narratives: {written} written, {counts.total()} dropped{reasons}, {unavailable} unavailable{cause}",
        file=sys.stderr,
    )
