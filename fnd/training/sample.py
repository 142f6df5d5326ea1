"""A workshop with fewer or changed posts, for one step of a recipe."""

from collections.abc import Callable
from copy import copy

import numpy as np

from fnd.training.prepared import Prepared
from fnd.training.workshop import Workshop


def sampled(shop: Workshop, train: int, valid: int | None = None) -> Workshop:
    """It has the parts fitted so far. What is fitted or noted in it stays there."""
    small = Workshop(
        sample_of(shop.train, train, shop.seed),
        sample_of(shop.valid, valid or len(shop.valid.examples), shop.seed),
        shop.languages,
        shop.seed,
        shop.hardware,
    )
    small.parts, small.weights = dict(shop.parts), dict(shop.weights)
    return small


def sample_of(data: Prepared, most: int, seed: int) -> Prepared:
    """Fake and real posts keep their shares, and neither is lost."""
    if most >= len(data.examples):
        return data
    fake = data.fake
    fakes = int(np.clip(round(most * fake.mean()), 1, most - 1))
    chance = np.random.default_rng(seed)
    drawn = (
        chance.permutation(np.flatnonzero(rows))[:n] for rows, n in ((fake, fakes), (~fake, most - fakes))
    )
    places = sorted(place for each in drawn for place in each)
    vectors = data.vectors[places] if len(data.vectors) else data.vectors
    return Prepared([data.examples[i] for i in places], [data.analyses[i] for i in places], vectors)


def changed(shop: Workshop, change: Callable[[Prepared], Prepared]) -> Workshop:
    """The same workshop with its posts changed: what is fitted or noted in one is in both."""
    view = copy(shop)
    view.train, view.valid = change(shop.train), change(shop.valid)
    return view


def balanced(data: Prepared) -> Prepared:
    """Fake and real posts weigh the same in all."""
    share = np.average(data.fake, weights=data.weights)
    scales = {True: 0.5 / share, False: 0.5 / (1 - share)}
    return data._replace(
        examples=[each._replace(weight=each.weight * scales[each.fake]) for each in data.examples]
    )
