"""`python -m ops.bench.gpu DATA`: the CUDA encoder's agreement with the CPU, and its speed."""

import sys
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from fnd.encoders.encoder import Encoder
from fnd.models.bundle import load_bundle
from ops.bench.inputs import short_posts, spliced, tweets
from ops.bench.race import at_best_batch, race

_BATCH_SIZES = (64, 128, 256, 512, 1024, 2048, 4096)
_COMPARED = 2_000
_TEXTS = 20_000
_ROUNDS = 7


def report_agreement(name: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    cosines = (ours * theirs).sum(axis=1)
    print(f"{name:<44}cosine {cosines.mean():.6f} on average, {cosines.min():.6f} at least", flush=True)


def main(data: Path) -> None:
    print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    manifest = load_bundle().manifest
    spec = manifest.claim_encoder
    stock = SentenceTransformer(spec.name, revision=spec.revision, device="cpu")
    sample = [post["text"] for post in short_posts(data) if len(post["text"]) < 300][:_COMPARED]
    report_agreement(
        "against fp32 on the CPU", Encoder(spec, "cuda").encode(sample).vectors, stock.encode(sample)
    )
    for name, each in (("the classifier", manifest.encoder), ("claims", spec)):
        vectors = (Encoder(each, device).encode(sample).vectors for device in ("cuda", "cpu"))
        report_agreement(f"against int8 on the CPU, for {name}", *vectors)

    texts = [post["text"] for post in spliced(tweets(data), _TEXTS * (_ROUNDS + 1), "gpu")]
    trial, *rounds = (texts[start : start + _TEXTS] for start in range(0, len(texts), _TEXTS))
    race(
        at_best_batch("sentence-transformers fp16", stock.cuda().half(), _BATCH_SIZES, trial), "cuda", rounds
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
