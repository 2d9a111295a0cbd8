"""`rgb_array` frames, in the colours of the replay viewer."""

import textwrap
from collections.abc import Sequence
from functools import cache, singledispatch
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from sparring.core.turns import Position
from sparring.fightingice.rules.state import Fight, Fighter
from sparring.fightingice.rules.tables import FLOOR, MAX_ENERGY, ROUND_FRAMES, STAGE_WIDTH, Box
from sparring.plugins.reversi.bitboards import STRIDE
from sparring.plugins.reversi.rules import Board

Picture = NDArray[np.uint8]
Pen = ImageDraw.ImageDraw

SEATS = ("#38bdf8", "#fb923c")
SKY, GROUND, TRACK, ATTACK, ENERGY = "#1f1c47", "#0d1124", "#3b3866", "#ff4d6d", "#fde047"
FELT, DISCS = "#1f8a5b", {"X": "#16181d", "O": "#f4f4f0"}
FIGHT_SIZE = STAGE_WIDTH // 2, 336
BOARD_SIDE = 384


def draw_fight(fight: Fight, full_hp: Sequence[int], labels: Sequence[str]) -> Picture:
    """The stage at half size: the boxes that the rules use, under each fighter's bars."""
    image, pen = _canvas(FIGHT_SIZE, SKY)
    pen.rectangle((0, FLOOR // 2, *FIGHT_SIZE), GROUND)
    for fighter, colour in zip(fight.fighters, SEATS, strict=True):
        left, top, right, _ = body = _corners(fighter.body)
        pen.rounded_rectangle(body, 6, colour)
        pen.circle((right - 6 if fighter.facing_right else left + 6, top + 10), 3, GROUND)
    for fighter in fight.fighters:
        if fighter.attacking and fighter.attack_box.left != fighter.attack_box.right:
            pen.rectangle(_corners(fighter.attack_box), ATTACK + "80", ATTACK)
    for projectile in fight.projectiles[: fight.projectile_count]:
        pen.ellipse(_corners(projectile.box), SEATS[projectile.owner], ATTACK, 2)
    for seat, fighter in enumerate(fight.fighters):
        _draw_status(pen, seat, fighter, full_hp[seat], labels[seat])
    seconds = -((fight.frame + 1 - ROUND_FRAMES) // 60)
    pen.text((FIGHT_SIZE[0] // 2, 32), str(seconds), "white", _font(22), "mm")
    return np.array(image)


def _draw_status(pen: Pen, seat: int, fighter: Fighter, full_hp: int, label: str) -> None:
    margin, length = 14, 200
    edge, inward = (FIGHT_SIZE[0] - margin, -1) if seat else (margin, 1)
    outer, inner = ("rs", "ls") if seat else ("ls", "rs")

    def bar(top: int, height: int, part: float, colour: str) -> None:
        for filled, fill in ((1, TRACK), (min(part, 1), colour)):
            if filled > 0:
                left, right = sorted((edge, edge + inward * length * filled))
                pen.rectangle((left, top, right, top + height), fill)

    bar(24, 10, fighter.hp / full_hp if full_hp else 0, SEATS[seat])
    bar(38, 3, fighter.energy / MAX_ENERGY, ENERGY)
    pen.text((edge, 18), label[:30], "white", _font(12), outer)
    pen.text((edge, 56), fighter.action.name, SEATS[seat], _font(11), outer)
    pen.text((edge + inward * length, 56), f"HP {fighter.hp}", "white", _font(11), inner)


@singledispatch
def draw_position(position: Position) -> Picture:
    """The position's text. A game may `draw_position.register` a picture of its own view."""
    image, pen = _canvas((BOARD_SIDE, BOARD_SIDE), GROUND)
    lines = (textwrap.fill(line, 36) for line in str(position).splitlines())
    pen.text((12, 12), "\n".join(lines), "white", _font(18))
    return np.array(image)


@draw_position.register
def _draw_board(board: Board) -> Picture:
    image, pen = _canvas((BOARD_SIDE, BOARD_SIDE), GROUND)
    cell = BOARD_SIDE // board.size
    for row, marks in enumerate(board.rows):
        for column, mark in enumerate(marks):
            x, y = column * cell, row * cell
            pen.rectangle((x + 1, y + 1, x + cell - 2, y + cell - 2), FELT)
            middle = x + cell / 2, y + cell / 2
            if mark in DISCS:
                pen.circle(middle, cell * 0.4, DISCS[mark])
            elif STRIDE * row + column in board.legal_actions:
                pen.circle(middle, cell * 0.1, DISCS["XO"[board.seat]] + "90")
    return np.array(image)


def _canvas(size: tuple[int, int], colour: str) -> tuple[Image.Image, Pen]:
    image = Image.new("RGB", size, colour)
    return image, ImageDraw.Draw(image, "RGBA")


def _corners(box: Box) -> tuple[int, int, int, int]:
    """At half size, and in order: a table may give its edges either way round."""
    (left, right), (top, bottom) = sorted((box.left, box.right)), sorted((box.top, box.bottom))
    return left // 2, top // 2, right // 2, bottom // 2


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)
