"""An event as plain data: who plays whom at what, how often, and from which seed."""

import hashlib
from typing import Any, NamedTuple

import msgspec

from sparring.core.contracts.seat import Limits


class Entrant(msgspec.Struct, frozen=True):
    """A bot in an event."""

    label: str
    bot: str
    """The bot's name, as on the command line."""
    options: dict[str, Any] = {}
    code: str = ""
    """Hashes of its source and of its other files, joined by a hyphen."""
    own_code: bool = True
    """Whether it runs Python code that is not sparring's, and so needs a process to itself."""
    plugin: str = ""
    """The plugin that offers it, if it is installed."""
    files: dict[str, str] = {}
    """The version of each of the user's files that it is known to read, by path."""
    first_game_ns: int = 0
    """When its first game was stored. A file that is newer was not there for that game."""
    libraries: str = ""
    """The folder of its own libraries, which its process imports in place of ours."""
    seeded: bool = True
    """As in `Player`."""

    @property
    def is_hosted(self) -> bool:
        """Whether the game's engine runs it."""
        return not (self.own_code or self.plugin)

    @property
    def may_repeat(self) -> bool:
        """Whether a seed can fix its play."""
        return self.seeded and not self.is_hosted


class Fixture(NamedTuple):
    """One scheduled game."""

    number: int
    """The game's place in the schedule, from 0."""
    entrants: tuple[Entrant, Entrant]
    repeat: int
    seed: int

    def seat_seed(self, index: int) -> int:
        """The seed of a bot's own generator."""
        return 2 * self.seed + index

    def global_seed(self, index: int) -> int:
        """The seed of `random` and numpy in a bot's process. A copy of it must draw otherwise."""
        first, second = self.entrants
        return self.seed + index * ((first.bot, first.options) == (second.bot, second.options))


class Event(msgspec.Struct, frozen=True):
    """Everything that decides a run's results. Make one with `plan_event`."""

    game: str
    settings: dict[str, Any]
    entrants: tuple[Entrant, ...]
    pairs: tuple[tuple[int, int], ...]
    """Who meets whom, as places in `entrants`."""
    games: int
    """The number of games that each pair plays."""
    seed: int
    limits: Limits
    realtime: bool = False
    code: str = ""
    """A hash of the game's source."""
    shared_seeds: bool = False
    """Whether pairs that have the same second bot also have the same seeds and seats."""

    @property
    def total(self) -> int:
        """The number of games in the schedule."""
        return self.games * len(self.pairs)

    def fixture(self, number: int) -> Fixture:
        """A game of the schedule. All pairs meet before any meets again, so more games append."""
        repeat, pair = divmod(number, len(self.pairs))
        one, other = (self.entrants[place] for place in self.pairs[pair])
        if self.shared_seeds:
            seats = (other, one) if repeat % 2 else (one, other)
            return Fixture(number, seats, repeat, derive_seed(self.seed, other.label, repeat))
        # Seats go by label, so that the order in which bots are listed changes no game.
        if (one.label > other.label) != bool(repeat % 2):
            one, other = other, one
        seed = derive_seed(self.seed, one.label, other.label, repeat)
        return Fixture(number, (one, other), repeat, seed)


def derive_seed(*parts: int | str) -> int:
    """A seed that is the same on every machine, and short enough for a spreadsheet to keep."""
    return int.from_bytes(hashlib.blake2b(msgspec.json.encode(parts), digest_size=6).digest())
