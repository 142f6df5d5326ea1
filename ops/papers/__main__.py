"""`make papers DATA=DIR`: every recipe on the public sets, beside the papers' figures, as Markdown."""

import argparse
import sys
from pathlib import Path

from fnd.logs import configure_logs
from ops.papers.rows import read_rows
from ops.papers.running import result
from ops.papers.tables import results_table, transfer_table
from ops.papers.transfer import transfer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/papers"), help="keeps bundles and figures")
    parser.add_argument("--only", nargs="+", default=[""], help="rows whose names start so, or `transfer`")
    options = parser.parse_args()
    configure_logs("warning")
    done = []
    for row in read_rows():
        if row.name.startswith(tuple(options.only)):
            print(f"== {row.name}", file=sys.stderr)
            done.append((row, result(row, options.data, options.work)))
    if done:
        print(results_table(done))
    if {"", "transfer"} & set(options.only):
        print(f"\n{transfer_table(transfer(options.data, options.work))}")


if __name__ == "__main__":
    main()
