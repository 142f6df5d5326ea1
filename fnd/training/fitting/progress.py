"""A progress bar that leaves nothing behind, in a terminal or a log."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.progress import track

from fnd.training.workshop import Workshop

Step = TypeVar("Step")


def shown(shop: Workshop, steps: Sequence[Step], label: str) -> Iterable[Step]:
    return track(steps, label, console=shop.console, transient=True) if shop.console.is_terminal else steps
