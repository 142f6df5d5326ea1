"""What a label means. Nothing that published sets disagree on is guessed."""

from collections.abc import Iterable
from functools import lru_cache

from fnd.errors import InputError
from fnd.evidence.ratings import fold_rating
from fnd.posts.parsing import field_name

# In these columns "true" may well mean fake.
_QUESTIONS = ("is_fake", "fake", "is_real", "real", "is_true")
LABEL_COLUMNS = ("label", "labels", "class", "target", "veracity", "verdict", "rating", *_QUESTIONS)

_OPPOSITES = {"0": "1", "1": "0", "true": "false", "false": "true", "yes": "no", "no": "yes"}
# Beyond fact-checkers' words for plainly false and true. LIAR's six are folded three against three.
_FAKE = "pants_fire barely_true mostly_false misleading unreliable misinformation disinformation rumor rumour"
_REAL = "half_true real real_news reliable genuine legitimate credible factual not_fake non_rumor non_rumour"
_SPELLINGS = dict.fromkeys(_FAKE.split(), True) | dict.fromkeys(_REAL.split(), False)


class Labels:
    """`fake` and `real` name labels with that meaning. `missing` is the label of rows that have none."""

    def __init__(
        self, fake: Iterable[str] = (), real: Iterable[str] = (), missing: str | None = None
    ) -> None:
        fakes, reals = set(map(_spelling, fake)), set(map(_spelling, real))
        if both := fakes & reals:
            raise InputError(f"the label {min(both)!r} is given to both --fake and --real")
        stated = dict.fromkeys(fakes, True) | dict.fromkeys(reals, False)
        implied = {_OPPOSITES[word]: not meaning for word, meaning in stated.items() if word in _OPPOSITES}
        self._stated = implied | stated
        if missing not in (None, "fake", "real"):
            raise InputError(f"--label takes `fake` or `real`, not {missing!r}")
        self._missing = missing

    def is_fake(self, label: object, column: str = "label") -> bool:
        """Raises InputError with a message that goes on from "row N"."""
        if label is None or (isinstance(label, str) and not label.strip()):
            if self._missing is None:
                raise InputError(
                    "has no `label`; write `fake` or `real`, give all such rows a --label, name its column "
                    "with --column label=HEADING, or give files of one kind as --fake-file and --real-file"
                )
            return self._missing == "fake"
        word = _spelling(str(label)[:200])
        if word in self._stated:
            return self._stated[word]
        two_way = word in _OPPOSITES and (column in _QUESTIONS or not isinstance(label, str))
        if not two_way and (meaning := _usual_meaning(word)) is not None:
            return meaning
        if word in _OPPOSITES:
            advice = f"say which is fake: --fake {word} or --fake {_OPPOSITES[word]}"
        else:
            advice = "say what it means with --fake LABEL or --real LABEL"
        raise InputError(f"has the label {repr(label)[:60]}; write `fake` or `real`, or {advice}")


def _spelling(label: str) -> str:
    """Spreadsheets and data frames turn 1 into 1.0."""
    return field_name(label).removesuffix(".0")


@lru_cache(maxsize=256)
def _usual_meaning(word: str) -> bool | None:
    return _SPELLINGS.get(word, {"false": True, "true": False}.get(fold_rating(word)))
