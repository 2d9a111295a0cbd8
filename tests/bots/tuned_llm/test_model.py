import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

transformers = pytest.importorskip("transformers")

import torch  # noqa: E402
from tiny_models import ROLES, save_base, save_tuned  # noqa: E402

from sparring.bots.tuned_llm import base_model  # noqa: E402
from sparring.bots.tuned_llm.card import CARD, DIFFERENCE, card_in  # noqa: E402
from sparring.bots.tuned_llm.description import Facts  # noqa: E402
from sparring.bots.tuned_llm.model import FightingModel, load_tuned  # noqa: E402
from sparring.bots.tuned_llm.prompt import ANSWERS, text_of, vocabulary, words_of  # noqa: E402
from sparring.bots.tuned_llm.recipe import Recipe  # noqa: E402
from sparring.core import InputError  # noqa: E402


def random_prompts(count=6):
    rng = np.random.default_rng(0)
    amounts = rng.integers(-5, 120, (count, Facts.dtype.itemsize // 4), dtype=np.int32)
    return words_of(amounts.view(Facts.dtype), np.arange(count) % 2, len(ROLES))


def assert_close(found, wanted, share):
    assert np.abs(found - wanted).max() < share * np.ptp(wanted)


@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("llama", {"prune": 16}),
        ("qwen2", {"prune": 48, "layers": 2}),
        ("mistral", {"prune": 16, "layers": 1}),
        ("llama", {"lora": 2}),
        ("gpt2", {"layers": 2}),
    ],
)
def test_every_form_of_a_model_answers_as_transformers_does_from_the_text(tmp_path, kind, shape):
    base, whole = save_base(tmp_path / "base", kind), tmp_path / "whole"
    model, words = save_tuned(tmp_path / "tuned", base, **shape), random_prompts()
    trained = model.logits(torch.from_numpy(words)).detach().numpy()
    assert_close(model.answerer()(words), trained, 1e-4 if model.dtype == torch.float32 else 0.05)
    loaded = load_tuned(tmp_path / "tuned", "cpu")
    assert_close(loaded.answerer()(words), trained, 0.05)
    loaded.save_whole(whole)
    shutil.rmtree(base)

    tokenizer = transformers.AutoTokenizer.from_pretrained(whole)
    network = transformers.AutoModelForCausalLM.from_pretrained(whole, dtype=torch.float32)
    tokens = tokenizer([text_of(each, vocabulary(ROLES)) for each in words], return_tensors="pt")
    card = card_in(whole)
    plain = network(tokens.input_ids).logits[:, -1, card.answer_ids].detach().numpy()
    assert_close(plain, trained, 0.05)
    ours = load_tuned(whole, "cpu")
    assert_close(ours.answerer()(words), plain, 1e-4 if ours.dtype == torch.float32 else 0.05)
    assert [tokenizer.decode(it) for it in card.answer_ids] == list(ANSWERS)
    assert card.parameters == network.num_parameters()


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def as_pickle(folder):
    (folder / "model.safetensors").unlink()
    torch.save({}, folder / "pytorch_model.bin")


def as_remote_code(folder):
    (folder / "code.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    edit_config(folder, model_type="mine", auto_map={"AutoConfig": "code.Config"})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (shutil.rmtree, "cannot be loaded"),
        (as_pickle, "cannot be loaded.*safetensors"),
        (as_remote_code, "cannot be loaded"),
        (lambda it: (it / "model.safetensors").write_text("<html>"), "cannot be loaded"),
        (lambda it: edit_config(it, num_hidden_layers=4), "lacks some of its weights"),
        (lambda it: edit_config(it, intermediate_size=10**8), "competition allows 7"),
        (lambda it: transformers.T5Config().save_pretrained(it), "not a causal"),
        (
            lambda it: edit_config(it, model_type="bert", architectures=["BertForMaskedLM"]),
            "not a causal language model: it is a BertForMaskedLM",
        ),
    ],
)
def test_a_base_that_will_not_do_is_refused(base, tmp_path, spoil, message):
    spoil(folder := shutil.copytree(base, tmp_path / "base"))
    with pytest.raises(InputError, match=message):
        FightingModel(Recipe(str(folder), ROLES), "cpu")
    assert not (folder / "ran").exists()


def test_a_base_that_exceeds_the_memory_is_refused(base, monkeypatch):
    monkeypatch.setattr(base_model.psutil, "virtual_memory", lambda: SimpleNamespace(available=9))
    with pytest.raises(InputError, match="GB of memory"):
        FightingModel(Recipe(str(base), ROLES), "cpu")


def test_a_difference_from_other_weights_is_refused(tmp_path):
    save_tuned(tmp_path / "tuned", save_base(tmp_path / "base"))
    save_base(tmp_path / "base", seed=1)
    with pytest.raises(InputError, match="has changed since"):
        load_tuned(tmp_path / "tuned", "cpu")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (DIFFERENCE, "", "cannot be read"),
        (CARD, "{", "damaged"),
        (CARD, '{"version": 1}', "damaged"),
        (CARD, '{"version": 99}', "upgrade sparring"),
    ],
)
def test_a_damaged_model_is_refused(tuned, tmp_path, name, text, message):
    (shutil.copytree(tuned, tmp_path / "copy") / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_tuned(tmp_path / "copy", "cpu")
