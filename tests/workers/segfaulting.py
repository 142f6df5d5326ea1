"""`fnd-worker`, except that loading a model kills its process, as a segfault would."""

import os
import signal

from fnd.pipeline.stages import Stages
from workers import crashes
from workers.main import main

if __name__ == "__main__":
    crashes._MOST_DEATHS = 1  # Celery takes seconds to replace a process that never reported in
    Stages.warm = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    main()
