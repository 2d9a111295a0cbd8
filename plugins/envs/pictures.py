"""`rgb_array` frames. Fights and Reversi boards are painted by the replay viewer's own scripts."""

import textwrap
import threading
from collections.abc import Sequence
from functools import lru_cache, singledispatch
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from sparring.core import Drawing
from sparring.core.errors import require
from sparring.core.turns import Position
from sparring.fightingice import Fight, Terms
from sparring.plugins.fightingice.drawing import film
from sparring.plugins.reversi import drawing as reversi
from sparring.plugins.reversi.rules import Board

if TYPE_CHECKING:
    from sparring.plugins.canvas import Canvas

Picture = NDArray[np.uint8]

FIGHT_SIZE = 480, 336
BOARD_SIDE = 384


def draw_fight(fight: Fight, terms: Terms, labels: Sequence[str]) -> Picture:
    """The stage at half size, with the boxes that the rules use."""
    canvas = _canvas(film.FightDrawing, FIGHT_SIZE, 0.5, threading.current_thread())
    canvas.load("fightPainter", film.setting_of(terms), labels)
    return canvas.paint(film.snapshot_of(fight), {"boxes": True, "compact": True})[..., :3].copy()


@singledispatch
def draw_position(position: Position) -> Picture:
    """The position's text. A game may `draw_position.register` a picture of its own view."""
    image = Image.new("RGB", (BOARD_SIDE, BOARD_SIDE), "#0d1124")
    lines = (textwrap.fill(line, 36) for line in str(position).splitlines())
    ImageDraw.Draw(image).text((12, 12), "\n".join(lines), "white", ImageFont.load_default(18))
    return np.array(image)


@draw_position.register
def _draw_board(board: Board) -> Picture:
    canvas = _canvas(reversi.BoardDrawing, (BOARD_SIDE, BOARD_SIDE), 1, threading.current_thread())
    canvas.load("boardPainter", BOARD_SIDE)
    return canvas.paint(reversi.snapshot_of(board))[..., :3].copy()


@lru_cache(maxsize=16)
def _canvas(
    drawing: type[Drawing], size: tuple[int, int], scale: float, thread: threading.Thread
) -> "Canvas":
    """A canvas for each thread, since threads cannot share one."""
    require("rl", "matplotlib", "quickjs")
    from sparring.plugins.canvas import Canvas

    return Canvas(drawing(), size, scale)
