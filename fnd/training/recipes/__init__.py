"""The recipes. Each is a module with `Options`, and a function `recipe` that takes them."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

import msgspec

from fnd.errors import InputError, SetupError

if TYPE_CHECKING:  # `fnd train --help` reads NAMES, and must not wait for the models' libraries
    from fnd.training.recipe import Recipe

NAMES = ("default", "multilingual", "accurate", "features-llm", "transgnn", "headlines", "truthlens", "safe")


def recipe_named(name: str, options: Mapping[str, object] | None = None) -> Recipe:
    """An option's value may be given as text."""
    if name not in NAMES:
        raise InputError(f"there is no recipe `{name}`; the recipes are: {', '.join(NAMES)}")
    try:
        module = import_module(f"{__name__}.{name.replace('-', '_')}")
    except ModuleNotFoundError as error:
        raise SetupError(f"the recipe `{name}` needs {error.name}: install fnd's `train` extra") from None
    try:
        chosen = msgspec.convert(options or {}, module.Options, strict=False)
    except msgspec.ValidationError as error:
        known = ", ".join(module.Options.__struct_fields__) or "none"
        raise InputError(f"recipe `{name}`: {error}. Its options are: {known}") from None
    recipe: Recipe = module.recipe(chosen)
    return recipe
