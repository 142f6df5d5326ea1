"""Progress on standard error: lines, and a bar that leaves nothing behind in a terminal or a log."""

import sys
from collections.abc import Iterable

from rich.console import Console
from rich.markup import escape
from rich.progress import track


def say(text: str) -> None:
    print(text, file=sys.stderr)


def shown[Step](steps: Iterable[Step], label: str, total: int | None = None) -> Iterable[Step]:
    """`total` is for steps that have no length."""
    console = Console(stderr=True)
    return (
        track(steps, escape(label), total, console=console, transient=True) if console.is_terminal else steps
    )
