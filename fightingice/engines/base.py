"""What every engine offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from sparring.core import InputError, Player, Round, Seat
from sparring.fightingice.characters.table_files import Tables
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.replays.log import RoundLog


class Engine(ABC):
    """Plays games. Making an engine starts nothing, and needs nothing installed."""

    rule_sets: tuple[str, ...]
    """The rule sets that it can play, with the default first."""

    @abstractmethod
    def play(self, terms: Terms, seats: tuple[Seat, Seat], logs: list[RoundLog]) -> None:
        """Start the seats and play a game, adding each round to `logs`, even one cut short."""

    def admit(self, label: str, player: Player, tables: Tables) -> None:
        """Raise InputError if a player cannot play this character, or the engine cannot run."""
        if player.bot is None:
            raise InputError(f"{label} needs a Java engine: add --engine 4.5.")

    def warm_up(self) -> None:
        """Compile or load what `play` needs."""

    def close(self) -> None:
        """Stop whatever `play` started."""


def round_of(log: RoundLog, terms: Terms) -> Round:
    """A round's result, in which a knocked-out fighter has 0 HP."""
    first, second = (max(hp, 0) if any(terms.hp) else hp for hp in log[-1]["hp"].tolist())
    return Round((first, second), len(log))


def scores_of(rounds: Sequence[Round]) -> tuple[int, int]:
    """The rounds that each seat won."""
    first, second = (sum(each.points[s] > each.points[1 - s] for each in rounds) for s in (0, 1))
    return first, second
