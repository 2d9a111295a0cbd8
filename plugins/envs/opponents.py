"""Who a learner plays against, and from which seat."""

from collections.abc import Sequence

import numpy as np

from sparring.core import Bot, Fault, Game, InputError, Player, Seat
from sparring.core.names import checked_bot
from sparring.core.options import convert_options
from sparring.core.registry import installed

Opponent = str | type[Bot]
Opponents = Opponent | Sequence[Opponent]


class OpponentError(Exception):
    """The opponent did something that would forfeit a tournament game."""

    def __init__(self, label: str, fault: Fault) -> None:
        super().__init__(f"The opponent {label} failed ({fault.ending}): {fault.detail}")


class Lineup:
    """Deals an opponent and the seats for each game."""

    def __init__(self, opponents: Opponents, seat: int | None, name: str, game: Game) -> None:
        """`seat` is the learner's, or None for either. `name` is the game's."""
        if seat not in (0, 1, None):
            raise InputError(f"The seat is 0, 1, or None for either, not {seat!r}.")
        several = isinstance(opponents, list | tuple)
        given: Sequence[Opponent] = opponents if several else [opponents]  # type: ignore[assignment, list-item]
        if not given:
            raise InputError("Name at least one opponent.")
        self._players = [_resolved(each, name, game) for each in given]
        self._seat = seat

    def deal(self, rng: np.random.Generator) -> Seat:
        """The opponent's seat in a new game, not yet started."""
        seed, coin = divmod(int(rng.bit_generator.random_raw()), 2)
        seed, pick = divmod(seed, len(self._players))
        return Seat(coin if self._seat is None else 1 - self._seat, *self._players[pick], seed)


def _resolved(opponent: Opponent, name: str, game: Game) -> tuple[str, Player]:
    if isinstance(opponent, str):
        label, player = opponent, installed().player(opponent, name)
    elif isinstance(opponent, Bot):
        label = type(opponent).__name__
        raise InputError(f"Each game makes a new bot: pass the class {label}, not an instance.")
    else:
        label = getattr(opponent, "__name__", repr(opponent))
        bot = checked_bot(opponent, f"The opponent {label}")
        player = Player(bot, convert_options(bot, {}, label))
    if player.bot is None:
        raise InputError(
            f"{label} runs only inside its engine, so it cannot play in an environment."
        )
    player.bot.check_game(game, **player.options)
    return label, player
