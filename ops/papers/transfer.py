"""Training on one set and testing on the others."""

import json
from pathlib import Path

from fnd.features.measure import passages_of
from fnd.training.examples import Example
from ops.papers.rows import Row
from ops.papers.running import Figures, measure, trained

_SETS = ("gossipcop", "politifact", "isot-titles", "mcintire-titles", "constraint", "liar")


def transfer(data: Path, work: Path) -> dict[str, dict[str, Figures]]:
    """By the set trained on, then the set tested on: the `default` recipe on titles and short posts."""
    rows = {name: Row(recipe="default", set=name, fields="title") for name in _SETS}
    found = {}
    for name, row in rows.items():
        folder = trained(row, data, work)
        if not (kept := folder / "transfer.json").exists():
            seen = set(map(_wording, row.examples(data, "train")))
            tests = {
                other: [each for each in rows[other].examples(data, "test") if _wording(each) not in seen]
                for other in _SETS
            }
            kept.write_text(json.dumps({other: measure(folder, posts) for other, posts in tests.items()}))
        found[name] = json.loads(kept.read_text())
    return found


def _wording(example: Example) -> str:
    return " ".join(passage.text.lower() for passage in passages_of(example.post))
