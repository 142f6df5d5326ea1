"""Negative sampling: learning vectors that tell the words they go with from noise words."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import embedding, embedding_bag, logsigmoid

from fnd.models.kinds.doc2vec import NOISE_A_WORD
from fnd.models.words import places_of
from fnd.training.fitting.descent import keep_to_threads
from fnd.training.workshop import Workshop

Places = NDArray[np.int64]
Pairs = Iterator[tuple[Places, Places]]

SIZE = 100
_WORDS_READ = 1_500_000
_MOST_EPOCHS = 30
_MOST_WORDS = 50_000
_SMALL_SET = 10_000
_COMMON_SHARE = 1e-3
_WINDOW = 5
_FEWEST_STEPS = 200
_LARGEST_STEP = 1024
_NOISE_A_STEP = 64
_RATE = 0.1


class Learnt(NamedTuple):
    """A vector for each row that the bags name, and one for each word as a target."""

    sources: NDArray[np.float32]
    targets: NDArray[np.float32]


class Corpus:
    """Texts as one run of word numbers. A small set keeps its rare words, and gets more passes."""

    def __init__(self, texts: Sequence[Sequence[str]], shop: Workshop) -> None:
        keep_to_threads(shop)
        counts = Counter(word for text in texts for word in text)
        fewest = 2 if counts.total() > max(_SMALL_SET, len(counts)) else 1
        self.words = [word for word, count in counts.most_common(_MOST_WORDS) if count >= fewest]
        places = places_of(self.words)
        numbered = [[places[word] for word in text if word in places] for text in texts]
        self._ids = np.array([place for text in numbered for place in text])
        self._owners = np.repeat(np.arange(len(texts)), list(map(len, numbered)))
        self._shares = np.bincount(self._ids) / len(self._ids)
        self._noise_bounds = np.cumsum(self._shares**0.75)
        self._chance = np.random.default_rng(shop.seed)

    def noise(self, count: int) -> Places:
        return np.searchsorted(self._noise_bounds, self._chance.random(count) * self._noise_bounds[-1])

    def neighbours(self) -> Pairs:
        """Each word with those near it in its text, the nearer the likelier."""
        gaps = np.delete(np.arange(-_WINDOW, _WINDOW + 1), _WINDOW)
        for ids, owners, step in self._steps():
            near = step[:, None] + gaps
            reached = np.abs(gaps) <= self._chance.integers(1, _WINDOW + 1, (len(step), 1))
            inside = (near >= 0) & (near < len(ids)) & (owners.take(near, mode="clip") == owners[step, None])
            rows, columns = np.nonzero(reached & inside)
            yield ids[step[rows]], ids[near[rows, columns]]

    def contents(self) -> Pairs:
        """Each text with its words."""
        return ((owners[step], ids[step]) for ids, owners, step in self._steps())

    def _steps(self) -> Iterator[tuple[Places, Places, Places]]:
        """Each pass leaves out some of the commonest words, as Word2Vec does, and shuffles the rest."""
        epochs = int(np.clip(_WORDS_READ // len(self._ids), 2, _MOST_EPOCHS))
        size = int(np.clip(len(self._ids) * epochs // _FEWEST_STEPS, 1, _LARGEST_STEP))
        rarity = _COMMON_SHARE / self._shares
        for _ in range(epochs):
            kept = self._chance.random(len(self._ids)) < (np.sqrt(rarity) + rarity)[self._ids]
            ids, owners = self._ids[kept], self._owners[kept]
            order = self._chance.permutation(len(ids))
            yield from ((ids, owners, order[start : start + size]) for start in range(0, len(ids), size))

    def learn(self, pairs: Pairs, bags: Sequence[Sequence[int]]) -> Learnt:
        """A pair is a bag's number and a word's. A bag's vector is the mean of the rows that it names."""
        start = self._chance.uniform(-1 / SIZE, 1 / SIZE, (max(map(max, bags)) + 1, SIZE))
        sources = torch.tensor(start, dtype=torch.float32, requires_grad=True)
        targets = torch.zeros(len(self.words), SIZE, requires_grad=True)
        descent = torch.optim.Adagrad([sources, targets], _RATE, initial_accumulator_value=0.1)
        for chosen, words in pairs:
            if not len(words):
                continue
            vectors = _looked_up(chosen, lambda some: _means(sources, [bags[each] for each in some]))
            wanted, noise = _looked_up(
                np.concatenate([words, self.noise(_NOISE_A_STEP)]),
                lambda some: embedding(torch.from_numpy(some), targets, sparse=True),
            ).split([len(words), _NOISE_A_STEP])
            found = logsigmoid((vectors * wanted).sum(dim=1))
            refused = logsigmoid(-vectors @ noise.T).mean(dim=1)
            descent.zero_grad()
            (-found - NOISE_A_WORD * refused).sum().backward()
            with torch.sparse.check_sparse_tensor_invariants(False):
                descent.step()
        return Learnt(sources.detach().numpy(), targets.detach().numpy())


def _looked_up(keys: Places, vectors_of: Callable[[Places], torch.Tensor]) -> torch.Tensor:
    """Each key is looked up once, which keeps the sparse gradient small."""
    distinct, places = np.unique(keys, return_inverse=True)
    return vectors_of(distinct).index_select(0, torch.from_numpy(places))


def _means(table: torch.Tensor, bags: list[Sequence[int]]) -> torch.Tensor:
    starts = torch.from_numpy(np.cumsum([0, *map(len, bags[:-1])]))
    rows = torch.from_numpy(np.array([row for bag in bags for row in bag]))
    return embedding_bag(rows, table, starts, mode="mean", sparse=True)
