"""The signal that reads how a post was shared."""

from collections.abc import Sequence

from fnd.models.linear import Spread
from fnd.posts.post import Share
from fnd.posts.tree import tree_of
from fnd.scoring.signals import Finding, sigmoid
from fnd.scoring.verdict import Evidence

_UNITS = (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1))


def propagation(shares: Sequence[Share], spread: Spread) -> Finding:
    return Finding(sigmoid(spread.log_odds), spread.log_odds, cite_shares(shares, spread.shares))


def cite_shares(shares: Sequence[Share], places: Sequence[int]) -> list[Evidence]:
    """By place and never by name: a verdict on one person's post outlives the erasure of another."""
    if not places:
        return []
    order, tree = tree_of(shares)
    notes = (_note(place, shares[place], tree.sizes[order.index(place) + 1] - 1) for place in places)
    return [Evidence(f"shares.{place}", 0, 0, "", note) for place, note in zip(places, notes, strict=True)]


def _note(place: int, share: Share, below: int) -> str:
    seconds = share.delay_seconds
    delays = (f"after {seconds / size:.0f} {unit}" for unit, size in _UNITS if seconds >= 2 * size)
    return f"share {place + 1} came {next(delays, 'at once')}" + (
        f" and led to {below} more" if below else ""
    )
