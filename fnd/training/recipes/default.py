"""The quickest to serve: one linear head over n-grams, features and two layers of MiniLM."""

from msgspec import Struct

from fnd.training.recipe import Recipe


class Options(Struct, forbid_unknown_fields=True):
    pass


def recipe(options: Options) -> Recipe:
    return Recipe("default")
