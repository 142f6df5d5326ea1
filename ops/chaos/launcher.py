"""`fnd-worker`, except that a deadly post kills the process that works on it, as a segfault would."""

import json
import os
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fnd.pipeline.batch import Batch
from fnd.pipeline.stages import Stages
from fnd.store.work.leases import LEASED_STAGES
from ops.chaos.stream import DEADLY
from workers.main import main


def _deadly(stage: str) -> Callable[..., Any]:
    work, post_id = getattr(Stages, stage), DEADLY + stage

    def wrapped(stages: Stages, batch: Batch, *rest: Any) -> Any:
        if any(post.id == post_id for post in batch.posts):
            death = {"at": time.time(), "held": [(post.id, post.version) for post in batch.posts]}
            with Path(os.environ["CHAOS_JOURNAL"]).open("a") as journal:
                journal.write(json.dumps(death) + "\n")
            os.kill(os.getpid(), signal.SIGKILL)
        return work(stages, batch, *rest)

    return wrapped


if __name__ == "__main__":
    for name in LEASED_STAGES:
        setattr(Stages, name, _deadly(name))
    main()
