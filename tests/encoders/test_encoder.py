import os
import subprocess
import sys

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from fnd.encoders import encoder as encoder_module
from fnd.encoders.encoder import Encoder
from fnd.encoders.spec import EncoderSpec
from fnd.encoders.torch_backend import TorchBackend
from fnd.errors import FndError, SetupError
from fnd.training.recipe import MINILM, MINILM_REVISION

WHOLE = EncoderSpec(MINILM, MINILM_REVISION)
SHALLOW = EncoderSpec(MINILM, MINILM_REVISION, layers=2)
TEXTS = ["Garlic cures the flu", "Rain is due today", "ok", "", "The council met on Monday to vote. " * 9]


def on_torch(spec, device, monkeypatch):
    monkeypatch.setattr(encoder_module, "load_backend", lambda *_: TorchBackend(spec, device, 1))
    return Encoder(spec)


def test_the_cpu_back_end_agrees_with_sentence_transformers():
    reference = SentenceTransformer(MINILM, revision=MINILM_REVISION, device="cpu").encode(TEXTS)
    encoder = Encoder(WHOLE, "cpu")
    assert encoder.backend == "onnxruntime-int8"
    cosines = (encoder.encode(TEXTS).vectors * reference).sum(axis=1)
    # In a text of one word or none, the rounding of the two framing tokens is not averaged away.
    assert (cosines > [0.99, 0.99, 0.97, 0.97, 0.99]).all()


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_torch_back_end_agrees_with_the_cpu_one(device, monkeypatch):
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    expected = Encoder(SHALLOW, "cpu").encode(TEXTS).vectors
    assert (on_torch(SHALLOW, device, monkeypatch).encode(TEXTS).vectors * expected).sum(axis=1).min() > 0.995


def test_a_vector_does_not_depend_on_its_batch():
    encoder = Encoder(SHALLOW, "cpu")
    texts = [*TEXTS, *(f"Post number {n} says {'very ' * (n % 5)}little" for n in range(200)), "word " * 900]
    together = Encoder(SHALLOW, "cpu").encode(texts).vectors
    for index in (0, 1, 2, 4, 100, -1):
        np.testing.assert_array_equal(encoder.encode([texts[index]]).vectors[0], together[index])


def test_a_long_text_is_read_in_a_bounded_number_of_chunks():
    start = "word " * 300
    texts = [start + "cats", start + "dogs", start * 2 + "cats", start * 2 + "dogs"]
    vectors, shares = Encoder(SHALLOW, "cpu").encode(texts)
    assert not np.array_equal(vectors[0], vectors[1])
    assert np.array_equal(vectors[2], vectors[3])
    assert shares == pytest.approx([1, 1, 504 / 601, 504 / 601], abs=0.01)


def test_a_missing_encoder_is_a_setup_error(tmp_path):
    with pytest.raises(SetupError, match="lacks"):
        Encoder(EncoderSpec(str(tmp_path)))


def test_telemetry_is_off_before_the_runtime_is_imported():
    script = """
import os, sys
class Watch:
    def find_spec(self, name, *rest):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"), os.environ.get("HF_HUB_DISABLE_TELEMETRY"))
sys.meta_path.insert(0, Watch())
import fnd.encoders.onnx_backend
"""
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "1 1\n"


def test_a_vector_that_is_not_finite_is_refused_and_not_remembered(monkeypatch):
    encoder = Encoder(SHALLOW, "cpu")
    with monkeypatch.context() as patch, pytest.raises(FndError, match="not finite"):
        patch.setattr(encoder._backend, "sum_states", lambda _: np.nan)
        encoder.encode(TEXTS)
    assert np.isfinite(encoder.encode(TEXTS).vectors).all()
