"""A comparison as one HTML page that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from fnd.training.examples import Example

_EXCERPT = 140


def render(comparison: dict[str, Any], examples: Sequence[Example], source: str) -> str:
    def excerpt(row: int) -> str:
        post = examples[row - 1].post
        return " ".join(f"{post.title[:_EXCERPT]} {post.text[:_EXCERPT]}".split())[:_EXCERPT]

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    return template.render(comparison, source=source, excerpt=excerpt)
