"""A person's seat in Reversi."""

from typing import Any

from sparring.core import Outcome
from sparring.core.turns import TurnRules, unpack_replay
from sparring.plugins.reversi.rules import PASS, Board
from sparring.tools.play.commands import Move
from sparring.tools.play.page_seat import PageSeat


class ReversiSeat(PageSeat):
    """The page gets every board so far, and shows them one by one."""

    page = "reversi.html"

    def start(self, rules: TurnRules) -> None:
        """Show the first board."""
        self._boards: list[dict[str, Any]] = []
        self._show(rules.first, None)

    def act(self, view: Board) -> int:
        """Show the bot's move, and wait for the person's. A forced pass takes no thought."""
        if self._board.seat != self.index:
            last = self._board
            self._show(view, next(it for it in last.legal_actions if last.after(it) == view))
        action, ply = PASS, len(self._boards) - 1
        if view.legal_actions != (PASS,):
            move = self._wait_for(
                Move, lambda it: it.ply == ply and it.action in view.legal_actions
            )
            self.think_times.append(round(move.think_ms * 1e6))
            action = move.action
        self._show(view.after(action), action)
        return action

    def finish(self, outcome: Outcome) -> None:
        """Show the last move, if it was the bot's."""
        if self._board.legal_actions:
            action = unpack_replay(outcome.replay)[0][-1]
            self._show(self._board.after(action), action)

    def _show(self, board: Board, played: int | None) -> None:
        self._board = board
        shown = {"rows": board.rows, "scores": board.scores, "seat": board.seat, "played": played}
        self._boards = [*self._boards, shown | {"legal": board.legal_actions}]
        self._server.show(position=self._boards)
