"""A bundle's parts, run in order. Those named `consensus` and `propagation` give those signals."""

from collections.abc import Mapping, Sequence

import numpy as np

from fnd.errors import SetupError
from fnd.models import occlusion
from fnd.models.linear import Prediction, Spread
from fnd.models.parts import Hardware, Kind, Matrix, Part, Rows, Weights, load_part

CONSENSUS, PROPAGATION = "consensus", "propagation"


def ancestry(parts: Sequence[Part], names: Sequence[str]) -> list[Part]:
    """The named parts and all that they draw on, in order."""
    needed, kept = set(names), []
    for part in reversed(parts):
        if part.name in needed:
            needed = needed - {part.name} | set(part.inputs)
            kept.append(part)
    if needed:
        raise SetupError(f"the bundle lacks the part `{min(needed)}`: train it again")
    return kept[::-1]


def spreads_in(rows: Rows, output: Matrix | None) -> list[Spread | None]:
    """From the output of a `propagation` part, if there is one."""
    if output is None:
        return [None] * len(rows.posts)
    return [
        Spread(log_odds, [int(place) for place in places if place >= 0]) if post.shares else None
        for post, (log_odds, *places) in zip(rows.posts, output.tolist(), strict=True)
    ]


class Network:
    def __init__(self, parts: Sequence[Part], weights: Weights, hardware: Hardware) -> None:
        self._parts = ancestry(parts, [CONSENSUS])
        self._all = ancestry(parts, [CONSENSUS, *(part.name for part in parts if part.name == PROPAGATION)])
        self._kinds = {part.name: load_part(part, weights, hardware) for part in self._all}
        costs = {name: kind.text_cost for name, kind in self._kinds.items() if kind.text_cost}
        self._rereading = {name for name, cost in costs.items() if cost == min(costs.values())}

    def predict(self, rows: Rows, with_words: bool = True) -> list[Prediction]:
        """Telling words are sought only where the log-odds lean to fake."""
        if not rows.posts:
            return []
        outputs = self._run(self._all, rows, {})
        log_odds = outputs[CONSENSUS][:, 0]
        leaning = np.flatnonzero(log_odds > 0).tolist() if with_words and self._rereading else []

        def reread(changed: Rows, places: list[int]) -> Matrix:
            held = {
                part.name: outputs[part.name][places]
                for part in self._parts
                if not part.inputs and part.name not in self._rereading
            }
            return log_odds[places] - self._run(self._parts, changed, held)[CONSENSUS][:, 0]

        words = occlusion.telling_words(rows, leaning, reread)
        spreads = spreads_in(rows, outputs.get(PROPAGATION))
        return [
            Prediction(odds, words.get(place, []), spreads[place])
            for place, odds in enumerate(log_odds.tolist())
        ]

    def workings(self, rows: Rows) -> dict[str, tuple[Kind, Matrix]]:
        """Each part that `consensus` draws on, with its output."""
        return {name: (self._kinds[name], each) for name, each in self._run(self._parts, rows, {}).items()}

    def _run(self, parts: Sequence[Part], rows: Rows, known: Mapping[str, Matrix]) -> dict[str, Matrix]:
        outputs = dict(known)
        for part in parts:
            if part.name not in outputs:
                outputs[part.name] = self._kinds[part.name](rows, [outputs[name] for name in part.inputs])
        return outputs
