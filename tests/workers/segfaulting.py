"""`fnd-worker`, except that loading a model kills its process, as a segfault would."""

import os
import signal

from fnd.pipeline.stages import Stages
from workers.main import main

if __name__ == "__main__":
    Stages.warm = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    main()
