"""A tuned model behind a server with OpenAI's completions API."""

import time

import msgspec
import numpy as np
from numpy.typing import NDArray

from sparring.bots.common.llm_connection import Connection
from sparring.bots.tuned_llm.card import CARD, Card
from sparring.bots.tuned_llm.prompt import ANSWERS, Words, text_of, vocabulary
from sparring.core import InputError

_CHOICES = {answer.strip(): choice for choice, answer in enumerate(ANSWERS)}
_MOST_BIAS = 100


class _Choice(msgspec.Struct):
    text: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class ServedModel:
    """Every failure of a request raises SetupError."""

    def __init__(self, connection: Connection, name: str | None, card: Card) -> None:
        """`name` may be None if the server has only one model."""
        if len(card.answer_ids) != len(ANSWERS):
            raise InputError(f"The model's {CARD} is damaged: it needs {len(ANSWERS)} answer_ids.")
        self.connection, self._name = connection, name
        self._answer_ids, self._vocabulary = card.answer_ids, vocabulary(card.recipe.roles)

    def choose(
        self, words: Words, legal: NDArray[np.uint8], temperature: float, seed: int
    ) -> int | None:
        """Return the model's choice, or None if its answer is not a legal one."""
        deadline = time.monotonic() + self.connection.timeout
        self._name = self._name or self.connection.only_model(deadline, "served")
        request = {
            "model": self._name,
            "prompt": text_of(words, self._vocabulary),
            "max_tokens": 1,
            "temperature": temperature,
            "seed": seed,
            "logit_bias": {str(self._answer_ids[it]): _MOST_BIAS for it in np.flatnonzero(legal)},
        }
        choices = self.connection.call("/completions", _Completion, deadline, request).choices
        choice = _CHOICES.get((choices[0].text or "").strip()) if choices else None
        return choice if choice is not None and legal[choice] else None
