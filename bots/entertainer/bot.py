"""The entertainer as a bot."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from sparring.bots.entertainer.network import TupleNetwork, empty_network
from sparring.bots.entertainer.search import (
    MAX_MARGIN,
    TO_THE_END,
    UNLIMITED,
    Objective,
    best_moves,
    default_objective,
)
from sparring.bots.entertainer.weights import load_network, shipped
from sparring.core import Bot, GameInfo, read_once
from sparring.plugins.reversi.game import Reversi
from sparring.plugins.reversi.rules import SIZES, Board

EXACT_SIZE = 4
ENDGAME, ENDGAME_WORK = 12, 16_000
"""From this many empty squares it tries to search to the end, within this many positions."""
LATE = 24
"""From this many empty squares it looks three of its own moves ahead, not two."""
VARIETY = 0.002
"""With more than LATE empty squares, losses this close count as equal, so that games differ."""


class Entertainer(Bot):
    """Steers toward a tie, or toward letting the opponent win by `margin` discs."""

    _network: TupleNetwork | None

    def __init__(
        self,
        margin: Annotated[int, Meta(ge=-MAX_MARGIN, le=MAX_MARGIN)] = 0,
        model: Path | None = None,
    ) -> None:
        self.margin, self._path = margin, model

    @classmethod
    def check_game(cls, game: Reversi, model: Path | None = None, **options: Any) -> None:
        """Raise InputError if the model is for another size of board."""
        if model:
            load_network(model, game.size)

    @classmethod
    def files(cls, model: Path | None = None, **options: Any) -> list[Path]:
        """Return the shipped weights, unless the bot is given its own."""
        return [] if model else [shipped(size) for size in SIZES if size != EXACT_SIZE]

    def on_game_start(self, info: GameInfo) -> None:
        """Load the model for this board. Each process reads a model only once."""
        size, self._network = info.rules.first.size, None
        if size != EXACT_SIZE:
            self._network = _loaded(self._path or shipped(size), size)

    def act(self, view: Board) -> int:
        """Play the move of least loss. Ties are broken at random."""
        if len(view.legal_actions) == 1:
            return view.legal_actions[0]
        return self.rng.choice(view.among(self.best_moves(*view.bitboards)))

    def best_moves(self, mine: int, theirs: int, inside: int) -> int:
        """The moves that it would choose from, as a bitboard."""
        if self._network is None:
            return _solved(mine, theirs, inside, -self.margin)
        aim = default_objective(inside, target=-self.margin)
        empties = ((inside & ~(mine | theirs)) % 2**64).bit_count()
        if empties <= ENDGAME:
            aim.work_left = ENDGAME_WORK
            if moves := best_moves(aim, self._network, mine, theirs, TO_THE_END):
                return moves
            aim.work_left = UNLIMITED
        if empties > LATE:
            aim.tolerance = VARIETY
        return best_moves(aim, self._network, mine, theirs, 2 if empties > LATE else 3)

    def warm_up(self, view: Board) -> None:
        """Compile the code that `act` calls."""
        self.act(view)


_loaded = read_once(load_network)
_untrained = cache(empty_network)


@lru_cache(maxsize=1 << 16)
def _solved(mine: int, theirs: int, inside: int, target: int) -> int:
    """Solve a 4x4 position exactly. Taking corners only breaks ties, as the board is so small."""
    aim = Objective(inside, target, corner_cost=1e-6, tolerance=1e-9, work_left=UNLIMITED)
    return best_moves(aim, _untrained(EXACT_SIZE), mine, theirs, TO_THE_END)
