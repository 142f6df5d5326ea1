"""Choosing the hardware and its back end."""

import json
import os
import sys
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fnd.encoders.bert_family import bert_config
from fnd.encoders.spec import EncoderSpec, Tuned, model_file


class Backend(Protocol):
    name: str
    token_budget: int
    pads: bool
    parallel_batches: int

    def sum_states(self, chunks: list[list[int]]) -> NDArray[np.float32]:
        """For each chunk of token ids, the sum of its tokens' last hidden states."""


def load_backend(spec: EncoderSpec, device: str, threads: int | None, tuned: Tuned) -> Backend:
    device = chosen_device(device)
    threads = threads or usable_cores()
    if device == "cpu" and (config := bert_config(json.loads(model_file(spec, "config.json").read_bytes()))):
        from fnd.encoders.onnx_backend import OnnxBackend

        return OnnxBackend(spec, config, threads, tuned)

    from fnd.encoders.torch_backend import TorchBackend

    return TorchBackend(spec, device, threads, tuned)


def chosen_device(device: str) -> str:
    return _best_device() if device == "auto" else device


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def _best_device() -> str:
    # Importing torch takes seconds, and Linux (also under WSL) has no GPU without one of these.
    if sys.platform == "linux" and not any(
        Path("/dev", name).exists() for name in ("nvidiactl", "dxg", "kfd")
    ):
        return "cpu"

    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"
