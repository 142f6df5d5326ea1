"""The features stage in a process of its own, so that spaCy loads and works beside the other stages."""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from fnd.cli.running import tune_process
from fnd.errors import FndError

if TYPE_CHECKING:
    from fnd.features.analysis import Analysis
    from fnd.pipeline.stages import Analyse, Analyser
    from fnd.posts.post import Post


@contextmanager
def feature_process() -> Iterator[Analyser]:
    """Start it before any slow import. It ends with this process, however that ends."""
    # -P keeps the working folder off the import path; in a session of its own it is spared Ctrl-C.
    command = [sys.executable, "-P", "-m", __name__]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
    try:
        yield lambda *setup: partial(_ask, child, pickle.dumps(setup))
    finally:
        child.kill()
        child.communicate()


def _ask(child: Any, setup: bytes, posts: list[Post]) -> list[Analysis]:
    import msgspec

    from fnd.features.analysis import Analysis

    try:
        pickle.dump((setup, posts), child.stdin)
        child.stdin.flush()
        reply = pickle.load(child.stdout)
    except OSError, EOFError, pickle.UnpicklingError:
        raise FndError(f"the process that measures features ended with status {child.wait()}") from None
    if isinstance(reply, FndError):
        raise reply
    return msgspec.msgpack.decode(reply, type=list[Analysis])


def _answer() -> None:
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    tune_process()
    import msgspec

    from fnd.features.extractor import Extractor

    @lru_cache(1)
    def analyser(setup: bytes) -> Analyse:
        return Extractor(*pickle.loads(setup)).analyse

    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            setup, posts = pickle.load(requests)
            try:
                pickle.dump(msgspec.msgpack.encode(analyser(setup)(posts)), replies)
            except FndError as error:
                pickle.dump(error, replies)
            replies.flush()


if __name__ == "__main__":
    _answer()
