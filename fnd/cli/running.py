"""How a command runs, and how it ends: with a message and an exit status, never a traceback."""

import gc
import os
import sys
from collections.abc import Callable

from fnd.cli.light_spacy import keep_spacy_light
from fnd.errors import FndError


class Finished(SystemExit):
    """Raised by a command that has closed all it opened: Python's own tidying takes a quarter of a second."""


def tune_process() -> None:
    # After each of NumPy's small products its spare threads would spin on the cores that the encoder needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # At its default pace the collector walks the loaded models and claims several times a second.
    gc.set_threshold(50_000)
    # An encoder thread needs Python's lock between calls of a few milliseconds, and would wait 5 for it.
    sys.setswitchinterval(0.0005)
    keep_spacy_light()


def run(app: Callable[[], object]) -> None:
    tune_process()
    try:
        app()
    except Finished:
        sys.stderr.flush()
        os._exit(0)
    except (FndError, OSError) as error:
        _fail(str(error))
    except Exception as error:
        if os.environ.get("FND_LOG_LEVEL") == "debug":
            raise
        _fail(f"unexpected {type(error).__name__}: {error} (FND_LOG_LEVEL=debug shows where)")


def _fail(message: str) -> None:
    from fnd.cli.output import printable

    sys.exit("error: " + "\n".join(map(printable, message.split("\n"))))
