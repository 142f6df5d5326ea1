"""Searching for a head's settings, by weighted F1 on the validation posts."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from sklearn.metrics import f1_score

from fnd.training.progress import say
from fnd.training.sample import sampled
from fnd.training.workshop import Workshop

Choice = Mapping[str, Any]


class Found(NamedTuple):
    head: str
    f1: float
    settings: Choice
    tried: int

    def described(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.settings.items())


def weighted_f1(shop: Workshop, head: str) -> float:
    return float(f1_score(shop.valid.fake, shop.log_odds(head) > 0, average="weighted"))


def search(
    shop: Workshop, fit: Callable[..., str], choices: Sequence[Choice], most_posts: int | None = None
) -> Found:
    """`fit` takes a workshop and a choice's settings. Of equally good choices the first wins.

    Where there are more than `most_posts`, a sample of that size is searched, and the winner refitted on all.
    """
    if most_posts and most_posts < len(shop.train.examples) and len(choices) > 1:
        best = search(sampled(shop, most_posts), fit, choices).settings
        shop.note(f"Settings were compared on {most_posts:,} training posts, and the best refitted on all.")
        return search(shop, fit, [best])._replace(tried=len(choices))
    found = []
    for number, settings in enumerate(choices, 1):
        head = fit(shop, **settings)
        found.append(last := Found(head, weighted_f1(shop, head), settings, len(choices)))
        say(f"Trial {number} of {len(choices)}: weighted F1 {last.f1:.3f} ({last.described()})")
    return max(found, key=lambda each: each.f1)
