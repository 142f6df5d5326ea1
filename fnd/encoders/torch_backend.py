"""The GPU back end: sentence-transformers in half precision. It also runs any architecture on a CPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from fnd.encoders.chunker import padded
from fnd.encoders.plain_folder import plain_folder
from fnd.encoders.spec import EncoderSpec, Tuned
from fnd.errors import SetupError


class TorchBackend:
    pads = True
    parallel_batches = 1

    def __init__(self, spec: EncoderSpec, device: str, threads: int, tuned: Tuned | None = None) -> None:
        on_cpu = torch.device(device).type == "cpu"
        self.name = f"torch-{torch.device(device).type}-{'fp32' if on_cpu else 'fp16'}"
        self.token_budget = 1024 if on_cpu else 32_768
        torch.set_num_threads(threads)
        model = load_transformer(spec, device)
        changed = {key: torch.tensor(each) for key, each in (tuned or {}).items()}
        if unknown := model.load_state_dict(changed, strict=False).unexpected_keys:
            raise SetupError(f"{spec.name} has no place for the tuned {unknown[0]}: train the bundle again")
        self._model = (model if on_cpu else model.half()).eval()

    def sum_states(self, chunks: list[list[int]]) -> NDArray[np.float32]:
        try:
            with torch.inference_mode():
                return np.asarray(summed_states(self._model, chunks).cpu())
        except torch.OutOfMemoryError as error:
            raise MemoryError(str(error)) from error


def load_transformer(spec: EncoderSpec, device: str) -> Any:
    """The bare stack of `spec.layers` layers, in single precision."""
    transformers.logging.set_verbosity_error()  # it would list the weights of heads that we have no use for
    transformers.logging.disable_progress_bar()
    # cuDNN's attention spends some 50 ms planning for each new shape, and most batches have a new one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        settings = {"use_safetensors": True, "dtype": torch.float32}
        with plain_folder(spec) as folder:
            whole = SentenceTransformer(
                str(folder), device=device, local_files_only=True, model_kwargs=settings
            )
    except (OSError, RuntimeError, AssertionError) as error:  # torch asserts that it was built for CUDA
        raise SetupError(f"cannot load {spec.name} on {device}: {error}. Check FND_DEVICE") from error
    except ValueError as error:
        raise SetupError(f"cannot load {spec.name}: {error}") from error
    model = whole[0].auto_model
    model.config.use_cache = False
    if spec.layers:
        del layers_of(model)[spec.layers :]
        # ALBERT runs one layer this many times.
        model.config.num_hidden_layers = min(spec.layers, model.config.num_hidden_layers)
    return model


def layers_of(model: Any) -> Any:
    return next(each for each in model.modules() if isinstance(each, torch.nn.ModuleList))


def summed_states(model: Any, chunks: Sequence[Sequence[int]]) -> Any:
    ids, mask = (torch.from_numpy(each).to(model.device).long() for each in padded(chunks))
    states = model(input_ids=ids, attention_mask=mask).last_hidden_state
    return states.float().masked_fill(mask[..., None] == 0, 0).sum(dim=1)
