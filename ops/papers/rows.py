"""The rows of the results table, declared in `rows/RECIPE.toml`."""

import random
import tomllib
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from fnd.posts.post import Post
from fnd.training.examples import Example, read_examples
from fnd.training.recipes import NAMES


class Row(Struct, kw_only=True, forbid_unknown_fields=True):
    """`train`, `valid` and `test` cap the posts taken from each file. `paper` quotes the figure beside ours.

    `variant` tells a recipe's rows on one set apart. `env` holds FND_ settings, such as an LLM's name.
    """

    recipe: str
    set: str
    variant: str = ""
    fields: Literal["title", "all"] = "all"
    options: dict[str, Any] = {}
    env: dict[str, str] = {}
    train: int | None = None
    valid: int | None = None
    test: int | None = None
    paper: str = ""

    @property
    def data(self) -> str:
        return f"{self.set}, titles" if self.fields == "title" else self.set

    @property
    def name(self) -> str:
        words = f"{self.recipe} {self.data} {self.variant}"
        return "-".join("".join(letter if letter.isalnum() else " " for letter in words).split())

    def examples(self, data: Path, split: str) -> list[Example]:
        found = read_examples(data / self.set / f"{split}.jsonl.gz")
        if (most := getattr(self, split)) and most < len(found):
            found = random.Random(0).sample(found, most)
        return list(map(title_only, found)) if self.fields == "title" else found


def title_only(example: Example) -> Example:
    post = example.post
    return example._replace(post=Post(post.id, title=post.title or post.text, language=post.language))


def read_rows() -> list[Row]:
    files = {name: Path(__file__).with_name("rows") / f"{name}.toml" for name in NAMES}
    return [
        msgspec.convert({"recipe": name, **row}, Row)
        for name, file in files.items()
        if file.exists()
        for row in tomllib.loads(file.read_text("utf-8"))["row"]
    ]
