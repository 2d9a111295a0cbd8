"""A tuned model in the bot's own process."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from sparring.bots.common.devices import best_device
from sparring.bots.tuned_llm.card import CARD, card_in
from sparring.bots.tuned_llm.model import Answerer, load_tuned
from sparring.bots.tuned_llm.prompt import Words
from sparring.bots.tuned_llm.sampling import sample_legal
from sparring.core import read_once


class LocalModel:
    """The weights are loaded once a process."""

    def __init__(self, folder: Path, threads: int) -> None:
        torch.set_num_threads(threads)
        self._logits = _load(folder / CARD)

    def choose(self, words: Words, legal: NDArray[np.uint8], temperature: float, seed: int) -> int:
        """Return the model's choice among the legal ones."""
        logits = self._logits(words[None])[0]
        return int(sample_legal(logits, legal, temperature, np.random.default_rng(seed)))


@read_once
def _load(card: Path) -> Answerer:
    # A pruned model answers on one core sooner than a GPU starts its kernels.
    device = "cpu" if card_in(card.parent).recipe.prune else best_device()
    logits: Answerer = load_tuned(card.parent, device).answerer()
    return logits
