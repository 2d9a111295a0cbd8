"""A language model with the prompt's words in its vocabulary, and the files that store one."""

from collections.abc import Callable
from copy import deepcopy
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from transformers import AddedToken

from sparring.bots.common.devices import quickest_dtype
from sparring.bots.tuned_llm.base_model import check_size, checked_config, load_base
from sparring.bots.tuned_llm.card import DIFFERENCE, FORMAT, Card, card_in, save_card
from sparring.bots.tuned_llm.prompt import ANSWERS, FIELDS, PREFIX, Words, places_of, vocabulary
from sparring.bots.tuned_llm.pruning import attention_cache, check_prunable, last_logits, prune
from sparring.bots.tuned_llm.recipe import Recipe
from sparring.core import InputError, replacing

Tensors = dict[str, torch.Tensor]
Answerer = Callable[[Words], NDArray[np.float32]]
_TRAINING_BYTES = 32
"""For each trained parameter: its first and present values, its gradient and SOAP's state."""
_SCALE = ".scale"
_SPELLING_WEIGHT, _ANSWER_WEIGHT, _FIELD_WEIGHT = 0.15, 0.05, 0.4
_README = """---
library_name: transformers
pipeline_tag: text-generation
---

This is {base}, fine-tuned by `sparring train llm` to play {roles} in FightingICE.
Given a state in the words that were added to its vocabulary, it answers with one token, which must
be among the `answer_ids` in `sparring.json`. The licence of the base model applies.
"""


class FightingModel:
    """A causal model whose embedding and head are narrowed to the tokens of prompts and answers.

    The other rows could not change an answer, and would cost most of the time and memory.
    """

    def __init__(
        self, recipe: Recipe, device: str, training: bool = False, is_tuned: bool = False
    ) -> None:
        """If the base `is_tuned` already, it has the words, and any pruning is done."""
        self.device, self._lora = device, None
        self.dtype = torch.float32 if recipe.prune else quickest_dtype(device)
        trains_layers = training and not recipe.lora
        dtype = torch.float32 if trains_layers else self.dtype
        config = checked_config(recipe.base, recipe.layers)
        if recipe.prune:
            check_prunable(recipe.base, config, recipe.prune)
        bytes_each = _TRAINING_BYTES if trains_layers else dtype.itemsize
        check_size(recipe.base, config, bytes_each, device)
        self.network, self.tokenizer = load_base(recipe.base, config, dtype)
        if recipe.prune and not is_tuned:
            prune(self.network, recipe.prune)
        self.card = self._narrow(recipe, is_tuned)
        if recipe.lora:
            from peft import LoraConfig, get_peft_model

            rank = recipe.lora
            adapters = LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear")
            self._lora = get_peft_model(self.network, adapters)
            for table in self._tables():
                table.weight.requires_grad_()
        self._base = {
            name: weight.detach().clone()
            for name, weight in self.trained().items()
            if not (is_tuned or recipe.lora or any(weight is it.weight for it in self._tables()))
        }
        self.network.to(device).eval()

    def trained(self) -> Tensors:
        """The parameters that training changes, by name."""
        return {name: it for name, it in self.network.named_parameters() if it.requires_grad}

    def logits(self, words: torch.Tensor) -> torch.Tensor:
        """Return the logit of each answer, with gradients, for a batch of prompts."""
        tokens = self._with_prefix(words)
        if self.card.recipe.prune:
            cache = attention_cache(self.network, self._rows, self._places)
            return last_logits(self.network, cache, tokens)
        return self._run(tokens, use_cache=False).logits[:, -1].float()

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def answerer(self) -> Answerer:
        """Return `logits` for the present weights, with all that prompts share computed once."""
        if pruned := self.card.recipe.prune:
            cache: Any = attention_cache(self.network, self._rows, self._places)
        else:
            cache = self._run(self._prefix, use_cache=True).cache

        @torch.inference_mode()  # type: ignore[untyped-decorator]
        def logits(words: Words) -> Any:
            tokens = torch.from_numpy(words).to(self.device)
            if pruned:
                return last_logits(self.network, cache, self._with_prefix(tokens)).cpu().numpy()
            past = deepcopy(cache)
            past.batch_repeat_interleave(len(words))
            return self._run(tokens, cache=past).logits[:, -1].float().cpu().numpy()

        return logits  # type: ignore[no-any-return]

    def save_difference(self, folder: Path) -> None:
        """Write what differs from the base. A matrix takes a byte a number, and a scale a row."""
        stored = {}
        for name, weight in self.trained().items():
            stored[name] = change = weight.detach().float().cpu() - self._base.get(name, 0)
            if change.ndim == 2:
                scale = change.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
                stored[name], stored[name + _SCALE] = (change / scale).round().char(), scale
        save_tensors(folder / DIFFERENCE, stored)
        save_card(folder, self.card)

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def add_difference(self, path: Path) -> None:
        """Turn the base into the tuned model."""
        stored, _ = load_tensors(path)
        for name, weight in self.trained().items():
            change = stored[name] * stored.get(name + _SCALE, 1) if name in stored else None
            if change is None or change.shape != weight.shape or not change.isfinite().all():
                raise InputError(f"{path} is damaged: {name} is missing, misshapen or not finite.")
            weight.copy_(change + self._base.pop(name, 0))
        if self._lora:
            self._lora.merge_and_unload()

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def save_whole(self, folder: Path) -> None:
        """Write an ordinary Hugging Face model. This one cannot be used afterwards."""
        network, (embedding, head) = self.network.cpu(), self._tables()
        inputs, outputs = embedding.weight, head.weight
        embedding.weight, head.weight, head.bias = self._whole_tables
        if len(self.tokenizer) > len(embedding.weight):
            network.resize_token_embeddings(len(self.tokenizer), mean_resizing=False)
        embedding, head = self._tables()
        embedding.weight[self._input_ids] = inputs.to(embedding.weight)
        head.weight[self.card.answer_ids] = outputs.to(head.weight)
        if head.bias is not None:
            head.bias[self.card.answer_ids] = 0
        network.to(torch.bfloat16).save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        # The whole name of a base that is a folder would give away a path of this machine.
        recipe = replace(self.card.recipe, base=Path(self.card.recipe.base).name)
        save_card(folder, replace(self.card, recipe=recipe, base_digest=None))
        if not (readme := folder / "README.md").exists():
            text = _README.format(base=recipe.base, roles=" and ".join(recipe.roles))
            readme.write_text(text, encoding="utf-8")

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def _narrow(self, recipe: Recipe, is_tuned: bool) -> Card:
        """Add the words and answers to the tokenizer, and keep only the rows that are used."""
        tokenizer, (embedding, head) = self.tokenizer, self._tables()
        self._whole_tables = embedding.weight, head.weight, head.bias
        prefix, words = tokenizer(PREFIX).input_ids, vocabulary(recipe.roles)
        inputs, outputs = self._spelt(embedding, words), self._spelt(head, ANSWERS)
        if not is_tuned:
            # Words of one field are spelt almost alike, so codes must tell their values apart.
            codes = embedding.weight[prefix].float().std() * _value_codes(*inputs.shape)
            inputs, outputs = _SPELLING_WEIGHT * inputs + codes, _ANSWER_WEIGHT * outputs
        tokenizer.add_tokens([AddedToken(it, normalized=False) for it in (*words, *ANSWERS)])
        added = max(len(tokenizer) - len(embedding.weight), 0) * inputs.shape[1]
        count = self.network.num_parameters() + added * (1 + (head.weight is not embedding.weight))
        digest = _digest(self.network, *self._whole_tables)
        distinct = list(dict.fromkeys(prefix))
        inputs = torch.cat([inputs, embedding.weight[distinct].float()])
        embedding.weight, embedding.padding_idx = torch.nn.Parameter(inputs), None
        head.weight, head.bias = torch.nn.Parameter(outputs), None
        self._input_ids = tokenizer.convert_tokens_to_ids(words) + distinct
        # Prompts are made of entries: the words, and then the prefix, whose tokens may repeat.
        rows = [*range(len(words)), *(len(words) + distinct.index(it) for it in prefix)]
        self._rows = torch.tensor(rows, device=self.device)
        self._prefix = torch.arange(len(words), len(rows), device=self.device)[None]
        places = [len(prefix) + place for place in places_of(recipe.roles)]
        self._places = torch.tensor([*places, *range(len(prefix))], device=self.device)
        answer_ids = tokenizer.convert_tokens_to_ids(list(ANSWERS))
        return Card(FORMAT.version, recipe, count, digest, answer_ids)

    def _tables(self) -> tuple[Any, Any]:
        return self.network.get_input_embeddings(), self.network.get_output_embeddings()

    def _spelt(self, table: Any, words: Any) -> torch.Tensor:
        """For each word, the mean row of the tokens that spell it."""
        spellings = self.tokenizer(list(words), add_special_tokens=False).input_ids
        return torch.stack([table.weight[each].float().mean(0) for each in spellings])

    def _with_prefix(self, words: torch.Tensor) -> torch.Tensor:
        return torch.cat([self._prefix.expand(len(words), -1), words], 1)

    def _run(self, tokens: torch.Tensor, **options: Any) -> Any:
        with torch.autocast(self.device, torch.bfloat16, self.dtype == torch.bfloat16):
            return self.network(self._rows[tokens], logits_to_keep=1, **options)


def load_tuned(folder: Path, device: str) -> FightingModel:
    """Load a whole tuned model, or a difference together with its base."""
    card = card_in(folder)
    if card.base_digest is None:
        recipe = replace(card.recipe, base=str(folder), layers=0, lora=0)
        return FightingModel(recipe, device, is_tuned=True)
    model = FightingModel(card.recipe, device)
    if model.card.base_digest != card.base_digest:
        raise InputError(f"{card.recipe.base} has changed since {folder} was trained from it.")
    model.add_difference(folder / DIFFERENCE)
    return model


def save_tensors(path: Path, tensors: Tensors, header: dict[str, str] | None = None) -> None:
    """Write a safetensors file. A failure keeps the old one."""
    with replacing(path) as draft:
        draft.write_bytes(save({name: it.contiguous() for name, it in tensors.items()}, header))


def load_tensors(path: Path) -> tuple[Tensors, dict[str, str]]:
    """Read a safetensors file and its header. Raises InputError if it is damaged."""
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, file.metadata() or {}
    except (SafetensorError, OSError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from None


def _value_codes(count: int, width: int) -> torch.Tensor:
    """A random vector for each word but the roles. One field's, and near amounts', are alike."""
    rng, codes = np.random.default_rng(0), []
    for field in FIELDS:
        size = len(field.values)
        pace = np.exp(rng.uniform(np.log(1 / size), np.log(1.5), width))
        waves = np.cos(np.arange(size)[:, None] * pace + rng.uniform(0, 2 * np.pi, width))
        own = rng.normal(size=waves.shape) if field.labels else np.sqrt(2) * waves
        codes.append(own - own.mean(0) + _FIELD_WEIGHT * rng.normal(size=width))
    roles = np.zeros((count - sum(map(len, codes)), width))
    return torch.from_numpy(np.concatenate([roles, *codes])).float()


def _digest(network: Any, *tables: Any) -> str:
    """A hash of the start of each weight, other than the embedding and the head."""
    starts = [
        weight.detach().flatten()[:256].bfloat16().float()
        for weight in network.parameters()
        if not any(weight is table for table in tables)
    ]
    return sha256(torch.cat(starts).numpy().tobytes()).hexdigest()[:16]
