"""The champion as a bot."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from sparring.bots.champion.opponent_model import new_model
from sparring.bots.champion.policy import Actor
from sparring.bots.champion.search import Ablation, ChampionMemory, decide
from sparring.bots.champion.styles import Style
from sparring.bots.champion.weights import SHIPPED, SHIPPED_SPEEDRUNNER, load_weights
from sparring.core.rng import Rng
from sparring.fightingice import CompiledBot

TEMPERATURE = 0.7
"""Training samples at temperature 1 in order to explore. Play is greedier."""
VALUE_WEIGHT = 100.0
"""The search weighs one HP of expected value as much as one logit of the policy."""


class Champion(CompiledBot):
    """A policy learnt by self-play, improved by search against a model of this opponent."""

    decide = staticmethod(decide)

    def __init__(
        self,
        style: Literal["standard", "speedrunning", "rushdown", "zoning"] = "standard",
        weights: Path | None = None,
        guesses: Annotated[int, Meta(ge=0, le=10_000)] = 96,
        without: Literal["none", "their-moves", "model", "early-keys"] = "none",
    ) -> None:
        """With `guesses=0` it does not search. `without` removes one part, for ablations."""
        self._weights = loaded = load_weights(_file_for(style, weights))  # the memory points here
        part, rng = Ablation[without.upper().replace("-", "_")], Rng(self.rng.getrandbits(64))
        self.memory = ChampionMemory(
            Actor(loaded.packed_policy.perceptron, Style[style.upper()], TEMPERATURE, rng),
            loaded.packed_value.perceptron,
            guesses,
            VALUE_WEIGHT,
            part,
            model=new_model(learns=part != Ablation.MODEL),
        )

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Read the weights now, so that damaged ones are an error and not a forfeit."""
        load_weights(_file_for(**options))

    @classmethod
    def files(cls, **options: Any) -> list[Path]:
        """Return the weights file that these options select."""
        return [_file_for(**options)]


def _file_for(style: str = "standard", weights: Path | None = None, **_: Any) -> Path:
    return Path(weights or (SHIPPED_SPEEDRUNNER if style == "speedrunning" else SHIPPED))
