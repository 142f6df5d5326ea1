"""`python -m ops.bench.claims DATA`: what loaded claims cost `fnd check`."""

import random
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np

from fnd.encoders.encoder import Encoder
from fnd.evidence.claim import Claim
from fnd.models.bundle import load_bundle
from ops.bench.checking import check_rate
from ops.bench.inputs import short_posts
from ops.quality.claims import false_claims, store_claims

_MANY = 100_000
_ROUNDS = 2


def main(data: Path) -> None:
    """The larger store adds claims spliced from two real ones, with the mean of those two's vectors."""
    real, spec, chance = false_claims(data), load_bundle().manifest.claim_encoder, random.Random(0)
    texts = [claim.encoder_text() for claim in real]
    vectors = dict(zip(texts, Encoder(spec).encode(texts).vectors, strict=True))
    spliced = []
    for number in range(_MANY - len(real)):
        first, second = chance.sample(texts, 2)
        head, tail = first.split(), second.split()
        claim = Claim(f"s{number}", " ".join(head[: len(head) // 2] + tail[len(tail) // 2 :]), rating="false")
        mean = vectors[first] + vectors[second]
        vectors.setdefault(claim.encoder_text(), mean / np.linalg.norm(mean))
        spliced.append(claim)
    with tempfile.TemporaryDirectory() as scratch:
        homes = {}
        for claims in ([], real, real + spliced):
            home = homes[len(claims)] = Path(scratch, str(len(claims)))
            store_claims(home, claims).vectors(
                claims, spec.id, lambda some: np.array([vectors[t] for t in some])
            )
        posts = short_posts(data)
        runs = [{count: check_rate(posts, home) for count, home in homes.items()} for _ in range(_ROUNDS)]
    rates = {count: statistics.mean(run[count][0] for run in runs) for count in homes}
    for count, rate in rates.items():
        peak = runs[0][count][1] / 1e6
        print(f"{count:>7,} claims{rate:>7,.0f} posts/s{rate / rates[0]:>6.0%}{peak:>7,.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
