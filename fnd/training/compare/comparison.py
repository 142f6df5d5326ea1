"""Several bundles on the same labelled posts."""

import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, precision_recall_curve

from fnd.models.network import CONSENSUS
from fnd.pipeline.detector import Detector
from fnd.posts.post import Post
from fnd.scoring.verdict import Verdict
from fnd.training import metrics
from fnd.training.compare.insides import insides
from fnd.training.compare.significance import pairwise
from fnd.training.examples import Example
from fnd.training.pei import pei
from fnd.training.progress import say
from fnd.training.saving import training_seconds

_CURVE_POINTS = 120
_WARM_UP = 3


def compare(
    folders: Sequence[Path], examples: Sequence[Example], sample: int, with_evidence: bool = False
) -> dict[str, Any]:
    """Figures are of all the examples. Speed, telling words and t-SNE are of at most `sample` of them."""
    chosen = sorted(random.Random(0).sample(range(len(examples)), min(sample, len(examples))))
    models, assessed = [], {}
    for name, folder in zip(_names(folders), folders, strict=True):
        say(f"Measuring {name}")
        trained_in, detector = training_seconds(folder), metrics.detector_for(folder, with_evidence)
        verdicts, seconds = _timed(detector, [examples[place].post for place in chosen])
        assessed[name] = metrics.assess(detector, examples)
        figures = metrics.figures_of(detector, assessed[name], len(examples))
        models.append(
            {"name": name, **figures}
            | _costs(detector, figures["accuracy"], trained_in, seconds)
            | _precision_recall(assessed[name])
            | _looked_into(detector, examples, dict(zip(chosen, verdicts, strict=True)))
        )
    counts = {"posts": len(examples), "fakes": sum(each.fake for each in examples), "sample": len(chosen)}
    return counts | {"with_evidence": with_evidence, "models": models, "mcnemar": pairwise(assessed)}


def _names(folders: Sequence[Path]) -> list[str]:
    names = [folder.resolve().name for folder in folders]
    return names if len(set(names)) == len(names) else [f"{n}. {name}" for n, name in enumerate(names, 1)]


def _timed(detector: Detector, posts: list[Post]) -> tuple[list[Verdict], float]:
    """Seconds a post as served, telling words included. The first posts load the bundle's models."""
    detector.check(posts[:_WARM_UP])
    start = time.perf_counter()
    verdicts = detector.check(posts)
    return verdicts, (time.perf_counter() - start) / len(posts)


def _costs(detector: Detector, accuracy: float, trained_in: float | None, seconds: float) -> dict[str, Any]:
    megabytes = sum(map(len, detector.bundle.files.values())) / 1e6
    return {
        "training_seconds": trained_in,
        "posts_a_second": round(1 / seconds, 1),
        "megabytes": round(megabytes, 3),
        "pei": None if trained_in is None else round(pei(accuracy, trained_in, seconds, megabytes), 6),
    }


def _precision_recall(assessed: metrics.Assessed) -> dict[str, Any]:
    if not assessed.fake.any():
        return {"average_precision": None, "precision_recall": []}
    precision, recall, _ = precision_recall_curve(assessed.fake, assessed.risks)
    curve = np.column_stack([recall, precision])[-2::-1]  # the last point stands for no threshold
    kept = np.unique(np.linspace(0, len(curve) - 1, _CURVE_POINTS).round().astype(int))
    return {
        "average_precision": round(float(average_precision_score(assessed.fake, assessed.risks)), 4),
        "precision_recall": curve[kept].round(4).tolist(),
    }


def _looked_into(
    detector: Detector, examples: Sequence[Example], verdicts: dict[int, Verdict]
) -> dict[str, Any]:
    # Not all with a risk: an address alone may flag a post that the classifier never read.
    kept = {place: verdict for place, verdict in verdicts.items() if CONSENSUS in verdict.signals}
    if not kept:
        return {"top_features": [], "tsne": {"of": "no assessed post", "points": []}}
    with detector.without_words():
        found = insides(detector.stages, [examples[place].post for place in kept], list(kept.values()))
    points = [
        {"row": place + 1, "x": x, "y": y, "fake": examples[place].fake, "risk": kept[place].risk}
        for place, (x, y) in zip(kept, found.points, strict=False)
    ]
    return {"top_features": found.features, "tsne": {"of": found.seen, "points": points}}
