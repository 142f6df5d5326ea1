"""`python -m ops.bench.memory DATA`: the peak memory of one `fnd check` over a million unique rows."""

import subprocess
import sys
import tempfile
from pathlib import Path

from fnd.settings import Settings
from ops.bench.checking import FND, embedded, peak_memory
from ops.bench.inputs import load_claims, save, spliced, tweets

_ROWS = 1_000_000
_REPORTED_AT = (10_000, *range(100_000, _ROWS, 100_000), _ROWS - 1000)


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        load_claims(data, Settings(home=home, database_url=None))
        command = [FND, "check", save(spliced(tweets(data), _ROWS, "row"), home / "posts.jsonl")]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=embedded(home)) as process:
            for count, _ in enumerate(process.stdout, 1):
                if count in _REPORTED_AT:
                    print(f"after {count:>9,} rows{peak_memory(process.pid) / 1e6:>7,.0f} MB", flush=True)
    if process.returncode or count != _ROWS:
        sys.exit("fnd check did not give one verdict a row")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
