"""How Reversi is drawn in reports."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from sparring.core import Drawing, DrawingEntry, Film, Game, hookimpl
from sparring.plugins.reversi import GAME

if TYPE_CHECKING:
    from sparring.plugins.reversi.game import Reversi


class BoardDrawing(Drawing):
    """A picture of the board before the first ply, and after each."""

    script = Path(__file__).with_name("board.js")
    size = 600, 660

    def film(self, game: Game, replay: bytes) -> Film:
        """The board at each ply. Squares are given by name, such as d3."""
        reversi = cast("Reversi", game)
        name = reversi.rules.name
        boards = [
            {
                "rows": board.rows,
                "seat": board.seat,
                "played": None if action is None else name(action),
                "legal": [name(each) for each in board.legal_actions],
            }
            for action, board in reversi.positions(replay)
        ]
        return Film(len(boards), boards)


@hookimpl
def sparring_drawings() -> list[DrawingEntry]:
    """Offer the drawing of the board."""
    return [DrawingEntry(GAME, BoardDrawing)]
