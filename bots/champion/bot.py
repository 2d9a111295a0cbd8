"""The champion as a bot."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from sparring.bots.champion.opponent_model import new_model
from sparring.bots.champion.policy import new_actor
from sparring.bots.champion.search import Ablation, ChampionMemory, decide
from sparring.bots.champion.styles import REWARDS, Style, StyleName
from sparring.bots.champion.weights import load_weights, weights_file
from sparring.fightingice import CompiledBot

MOST_GUESSES = 10_000


class Champion(CompiledBot):
    """A policy learnt by self-play, improved by search against a model of this opponent."""

    decide = staticmethod(decide)

    def __init__(
        self,
        style: StyleName = "standard",
        weights: Path | None = None,
        guesses: Annotated[int, Meta(ge=0, le=MOST_GUESSES)] = 96,
        without: Literal["none", "their-moves", "model", "early-keys"] = "none",
    ) -> None:
        """With `guesses=0` it does not search. `without` removes one part, for ablations."""
        self._weights = load_weights(weights_file(style, weights))  # the memory points here
        part = Ablation[without.upper().replace("-", "_")]
        self.memory = ChampionMemory(
            new_actor(self._weights, style, self.rng.getrandbits(64)),
            self._weights.packed_value.perceptron,
            REWARDS[Style[style.upper()]],
            guesses,
            part,
            new_model(self._weights, learns=part != Ablation.MODEL),
        )

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Read the weights now, so that damaged ones are an error and not a forfeit."""
        load_weights(*cls.files(**options))

    @classmethod
    def files(cls, **options: Any) -> list[Path]:
        """Return the weights file that these options select."""
        return [weights_file(options.get("style", "standard"), options.get("weights"))]
