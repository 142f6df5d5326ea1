"""Where a recipe fits its parts. Their outputs come from the code that will serve them."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fnd.encoders.devices import chosen_device
from fnd.models.network import ancestry
from fnd.models.parts import Hardware, Kind, Matrix, Part, Weights, load_part, side_by_side
from fnd.settings import Settings
from fnd.training.prepared import Prepared
from fnd.training.progress import say

Split = Literal["train", "valid"]

# These would teach the head when and how a set was collected.
_NOT_FOR_THE_HEAD = ("years", "recent_cues", "stale_cues", "entities", "mismatch")


class Workshop:
    """`notes` is Markdown for the model card: what was tried, chosen, subsampled or not run."""

    def __init__(
        self, train: Prepared, valid: Prepared, languages: list[str], seed: int, hardware: Hardware
    ) -> None:
        self.train, self.valid, self.languages = train, valid, languages
        self.seed, self.hardware = seed, hardware
        self.settings: Settings | None = None  # without them, no LLM is asked
        self.feature_names = [name for name in train.analyses[0].features if name not in _NOT_FOR_THE_HEAD]
        self.notes: list[str] = []
        self.parts: dict[str, Part] = {}
        self.weights: dict[str, NDArray[Any]] = {}
        self._kinds: dict[str, Kind] = {}
        self._outputs: dict[tuple[str, Split], Matrix] = {}

    @property
    def splits(self) -> dict[Split, Prepared]:
        return {"train": self.train, "valid": self.valid}

    @property
    def on_cpu(self) -> bool:
        return chosen_device(self.hardware.device) == "cpu"

    def add(
        self,
        name: str,
        kind: str,
        inputs: Sequence[str] = (),
        options: Struct | None = None,
        weights: Weights | None = None,
    ) -> str:
        """Returns the part's name, which gets a number if it is taken."""
        if name in self.parts:
            name = f"{name}-{len(self.parts)}"
        self.parts[name] = Part(name, kind, list(inputs), msgspec.to_builtins(options) or {})
        self.weights |= {f"{name}.{key}": np.ascontiguousarray(each) for key, each in (weights or {}).items()}
        return name

    def note(self, text: str) -> None:
        self.notes.append(text)
        say(text)

    def loaded(self, name: str) -> Kind:
        if name not in self._kinds:
            self._kinds[name] = load_part(self.parts[name], self.weights, self.hardware)
        return self._kinds[name]

    def output(self, name: str, split: Split) -> Matrix:
        if (name, split) not in self._outputs:
            inputs = [self.output(each, split) for each in self.parts[name].inputs]
            self._outputs[name, split] = self.loaded(name)(self.splits[split].rows, inputs)
        return self._outputs[name, split]

    def know(self, name: str, split: Split, output: Matrix) -> None:
        """Takes an output that the part's serving code has already given."""
        self._outputs[name, split] = output

    def joined(self, names: Sequence[str], split: Split) -> Matrix:
        return side_by_side([self.output(name, split) for name in names])

    def log_odds(self, head: str) -> NDArray[np.float64]:
        """On the validation posts."""
        return np.asarray(self.output(head, "valid")[:, 0], np.float64)

    def accuracy(self, head: str) -> float:
        """On the validation posts."""
        return float(np.mean((self.log_odds(head) > 0) == self.valid.fake))

    def blend(self, name: str, heads: Sequence[str], shares: Sequence[float], bias: float = 0.0) -> str:
        weights = {"slopes": np.array(shares, np.float64), "bias": np.array([bias])}
        return self.add(name, "logistic.v1", heads, weights=weights)

    def needed_for(self, names: Sequence[str]) -> tuple[list[Part], dict[str, NDArray[Any]]]:
        """Leaves behind the candidates that lost."""
        parts = ancestry(list(self.parts.values()), names)
        kept = {part.name for part in parts}
        return parts, {key: each for key, each in self.weights.items() if key.partition(".")[0] in kept}
