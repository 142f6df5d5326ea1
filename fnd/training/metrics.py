"""How well risks agree with labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score

from fnd.errors import InputError
from fnd.evidence.knowledge import FixedEvidence
from fnd.pipeline.detector import Detector
from fnd.training import intervals
from fnd.training.examples import Example
from fnd.training.progress import shown

Flags = NDArray[np.bool_]
Risks = NDArray[np.float64]

_BINS = 10


class Assessed(NamedTuple):
    """The posts that have a risk, with their places among the examples."""

    places: NDArray[np.int64]
    fake: Flags
    risks: Risks
    flagged: Flags

    @property
    def right(self) -> Flags:
        return np.asarray(_called_fake(self.risks) == self.fake)


def detector_for(model: Path | None, with_evidence: bool) -> Detector:
    """Stored fact-checks may be of the very posts under test, so they count only when asked for."""
    return Detector(model, evidence=None if with_evidence else FixedEvidence())


def evaluate(detector: Detector, examples: Sequence[Example]) -> dict[str, Any]:
    """Figures over the posts that were assessed, with the count of those that were not."""
    return figures_of(detector, assess(detector, examples), len(examples))


def assess(detector: Detector, examples: Sequence[Example]) -> Assessed:
    with detector.without_words():
        stream = detector.stream(example.post for example in examples)
        verdicts = shown(stream, "Assessing", len(examples))
        rows = [
            (place, examples[place].fake, verdict.risk, verdict.flagged)
            for place, verdict in enumerate(verdicts)
            if verdict.risk is not None
        ]
    if not rows:
        raise InputError(
            f"no post was assessed: none has text in a language that {detector.bundle.id} covers"
        )
    return Assessed(*map(np.array, zip(*rows, strict=True)))


def figures_of(detector: Detector, assessed: Assessed, posts: int) -> dict[str, Any]:
    _, fake, risks, flagged = assessed
    figures = metrics(fake, risks, flagged)
    return {
        "model": detector.bundle.id,
        "posts": posts,
        "not_assessed": posts - len(fake),
        "fakes": int(fake.sum()),
        **figures,
        "threshold": detector.bundle.manifest.threshold,
        "false_flags": int(flagged[~fake].sum()),
        "intervals": _intervals(assessed, figures),
        "calibration": calibration_bins(fake, risks),
    }


def metrics(fake: Flags, risks: Risks, flagged: Flags) -> dict[str, float | None]:
    """Accuracy and F1 are of risk at 0.5. A figure that the labels cannot give is None."""
    called = _called_fake(risks)
    shares = {name: hits.mean() if len(hits) else None for name, hits in _hits(fake, called, flagged).items()}
    gaps = [each["posts"] * abs(each["risk"] - each["fake"]) for each in calibration_bins(fake, risks)]
    figures = shares | {
        "f1": f1_score(fake, called) if fake.any() else None,
        "macro_f1": f1_score(fake, called, average="macro"),
        "auc": roc_auc_score(fake, risks) if fake.any() and not fake.all() else None,
        "brier": brier_score_loss(fake, risks, pos_label=True),
        "ece": sum(gaps) / len(fake),
    }
    return {name: None if value is None else _rounded(value) for name, value in figures.items()}


def calibration_bins(fake: Flags, risks: Risks) -> list[dict[str, float]]:
    """For each tenth of risk that has posts: their mean risk, and the share of them that is fake."""
    bins = np.minimum((risks * _BINS).astype(int), _BINS - 1)
    return [
        {
            "from": each / _BINS,
            "to": (each + 1) / _BINS,
            "posts": int((bins == each).sum()),
            "risk": _rounded(risks[bins == each].mean()),
            "fake": _rounded(fake[bins == each].mean()),
        }
        for each in np.unique(bins).tolist()
    ]


def _called_fake(risks: Risks) -> Flags:
    return risks > 0.5


def _hits(fake: Flags, called: Flags, flagged: Flags) -> dict[str, Flags]:
    """The figures that are a share of some of the posts."""
    return {
        "accuracy": called == fake,
        "precision": fake[called],
        "recall": called[fake],
        "fakes_flagged": flagged[fake],
        "real_flagged": flagged[~fake],
    }


def _intervals(assessed: Assessed, figures: dict[str, float | None]) -> dict[str, list[float] | None]:
    _, fake, risks, flagged = assessed
    called = _called_fake(risks)
    hits = _hits(fake, called, flagged)
    found = {name: intervals.of_share(each) for name, each in hits.items() if len(each)}
    if (auc := figures["auc"]) is not None:
        found |= intervals.of_f1(fake, called)
        found["auc"] = intervals.of_auc(auc, int(fake.sum()), int((~fake).sum()))
    return {name: _around(figures[name], found.get(name)) for name in [*hits, "f1", "macro_f1", "auc"]}


def _around(figure: float | None, interval: intervals.Interval | None) -> list[float] | None:
    if figure is None or interval is None:
        return None
    return [min(figure, _rounded(interval[0])), max(figure, _rounded(interval[1]))]


def _rounded(value: Any) -> float:
    return round(float(value), 4)
