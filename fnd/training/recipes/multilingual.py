"""The default's head on an encoder that knows some fifty languages."""

from typing import Annotated

from msgspec import Meta, Struct

from fnd.encoders.spec import EncoderSpec
from fnd.training.recipe import MULTILINGUAL, MULTILINGUAL_REVISION, Recipe


class Options(Struct, forbid_unknown_fields=True):
    layers: Annotated[int, Meta(ge=1, le=12)] = 12


def recipe(options: Options) -> Recipe:
    return Recipe("multilingual", encoder=EncoderSpec(MULTILINGUAL, MULTILINGUAL_REVISION, options.layers))
