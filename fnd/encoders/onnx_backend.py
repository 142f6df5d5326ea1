"""The CPU back end: ONNX Runtime with 8-bit products."""

from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open

from fnd.encoders.bert_family import BertWeights
from fnd.encoders.bert_graph import build_graph
from fnd.encoders.spec import EncoderSpec, Tuned, model_file

_WORDS = "embeddings.word_embeddings.weight"
# A bundle's two encoders are mostly one model at two depths, and this table is half of it.
_word_tables: WeakValueDictionary[str, NDArray[np.float32]] = WeakValueDictionary()


class OnnxBackend:
    name = "onnxruntime-int8"
    token_budget = 512
    # Padding changes the order of sums, and rounding to 8 bits would magnify the difference.
    pads = False

    def __init__(self, spec: EncoderSpec, config: dict[str, Any], threads: int, tuned: Tuned) -> None:
        self.parallel_batches = threads
        with safe_open(model_file(spec, "model.safetensors"), "numpy") as tensors:
            weights = BertWeights(tensors, config, tuned)
            self._words = weights(_WORDS) if tuned or not spec.revision else _shared_words(spec, weights)
            self._positions = weights.positions()
            depth = config["num_hidden_layers"]
            graph = build_graph(weights, config, min(spec.layers or depth, depth))
        options = onnxruntime.SessionOptions()
        # A batch a core beats all cores on one batch, and leaves no threads spinning.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape
        # The fused kernel is several times slower than the two it replaces.
        self._session = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )

    def sum_states(self, chunks: list[list[int]]) -> NDArray[np.float32]:
        # All the work is in one call: after each, a thread may wait milliseconds for Python's lock.
        ids = np.array(chunks, np.int64)
        inputs = {"ids": ids, "words": self._words, "positions": self._positions[: ids.shape[1]]}
        return np.asarray(self._session.run(None, inputs)[0])


def _shared_words(spec: EncoderSpec, weights: BertWeights) -> NDArray[np.float32]:
    model = f"{spec.name}@{spec.revision}"
    if (table := _word_tables.get(model)) is None:
        table = _word_tables[model] = weights(_WORDS)
    return table
