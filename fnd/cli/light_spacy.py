"""Keeping spaCy from importing torch, which takes two seconds and 300 MB that rules have no use for."""

import sys
import traceback
from importlib.util import find_spec

_NEED_TORCH = ("spacy_transformers", "spacy_curated_transformers")


class _TorchHiddenFromThinc:
    """An import hook. Thinc, spaCy's model library, takes torch if it can and does without otherwise."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name != "torch":
            return
        askers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
        if "thinc.compat" in askers and not any(map(find_spec, _NEED_TORCH)):
            raise ModuleNotFoundError(name)


def keep_spacy_light() -> None:
    """Only for fnd's own processes: a program that uses the library may want both."""
    sys.meta_path.insert(0, _TorchHiddenFromThinc())
