"""A language model with the prompt's words in its vocabulary, and the files that store one."""

from copy import deepcopy
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from transformers import AddedToken

from sparring.bots.tuned_llm.base_model import check_size, checked_config, load_base, quickest_dtype
from sparring.bots.tuned_llm.card import DIFFERENCE, FORMAT, Card, Recipe, card_in, save_card
from sparring.bots.tuned_llm.prompt import ANSWERS, FIELDS, PREFIX, Words, places_of, vocabulary
from sparring.bots.tuned_llm.pruning import attention_cache, check_prunable, last_logits, prune
from sparring.core import InputError, replacing

Tensors = dict[str, torch.Tensor]
_TRAINING_BYTES = 20
"""For each trained parameter: its first and present values, its gradient and two moments."""
_SCALE = ".scale"


class FightingModel:
    """A causal model whose embedding and head are narrowed to the tokens of prompts and answers.

    The other rows could not change an answer, and would cost most of the time and memory.
    """

    def __init__(self, recipe: Recipe, device: str, training: bool = False) -> None:
        self.dtype = quickest_dtype(device)
        dtype = torch.float32 if training and not recipe.lora else self.dtype
        config = checked_config(recipe.base, recipe.layers)
        bytes_each = _TRAINING_BYTES if training and not recipe.lora else dtype.itemsize
        check_size(recipe.base, config, bytes_each, device)
        if recipe.prune:
            check_prunable(recipe.base, config, recipe.prune)
        self.network, self.tokenizer = load_base(recipe.base, config, dtype)
        if recipe.prune:
            prune(self.network, recipe.prune)
        self.device, self._lora = device, None
        embedding, head = self.network.get_input_embeddings(), self.network.get_output_embeddings()
        self._whole = embedding.weight, head.weight, head.bias
        prefix, words = self.tokenizer(PREFIX).input_ids, vocabulary(recipe.roles)
        inputs = torch.cat([self._first_rows(embedding, words), embedding.weight[prefix].float()])
        outputs = self._first_rows(head, ANSWERS)
        if not self.tokenizer.get_vocab().keys() >= set(words):
            inputs[: len(words)] += inputs.std() * _value_codes(len(words), inputs.shape[1])
        digest, count = _digest(self.network, *self._whole), self.network.num_parameters()
        self.tokenizer.add_tokens([AddedToken(it, normalized=False) for it in (*words, *ANSWERS)])
        self._input_ids = self.tokenizer.convert_tokens_to_ids(words) + prefix
        answer_ids = self.tokenizer.convert_tokens_to_ids(list(ANSWERS))
        added = max(len(self.tokenizer) - len(embedding.weight), 0) * inputs.shape[1]
        count += added if head.weight is embedding.weight else 2 * added
        self.card = Card(FORMAT.version, recipe, count, digest, answer_ids)
        if recipe.lora:
            from peft import LoraConfig, get_peft_model

            adapters = LoraConfig(
                r=recipe.lora, lora_alpha=recipe.lora, target_modules="all-linear"
            )
            self._lora = get_peft_model(self.network, adapters)
        embedding.weight, embedding.padding_idx = torch.nn.Parameter(inputs.detach()), None
        head.weight, head.bias = torch.nn.Parameter(outputs.detach()), None
        self.tables = embedding.weight, head.weight
        self._base = {
            name: weight.detach().clone()
            for name, weight in self.trained().items()
            if not (recipe.lora or any(weight is table for table in self.tables))
        }
        self.network.to(device).eval()
        self.prefix = torch.arange(len(words), len(inputs), device=device)[None]
        places = [len(prefix) + place for place in places_of(recipe.roles)]
        self._places = torch.tensor([*places, *range(len(prefix))], device=device)

    def trained(self) -> Tensors:
        """The parameters that training changes, by name."""
        return {name: it for name, it in self.network.named_parameters() if it.requires_grad}

    def logits(self, words: torch.Tensor) -> torch.Tensor:
        """Return the logit of each answer, for a batch of prompts."""
        tokens = torch.cat([self.prefix.expand(len(words), -1), words], 1)
        with torch.autocast(self.device, torch.bfloat16, self.dtype == torch.bfloat16):
            if self.card.recipe.prune:
                cache = attention_cache(self.network, self._places)
                return last_logits(self.network, cache, tokens).float()
            return self.network(tokens, use_cache=False, logits_to_keep=1).logits[:, -1].float()

    def save_difference(self, folder: Path) -> None:
        """Write what differs from the base. Each matrix takes a byte a number, and a scale a row."""
        stored = {}
        for name, weight in self.trained().items():
            stored[name] = change = weight.detach().float().cpu() - self._base.get(name, 0)
            if change.ndim == 2:
                scale = change.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
                stored[name], stored[name + _SCALE] = (change / scale).round().char(), scale
        save_tensors(folder / DIFFERENCE, stored)
        save_card(folder, self.card)

    @torch.no_grad()
    def add_difference(self, path: Path) -> None:
        """Turn the base into the tuned model."""
        stored, _ = load_tensors(path)
        for name, weight in self.trained().items():
            change = stored[name] * stored.get(name + _SCALE, 1) if name in stored else None
            if change is None or change.shape != weight.shape or not change.isfinite().all():
                raise InputError(f"{path} is damaged: {name} is missing, misshapen or not finite.")
            weight.copy_(change + self._base.get(name, 0))
        self._base = {}
        if self._lora:
            self._lora.merge_and_unload()

    @torch.no_grad()
    def save_whole(self, folder: Path) -> None:
        """Write an ordinary Hugging Face model. This one cannot be used afterwards."""
        network = self.network.cpu()
        embedding, head = network.get_input_embeddings(), network.get_output_embeddings()
        inputs, outputs = embedding.weight, head.weight
        embedding.weight, head.weight, head.bias = self._whole
        if len(self.tokenizer) > len(embedding.weight):
            network.resize_token_embeddings(len(self.tokenizer), mean_resizing=False)
        embedding, head = network.get_input_embeddings(), network.get_output_embeddings()
        embedding.weight[self._input_ids] = inputs.to(embedding.weight)
        head.weight[self.card.answer_ids] = outputs.to(head.weight)
        if head.bias is not None:
            head.bias[self.card.answer_ids] = 0
        network.to(torch.bfloat16).save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_card(folder, self.card)

    def _first_rows(self, table: Any, words: Any) -> torch.Tensor:
        """Each word starts as the mean of the tokens that spell it."""
        spellings = self.tokenizer(list(words), add_special_tokens=False).input_ids
        with torch.no_grad():
            return torch.stack([table.weight[each].float().mean(0) for each in spellings])


class LocalModel:
    """Answers one prompt at a time, with the prefix's keys and values computed once."""

    @torch.no_grad()
    def __init__(self, model: FightingModel) -> None:
        self._device = model.device
        self._network = model.network.to(model.dtype)
        self._prefix = self._network(model.prefix, use_cache=True).past_key_values

    @torch.inference_mode()
    def logits(self, words: Words) -> NDArray[np.float32]:
        """Return the logit of each answer."""
        tokens = torch.from_numpy(words)[None].to(self._device)
        output = self._network(tokens, past_key_values=deepcopy(self._prefix), logits_to_keep=1)
        return output.logits[0, -1].float().cpu().numpy()  # type: ignore[no-any-return]


def load_tuned(folder: Path, device: str) -> FightingModel:
    """Load a whole tuned model, or a difference together with its base."""
    card = card_in(folder)
    if not (folder / DIFFERENCE).exists():
        return FightingModel(
            Recipe(str(folder), card.recipe.roles, latency=card.recipe.latency), device
        )
    model = FightingModel(card.recipe, device)
    if model.card.base_digest != card.base_digest:
        raise InputError(f"{card.recipe.base} has changed since {folder} was trained from it.")
    model.add_difference(folder / DIFFERENCE)
    return model


def save_tensors(path: Path, tensors: Tensors, header: dict[str, str] | None = None) -> None:
    """Write a safetensors file. A failure keeps the old one."""
    with replacing(path) as draft:
        save_file({name: it.contiguous() for name, it in tensors.items()}, draft, header)


def load_tensors(path: Path) -> tuple[Tensors, dict[str, str]]:
    """Read a safetensors file and its header. Raises InputError if it is damaged."""
    try:
        with safe_open(path, "pt") as file:
            return {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None


def _value_codes(count: int, width: int) -> torch.Tensor:
    """Random vectors that tell the words apart. Those of one field, and near amounts, are alike."""
    rng = np.random.default_rng(0)
    codes = rng.normal(size=(count, width))
    first = count - sum(len(field.values) for field in FIELDS)
    for field in FIELDS:
        size = len(field.values)
        if not field.labels:
            pace = np.exp(rng.uniform(np.log(1 / size), np.log(1.5), width))
            waves = np.cos(np.arange(size)[:, None] * pace + rng.uniform(0, 2 * np.pi, width))
            codes[first : first + size] = np.sqrt(2) * waves
        codes[first : first + size] += rng.normal(size=width)
        first += size
    return torch.from_numpy(codes).float()


def _digest(network: Any, *tables: Any) -> str:
    """A hash of the start of each weight, other than the embedding and the head."""
    starts = [
        weight.detach().flatten()[:256].bfloat16().float()
        for weight in network.parameters()
        if not any(weight is table for table in tables)
    ]
    return sha256(torch.cat(starts).numpy().tobytes()).hexdigest()[:16]
