"""The tables in the docs that must say what the code does."""

import re
from pathlib import Path

from fnd.monitoring.metrics import METRICS
from fnd.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"


def rows(page, prefix):
    lines = (DOCS / page).read_text().splitlines()
    return [line.strip("| ").replace("`", "") for line in lines if line.startswith(f"| `{prefix}")]


def test_the_docs_list_exactly_the_metrics():
    listed = [[cell.strip() for cell in row.split("|")] for row in rows("operate.md", "fnd_")]
    assert listed == [[m.name, m.kind, m.source, ", ".join(m.labels), m.meaning] for m in METRICS.values()]


def test_the_docs_list_exactly_the_settings():
    listed = [re.split(r"\s", row)[0] for row in rows("settings.md", "FND_")]
    assert sorted(listed) == sorted(f"FND_{name.upper()}" for name in Settings.model_fields)
