"""BERT and DistilBERT, read under BERT's names."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fnd.encoders.spec import Tuned

_DISTILBERT_SETTINGS = {
    "hidden_size": "dim",
    "num_attention_heads": "n_heads",
    "num_hidden_layers": "n_layers",
    "hidden_act": "activation",
}
_DISTILBERT_NAMES = {
    "encoder.layer": "transformer.layer",
    "self.query": "q_lin",
    "self.key": "k_lin",
    "self.value": "v_lin",
    "attention.output.dense": "attention.out_lin",
    "attention.output.LayerNorm": "sa_layer_norm",
    "intermediate.dense": "ffn.lin1",
    "output.dense": "ffn.lin2",
    "output.LayerNorm": "output_layer_norm",
}


def bert_config(config: dict[str, Any]) -> dict[str, Any] | None:
    """None for a model that BERT's graph cannot run well.

    RoBERTa has the same shape, but its few huge activations leave too little of 8 bits for the rest.
    """
    if config.get("model_type") == "distilbert":
        config = config | {ours: config.get(theirs) for ours, theirs in _DISTILBERT_SETTINGS.items()}
    fits = (
        config.get("model_type") in ("bert", "distilbert")
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )
    return {"layer_norm_eps": 1e-12} | config if fits else None


class BertWeights:
    """Those of an open safetensors file, except where `tuned` has others."""

    def __init__(self, tensors: Any, config: dict[str, Any], tuned: Tuned) -> None:
        self._tensors, self._tuned = tensors, tuned
        self._family = config["model_type"]
        self._stored = {self._plain(key): key for key in tensors.keys()}  # noqa: SIM118

    def _plain(self, key: str) -> str:
        return key.removeprefix(f"{self._family}.").replace(".gamma", ".weight").replace(".beta", ".bias")

    def __call__(self, name: str) -> NDArray[np.float32]:
        if self._family == "distilbert":
            for ours, theirs in _DISTILBERT_NAMES.items():
                name = name.replace(ours, theirs)
        found = self._tuned[name] if name in self._tuned else self._tensors.get_tensor(self._stored[name])
        return np.asarray(found, dtype=np.float32)

    def positions(self) -> NDArray[np.float32]:
        """What is added to the word at each place of a text."""
        table = self("embeddings.position_embeddings.weight")
        if self._family == "distilbert":
            return table
        return np.asarray(table + self("embeddings.token_type_embeddings.weight")[0])
