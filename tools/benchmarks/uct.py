"""Simulations a second of `uct` on 8x8 Reversi, beside rust-reversi's MCTS."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from random import Random

from sparring.bots.uct.bot import Uct
from sparring.core import GameInfo
from sparring.plugins.reversi.rules import Board, rules_for
from sparring.tools.benchmarks import Figure, rate

CASES = {
    "uct": (0, 10_000),
    "uct, 100 simulations": (0, 100),
    "uct, 200,000 simulations": (0, 200_000),
    "uct, from ply 30": (30, 10_000),
}
"""Random plies before the search, and its simulations."""


def measure() -> Iterator[Figure]:
    """The search runs through the bot's `act`, as in a game."""
    for name, (plies, simulations) in CASES.items():
        board, rng = rules_for(8).first, Random(0)
        for _ in range(plies):
            board = board.after(rng.choice(board.legal_actions))
        peer = _peer(board, simulations) if find_spec("rust_reversi") else None
        yield Figure(name, "simulations/s", _ours(board, simulations), peer)


def _ours(board: Board, simulations: int) -> float:
    bot = Uct(simulations)
    bot.on_game_start(GameInfo(board.seat, board.rules))

    def think() -> int:
        bot.act(board)
        return simulations

    return rate(think, seconds=1)


def _peer(board: Board, simulations: int) -> float:
    """The peer's rate. As its manual suggests, it expands a node only after ten visits."""
    rust = import_module("rust_reversi")
    theirs, search = rust.Board(), rust.MctsSearch(simulations, 1.0, 10)
    turn = rust.Turn.WHITE if board.seat else rust.Turn.BLACK
    theirs.set_board_str("".join(board.rows).replace(".", "-"), turn)

    def think() -> int:
        search.get_move(theirs)
        return simulations

    return rate(think, seconds=1)
