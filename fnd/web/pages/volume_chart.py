"""The geometry of the overview's stacked columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fnd.review.views.overview import VERDICTS, Step


class Block(NamedTuple):
    """In percentages of the chart."""

    step: Step
    verdict: str
    x: float
    y: float
    width: float
    height: float


def blocks_of(volume: Sequence[Step]) -> Iterator[Block]:
    """Flagged posts are at the foot of each column, where their heights can be compared."""
    tallest, across = max(1, *(step.total for step in volume)), 100 / len(volume)
    for place, step in enumerate(volume):
        top = 100.0
        for verdict in VERDICTS:
            if height := 100 * step.verdicts[verdict] / tallest:
                top -= height
                sizes = ((place + 0.1) * across, top, 0.8 * across, height)
                yield Block(step, verdict, *(round(size, 2) for size in sizes))
