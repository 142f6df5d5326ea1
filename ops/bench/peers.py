"""`python -m ops.bench.peers DATA`: fnd's encoder beside sentence-transformers' own fast back ends.

They hold torch and transformers back, so use an environment of its own:
`pip install -e .`, then `pip install -r ops/bench/peers.txt`.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from fnd.encoders.spec import EncoderSpec
from fnd.models.bundle import load_bundle
from ops.bench.inputs import short_posts
from ops.bench.race import Encode, at_best_batch, race

_BATCH_SIZES = (16, 32, 64)
_TEXTS = 1_000
_ROUNDS = 5
_CALIBRATION_TEXTS = 300


def peers(spec: EncoderSpec, folder: Path, calibration: list[str]) -> Iterator[tuple[str, Any]]:
    """Each is exported and quantised by sentence-transformers' own functions."""
    sys.modules["openvino_telemetry"] = None  # OpenVINO and NNCF report usage if they can import this
    import sentence_transformers as st
    import torch

    torch.set_num_threads(1)  # it only pools here, and its spare threads would spin on the back end's cores

    plain, samples = str(folder / "model"), folder / "samples"
    samples.mkdir()
    (samples / "train.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in calibration))
    st.SentenceTransformer(spec.name, revision=spec.revision, device="cpu").save(plain)
    load = partial(st.SentenceTransformer, plain, device="cpu")
    onnx, openvino = load(backend="onnx"), load(backend="openvino")
    yield "OpenVINO", openvino
    for target in ("avx2", "avx512_vnni"):
        st.export_dynamic_quantized_onnx_model(onnx, target, plain, file_suffix=target)
        yield (
            f"ONNX int8 ({target})",
            load(backend="onnx", model_kwargs={"file_name": f"onnx/model_{target}.onnx"}),
        )
    rows = {"dataset_config_name": "default", "dataset_split": "train", "column_name": "text"}
    st.export_static_quantized_openvino_model(openvino, None, plain, str(samples), **rows, file_suffix="int8")
    yield (
        "OpenVINO int8",
        load(backend="openvino", model_kwargs={"file_name": "openvino/openvino_model_int8.xml"}),
    )


def main(data: Path) -> None:
    texts = [post["text"] for post in short_posts(data)]
    trial, spec = texts[-_TEXTS:], load_bundle().manifest.claim_encoder
    theirs: dict[str, Encode] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, model in peers(spec, Path(scratch), trial[:_CALIBRATION_TEXTS]):
            theirs |= at_best_batch(name, model, _BATCH_SIZES, trial)
    race(theirs, "cpu", [texts[n * _TEXTS : (n + 1) * _TEXTS] for n in range(_ROUNDS)])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
