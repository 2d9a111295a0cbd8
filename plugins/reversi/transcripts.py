"""A game as Othello players write it down: its moves without the passes, and some tags."""

import re
from dataclasses import dataclass, field
from typing import Self

from sparring.core import InputError, Verdict
from sparring.core.contracts.result import Result
from sparring.core.turns import pack_replay, unpack_replay
from sparring.plugins.reversi.rules import PASS, Board, name_of, rules_for

SQUARES = {name_of(action): action for action in range(PASS)}
SCORE = re.compile(r"(\d{1,2})\s*[-:]\s*(\d{1,2})")


@dataclass(frozen=True)
class Transcript:
    """One game. It may be unfinished, and its moves are unchecked until they are played."""

    moves: tuple[int, ...]
    size: int = 8
    tags: dict[str, str] = field(default_factory=dict)
    """As in PGN, such as `Black`, `White` and `Result`."""

    @classmethod
    def of(cls, result: Result, size: int) -> Self:
        """The transcript of a stored game."""
        actions = unpack_replay(result.replay)[0] if result.replay else []
        score = official_score((result.p1_score, result.p2_score), size)
        tags = {"Round": str(result.number), "Black": result.p1, "White": result.p2}
        tags["Result"] = "{}-{}".format(*score)
        if result.culprit:
            tags["Termination"] = f"forfeit by {result.culprit} ({result.ending})"
        return cls(tuple(action for action in actions if action != PASS), size, tags)

    @property
    def stated_score(self) -> tuple[int, int] | None:
        """The discs that its `Result` gives. One such as `1-0` gives none."""
        match = SCORE.fullmatch(self.tags.get("Result", ""))
        score = (int(match[1]), int(match[2])) if match else (0, 0)
        return score if sum(score) > 1 else None

    def score(self) -> tuple[int, int] | None:
        """The stated score, or else the official one if the game is over."""
        if score := self.stated_score:
            return score
        board = self.played()[1]
        return None if board.legal_actions else official_score(board.scores, self.size)

    def played(self) -> tuple[list[int], Board]:
        """The actions with the passes put in, and the last position. Raises InputError."""
        board, actions = rules_for(self.size).first, []
        for number, move in enumerate(self.moves, 1):
            for action in (PASS, move) if board.legal_actions == (PASS,) else (move,):
                if action not in board.legal_actions:
                    raise InputError(f"move {number}: {board.objection(action)}")
                board = board.after(action)
                actions.append(action)
        return actions, board

    def replay(self) -> bytes:
        """The game as sparring stores it."""
        actions, board = self.played()
        return pack_replay(actions, None if board.legal_actions else board.scores)

    def verify(self) -> Verdict:
        """Check that each move is legal, and that a finished game has the score that it states."""
        try:
            board = self.played()[1]
        except InputError as error:
            return Verdict(0, str(error))
        official, stated = official_score(board.scores, self.size), self.stated_score
        is_counted = not (board.legal_actions or "Termination" in self.tags)
        if is_counted and stated not in {None, official, board.scores}:
            difference = "its end: the score is {}-{}, not {}".format(
                *official, self.tags["Result"]
            )
            return Verdict(len(self.moves), difference)
        return Verdict(len(self.moves))


def official_score(discs: tuple[int, int], size: int) -> tuple[int, int]:
    """The score in tournaments, where the winner gets the empty squares and a draw shares them."""
    black, white = discs
    squares = size * size
    black = squares // 2 if black == white else squares - white if black > white else black
    return black, squares - black
