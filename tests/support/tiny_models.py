"""Language models that are small enough to make in a test."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from sparring.bots.tuned_llm.model import FightingModel
from sparring.bots.tuned_llm.recipe import Recipe

ROLES = "KESTREL:rushdown", "BASALT:zoning"
_SHAPE = {"vocab_size": 256, "hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}
_LLAMA = {"intermediate_size": 48, "num_key_value_heads": 2, "initializer_range": 0.2}


def save_base(folder, kind="llama", seed=0):
    """A model with random weights, whose tokens are bytes."""
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: at for at, letter in enumerate(letters)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    more = {} if kind == "gpt2" else _LLAMA
    ends = {"bos_token_id": 0, "eos_token_id": 0}
    config = transformers.AutoConfig.for_model(kind, **_SHAPE, **more, **ends)
    torch.manual_seed(seed)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder


def save_tuned(folder, base, **shape):
    """A difference of random numbers. Returns the model that it was saved from."""
    model = FightingModel(Recipe(str(base), ROLES, **shape), "cpu", training=True)
    with torch.no_grad():
        for weight in model.trained().values():
            weight += 0.1 * torch.randn_like(weight)
    folder.mkdir()
    model.save_difference(folder)
    return model
