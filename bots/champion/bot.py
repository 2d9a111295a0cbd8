"""The champion as a bot."""

from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from sparring.bots.champion.opponent_model import new_model
from sparring.bots.champion.policy import Actor
from sparring.bots.champion.search import Ablation, ChampionMemory, decide
from sparring.bots.champion.shortlist import MOST_GUESSES
from sparring.bots.champion.styles import REWARDS, Style
from sparring.bots.champion.weights import SHIPPED, SHIPPED_SPEEDRUNNER, Weights, load_weights
from sparring.core.errors import InputError, unknown
from sparring.core.rng import Rng
from sparring.fightingice import CompiledBot

StyleName = Literal["standard", "speedrunning", "rushdown", "zoning"]
TEMPERATURE = 0.7
"""Training samples at temperature 1 in order to explore. Play is greedier."""
VALUE_WEIGHT = 100.0
"""The search weighs one HP of expected value as much as one logit of the policy."""
CAUTION = 0.0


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
        self._weights = weights_for(style, weights)  # the memory points here
        part = Ablation[without.upper().replace("-", "_")]
        self.memory = new_memory(self._weights, style, guesses, self.rng, part)

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Read the weights now, so that damaged ones are an error and not a forfeit."""
        load_weights(_file_for(**options))

    @classmethod
    def files(cls, **options: Any) -> list[Path]:
        """Return the weights file that these options select."""
        return [_file_for(**options)]


def weights_for(style: str, weights: Path | str | None) -> Weights:
    """Load the given weights, or else the style's shipped ones."""
    if style not in get_args(StyleName):
        raise unknown("style", style, get_args(StyleName))
    return load_weights(_file_for(style, weights))


def new_memory(
    weights: Weights, style: str, guesses: int, rng: Random, without: Ablation = Ablation.NONE
) -> ChampionMemory:
    """Return the memory for a new game. It points into `weights`, which must outlive it."""
    if not 0 <= guesses <= MOST_GUESSES:
        raise InputError(f"guesses must be from 0 to {MOST_GUESSES:,}, not {guesses:,}.")
    kind = Style[style.upper()]
    actor = Actor(weights.packed_policy.perceptron, kind, TEMPERATURE, Rng(rng.getrandbits(64)))
    memory = ChampionMemory(actor, weights.packed_value.perceptron, guesses, without, REWARDS[kind])
    memory.shortlist.value_weight, memory.shortlist.caution = VALUE_WEIGHT, CAUTION
    memory.shortlist.min_prob = 1e-3
    memory.model = new_model(learns=without != Ablation.MODEL)
    return memory


def _file_for(style: str = "standard", weights: Path | str | None = None, **_: Any) -> Path:
    return Path(weights or (SHIPPED_SPEEDRUNNER if style == "speedrunning" else SHIPPED))
