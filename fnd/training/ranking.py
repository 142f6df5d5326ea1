"""Ranking embeddings by PEI, each under a logistic regression."""

from collections.abc import Callable, Sequence
from time import perf_counter
from typing import NamedTuple

from fnd.encoders.spec import EncoderSpec, weights_folder
from fnd.models.kinds.transformer import Transformer
from fnd.training.fitting.logistic import fit_logistic_head
from fnd.training.pei import pei
from fnd.training.sample import sampled
from fnd.training.search import weighted_f1
from fnd.training.workshop import Workshop


class Measured(NamedTuple):
    """Accuracy and F1 are on validation posts. `inference_seconds` is for one post."""

    accuracy: float
    f1: float
    train_seconds: float
    inference_seconds: float
    megabytes: float
    remark: str = ""

    @property
    def pei(self) -> float:
        return pei(self.accuracy, self.train_seconds, self.inference_seconds, self.megabytes)


def measure(shop: Workshop, fit: Callable[[], str]) -> tuple[str, str, Measured]:
    """Gives the embedding that `fit` makes, a head on it, and their figures."""
    start = perf_counter()
    embedding = fit()
    head = fit_logistic_head(shop, [embedding])
    fitted = perf_counter()
    accuracy = shop.accuracy(head)
    inference = (perf_counter() - fitted) / len(shop.valid.examples)
    megabytes = sum(each.nbytes for each in shop.needed_for([head])[1].values()) / 1e6
    return embedding, head, Measured(accuracy, weighted_f1(shop, head), fitted - start, inference, megabytes)


def measure_transformer(shop: Workshop, spec: EncoderSpec, most_posts: int | None) -> Measured:
    """Downloading and loading are not timed. A sample's training time is scaled up to all the posts."""
    posts = len(shop.train.examples)
    small = sampled(shop, most_posts or posts, most_posts)
    part = small.add("pretrained", "transformer.v1", options=Transformer.Options(spec))
    small.loaded(part)
    found, used = measure(small, lambda: part)[2], len(small.train.examples)
    size = sum(each.stat().st_size for each in weights_folder(spec).glob("model*.safetensors"))
    sample = f", on {used:,} training and {len(small.valid.examples):,} validation posts"
    return found._replace(
        train_seconds=found.train_seconds * posts / used,
        megabytes=found.megabytes + size / 1e6,
        remark=spec.name + (sample if most_posts else ""),
    )


def ranking_table(rows: Sequence[tuple[str, Measured | str]]) -> str:
    """In Markdown. Text in place of figures says why an embedding was not run."""
    lines = [
        "embedding | accuracy | F1 | training, s | inference, ms | MB | PEI | note",
        "|".join(["---"] * 8),
    ]
    for name, row in rows:
        if isinstance(row, str):
            lines.append(f"{name} | | | | | | not run | {' '.join(row.split())}")
        else:
            costs = f"{row.train_seconds:.2f} | {1000 * row.inference_seconds:.2f} | {row.megabytes:.2f}"
            lines.append(
                f"{name} | {row.accuracy:.3f} | {row.f1:.3f} | {costs} | {row.pei:.3g} | {row.remark}"
            )
    return "\n".join(f"| {line} |" for line in lines)
