"""How Reversi is drawn in reports."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sparring.core import Drawing, DrawingEntry, Film, Game, hookimpl
from sparring.plugins.reversi import GAME

if TYPE_CHECKING:
    from sparring.plugins.reversi.game import Reversi
    from sparring.plugins.reversi.rules import Board


class BoardDrawing(Drawing):
    """A picture of the board before the first ply, and after each."""

    script = Path(__file__).with_name("board.js")
    libraries = (Path(__file__).parents[2] / "canvas" / "wording.js",)
    size = 600, 660

    def film(self, game: Game, replay: bytes) -> Film:
        """The board at each ply."""
        positions = cast("Reversi", game).positions(replay)
        boards = [snapshot_of(board, action) for action, board in positions]
        return Film(len(boards), boards)


def snapshot_of(board: "Board", played: int | None = None) -> dict[str, Any]:
    """One position, for `boardPainter` in board.js. Squares are given by name, such as d3."""
    name = board.rules.name
    return {
        "rows": board.rows,
        "seat": board.seat,
        "played": None if played is None else name(played),
        "legal": [name(each) for each in board.legal_actions],
    }


@hookimpl
def sparring_drawings() -> list[DrawingEntry]:
    """Offer the drawing of the board."""
    return [DrawingEntry(GAME, BoardDrawing)]
