"""Each family of models, as a tiny random one in a folder."""

import json

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from fnd.encoders import encoder as encoder_module
from fnd.encoders.encoder import Encoder
from fnd.encoders.spec import EncoderSpec
from fnd.encoders.torch_backend import TorchBackend, layers_of, load_transformer
from fnd.errors import SetupError

WORDS = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", ".", "a", "rain", "is", "due", "today"]
TEXTS = ["rain is due today", "rain", "", "a rain is due . " * 9]
SIZES = {"vocab_size": len(WORDS), "hidden_size": 32, "num_attention_heads": 2, "pad_token_id": 1}
CAUSAL = ("gpt2", "llama")


def saved(folder, family, **saving):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, num_hidden_layers=2, intermediate_size=64, **SIZES)
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder, **saving)
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    if family not in CAUSAL:
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return model, tokenizer


@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta", "albert", "deberta-v2", *CAUSAL])
def test_a_family_gives_its_mean_state_in_any_batch(tmp_path, family):
    model, tokenizer = saved(tmp_path, family)
    with torch.no_grad():
        states = model(torch.tensor([tokenizer.encode(TEXTS[0]).ids])).last_hidden_state
    expected = torch.nn.functional.normalize(states.mean(dim=1))[0].numpy()
    whole, shallow = (Encoder(EncoderSpec(str(tmp_path), layers=n), "cpu", 1) for n in (None, 1))
    vectors = whole.encode(TEXTS).vectors
    np.testing.assert_allclose(vectors[0], expected, atol=5e-3 if "int8" in whole.backend else 1e-5)
    assert not np.allclose(shallow.encode(TEXTS).vectors, vectors, atol=1e-5)


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_both_back_ends_lay_tuned_weights_over_the_model(tmp_path, family, monkeypatch):
    saved(tmp_path, family)
    spec = EncoderSpec(str(tmp_path))
    model = load_transformer(spec, "cpu").requires_grad_(False)
    layers_of(model).requires_grad_(True)
    tuned = {
        name: (each + 0.1 * torch.randn_like(each)).detach().half().numpy()
        for name, each in model.named_parameters()
        if each.requires_grad
    }
    base, on_cpu = (Encoder(spec, "cpu", 1, each).encode(TEXTS).vectors for each in (None, tuned))
    monkeypatch.setattr(encoder_module, "load_backend", lambda *_: TorchBackend(spec, "cpu", 1, tuned))
    assert (Encoder(spec).encode(TEXTS).vectors * on_cpu).sum(axis=1).min() > 0.999
    assert (base * on_cpu).sum(axis=1).max() < 0.95


def test_weights_may_be_in_several_files(tmp_path):
    saved(tmp_path, "llama", max_shard_size="30KB")
    assert not (tmp_path / "model.safetensors").exists()
    assert Encoder(EncoderSpec(str(tmp_path)), "cpu", 1).encode(TEXTS).vectors.shape == (4, 32)


@pytest.mark.parametrize("family", ["bert", "roberta"])
@pytest.mark.parametrize(("file", "said"), [("model.safetensors", r"\.bin"), ("tokenizer.json", "slow")])
def test_a_model_without_a_needed_file_is_refused(tmp_path, family, file, said):
    saved(tmp_path, family)
    (tmp_path / file).unlink()
    with pytest.raises(SetupError, match=said):
        Encoder(EncoderSpec(str(tmp_path)), "cpu", 1)


def test_a_folder_cannot_name_modules_or_kernels(tmp_path):
    saved(tmp_path, "roberta")
    plain = Encoder(EncoderSpec(str(tmp_path)), "cpu", 1).encode(TEXTS).vectors
    (tmp_path / "modules.json").write_text(
        json.dumps([{"idx": 0, "name": "0", "path": "", "type": "no.Such"}])
    )
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"attn_implementation": "no such kernel"}))
    np.testing.assert_array_equal(Encoder(EncoderSpec(str(tmp_path)), "cpu", 1).encode(TEXTS).vectors, plain)


@pytest.mark.parametrize("shard", ["pytorch_model.bin", "../other.safetensors"])
def test_an_index_may_list_only_its_own_safetensors(tmp_path, shard):
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {"weight": shard}}))
    with pytest.raises(SetupError, match="its own safetensors"):
        load_transformer(EncoderSpec(str(tmp_path)), "cpu")


def test_a_relative_folder_is_refused():
    with pytest.raises(SetupError, match="absolute path"):
        Encoder(EncoderSpec("./models/bert"), "cpu", 1)


def test_tuned_weights_are_never_passed_over(tmp_path):
    saved(tmp_path, "roberta")
    with pytest.raises(SetupError, match="no place for the tuned renamed"):
        Encoder(EncoderSpec(str(tmp_path)), "cpu", 1, {"renamed": np.zeros(1, np.float16)})
