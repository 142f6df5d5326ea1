"""A hoax as it spreads: copies and paraphrases under varied hype, with debunks mixed in."""

import random
import tomllib
from pathlib import Path
from typing import NamedTuple

from fnd.posts.post import Post

WRITTEN = Path(__file__).with_name("written")
_TAILS = (
    "",
    " #truth",
    " #wakeup #share",
    " #news #viral",
    " https://t.co/{}",
    " #exposed https://bit.ly/{}",
)
_DISTINCT_TEXTS = 1500
_POSTS_A_DEBUNK = 100


class Hoax(NamedTuple):
    wordings: list[str]
    others: list[str]
    hype: list[str]
    debunks: list[str]


def read_hoaxes(name: str) -> list[Hoax]:
    written = tomllib.loads((WRITTEN / name).read_text("utf-8"))
    return [Hoax(**each, hype=written["hype"], debunks=written["debunks"]) for each in written["hoaxes"]]


def spread(hoax: Hoax, size: int, seed: int = 0) -> list[Post]:
    """`size` posts of the hoax, a debunk for each hundred, and the other claims. A debunk comes first."""
    chance = random.Random(seed)

    def text(templates: list[str], wording: str) -> str:
        tail = chance.choice(_TAILS).format(f"{chance.getrandbits(32):x}")
        return _fill(chance.choice(templates), wording) + tail

    texts = [text(hoax.hype, chance.choice(hoax.wordings)) for _ in range(min(size, _DISTINCT_TEXTS))]
    texts += chance.choices(texts, k=size - len(texts))
    posts = [Post(f"hoax-{n}", text=each, reach=chance.randrange(500)) for n, each in enumerate(texts)]
    posts += [Post(f"other-{n}", text=text(hoax.hype, each)) for n, each in enumerate(hoax.others * 3)]
    count = max(size // _POSTS_A_DEBUNK, 5 * len(hoax.debunks))
    debunks = [
        Post(f"debunk-{n}", text=text(hoax.debunks, chance.choice(hoax.wordings))) for n in range(count)
    ]
    posts += debunks[1:]
    chance.shuffle(posts)
    return [debunks[0], *posts]


def _fill(template: str, wording: str) -> str:
    """`{}` takes a wording as a sentence, and `{.}` as a clause."""
    return template.replace("{}", wording).replace("{.}", wording.rstrip("."))
