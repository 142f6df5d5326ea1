"""`python -m ops.bench.commands DATA [POSTS]`: whole commands on SQLite, start-up included."""

import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from ops.bench.checking import embedded, seconds_of
from ops.bench.inputs import save, spliced, tweets
from ops.quality.claims import false_claims

_REPEATS = 7
_SEARCHES = 2_000


def main(data: Path, count: int = 20_000) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, claims = Path(scratch), false_claims(data)
        run = partial(seconds_of, embedded(home) | {"FND_RETENTION_DAYS": "30"})

        def report(name: str, *arguments: str | Path, repeats: int = 1) -> None:
            print(
                f"{name:<52}{statistics.median(run(*arguments) for _ in range(repeats)):>8.2f} s", flush=True
            )

        often, sample = partial(report, repeats=_REPEATS), tweets(data)
        rows = (
            {"id": each.id, "claim": each.text, "title": each.title, "rating": "false"} for each in claims
        )
        hoax = f"Wake up! {claims[0].text}"
        often("--help", "--help")
        often("check --text", "check", "--text", hoax)
        report(f"claims import, {len(claims):,}", "claims", "import", save(rows, home / "claims.jsonl"))
        often("check --text, a hoax among them", "check", "--text", hoax)
        searched = save(spliced(sample, _SEARCHES, "query"), home / "queries.jsonl")
        report(f"claims search, {_SEARCHES:,} tweets", "claims", "search", searched)
        report("sources import, Lin et al.", "sources", "import", data / "domains" / "lin2023.csv")
        report("submit --wait, one", "submit", save(spliced(sample, 1, "one"), home / "one.jsonl"), "--wait")
        posts = save(spliced(sample, count, "post"), home / "posts.jsonl")
        report(f"submit --wait, {count:,} tweets", "submit", posts, "--wait")
        often("status", "status")
        often("show", "show", "post-1")
        often("replay", "replay", "post-1")
        report("report", "report")
        report("audit verify", "audit", "verify")
        report("erase, one post", "erase", "--post", "post-1")
        report("prune", "prune")
        train, valid, test = (
            data / "constraint" / f"{split}.jsonl.gz" for split in ("train", "valid", "test")
        )
        report("train, CONSTRAINT", "train", train, "--valid", valid, "--out", home / "bundle")
        report("evaluate, CONSTRAINT", "evaluate", test)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
