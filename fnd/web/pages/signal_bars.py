"""The geometry of the chart of a verdict's signals."""

from typing import NamedTuple

from fnd.scoring.verdict import Verdict

SIGNALS = ("claims", "source", "language", "consensus", "freshness", "propagation")
# With a floor on the scale, weak evidence looks weak.
_LEAST_SCALE = 3.0


class Bar(NamedTuple):
    """`left` and `width` are percentages, with zero at 50. An absent signal has no contribution."""

    name: str
    contribution: float | None = None
    direction: str = ""
    left: float = 0.0
    width: float = 0.0


def bars_of(verdict: Verdict) -> list[Bar]:
    present = {name: signal.contribution for name, signal in verdict.signals.items()}
    if verdict.override:
        present["override"] = verdict.override
    scale = max([_LEAST_SCALE, *map(abs, present.values())])
    names = dict.fromkeys([*SIGNALS, *present])
    return [_bar(name, present[name], scale) if name in present else Bar(name) for name in names]


def _bar(name: str, contribution: float, scale: float) -> Bar:
    width = round(49 * abs(contribution) / scale, 2)
    if contribution < 0:
        return Bar(name, contribution, "lowers", 50 - width, width)
    return Bar(name, contribution, "raises", 50, width)
