"""A plugin of bots and games that each break one contract, chosen by the option `flaw`."""

import ctypes
import itertools
import os
import time
from functools import cache
from random import Random, randrange
from types import SimpleNamespace

from numpy.lib.stride_tricks import as_strided

from sparring.core import (
    Bot,
    BotEntry,
    Fault,
    Game,
    GameEntry,
    GameOption,
    Outcome,
    Player,
    Verdict,
    hookimpl,
)
from sparring.core.turns import TurnGame, TurnRules

CALLS = itertools.count()


@cache
def load_model():
    time.sleep(0.4)


class Flawed(Bot):
    """Plays `digits`."""

    remembered = []

    def __init__(self, flaw: str = ""):
        self.flaw = flaw
        time.sleep(0.2 * (flaw == "slow start"))

    def warm_up(self, view):
        if self.flaw == "crash in warm-up":
            os._exit(1)
        if self.flaw == "global generator":
            self.act(view)

    def on_game_start(self, info):
        self.seat = info.seat

    def act(self, view):
        match self.flaw:
            case "out of range":
                return 10
            case "first seat only":
                return [7][self.seat]
            case "hang":
                time.sleep(1000 * self.seat)
            case "segfault":
                ctypes.string_at(0)
            case "unseeded":
                return Random().randrange(10)
            case "global generator":  # no flaw, since the runner seeds it
                return randrange(10)
            case "class attribute":
                self.remembered.append(view)
                return len(self.remembered) % 7
            case "slow":
                time.sleep(0.02)
            case "late loading":
                load_model()
        return self.rng.choice(view.legal_actions)


class Digits(Game):
    """Each seat names some digits, and scores their sum and a bonus drawn from the seed."""

    budget_ms = 10

    def __init__(self, flaw: str = "", turns: int = 10):
        self.flaw, self.turns, self.played = flaw, turns, 0
        self.full_score = 0 if flaw == "no full score" else 100
        if flaw == "unknown default bot":
            self.default_bots = ("random", "nobody")
        if flaw == "error in __init__":
            raise KeyError("board")

    def play(self, seats, seed):
        flaw, digits = self.flaw, []
        self.played += 1
        bonus = Random(None if flaw == "unseeded" else seed).randrange(1000)
        bonus += self.played * (flaw == "state on self")
        for seat in seats[: 1 if flaw == "unstarted seat" else 2]:
            seat.start(None)
        for seat in seats * self.turns:
            offered = {"no actions": [], "refused action": [11]}.get(flaw, range(10))
            history = digits if flaw == "shared view" else tuple(digits)
            digits.append(self._ask(seat, SimpleNamespace(legal_actions=offered, history=history)))
        scores = sum(digits[::2]) + bonus, sum(digits[1::2]) / 2 if flaw == "float" else 0
        replay = b"same" if flaw == "one replay" else repr((bonus, digits)).encode()
        return Outcome(scores, len(digits), replay)

    def _ask(self, seat, view):
        try:
            digit = seat.act(view)
        except Fault:
            if self.flaw == "swallowed fault":
                return 0
            raise
        if digit not in range(10) and self.flaw != "unchecked answer":
            raise seat.illegal(digit, "expected a digit")
        if self.flaw == "hang":
            sum(range(10**15))
        if self.flaw == "segfault":
            ctypes.string_at(0)
        return digit

    def verify(self, replay):
        return Verdict(0, "step 0 differs" if self.flaw == "wrong verify" else None)

    def playthrough(self, replay):
        yield str(object()) if self.flaw == "addresses" else replay.decode()

    def settings(self):
        return {"flaw": self.flaw} | ({} if self.flaw == "lost option" else {"turns": self.turns})

    def sample(self):
        view = SimpleNamespace(legal_actions=range(10))
        return view if self.flaw == "bare sample" else (None, view)


class Pile(TurnGame):
    """Take 1 or 2 of 9 stones."""

    def __init__(self, flaw: str = ""):
        def legal(state, out):
            out[:2] = 1, 3 if flaw == "action out of range" else 2
            state[1] += flaw == "legal writes"
            return 3 if flaw == "wrong count" else min(max(state[0], 0), 2)

        def play(state, action):
            state[0] -= 0 if flaw == "endless" else action
            state[1] ^= 1
            if flaw == "overrun":  # as compiled code does
                as_strided(state, (3,))[2] = 0
            return {"no return": None, "seat 2": 2}.get(flaw, state[1])

        def score(state, seat):
            return next(CALLS) if flaw == "global" else int(seat != state[1])

        self.rules = TurnRules([9, 0], 3, legal, play, score)


class Flagless(Pile):
    pass


@hookimpl
def sparring_games():
    return [GameEntry(game.__name__.lower(), game) for game in (Digits, Pile, Flagless)]


@hookimpl
def sparring_game_options():
    return [GameOption("digits", "flaw", "", "TEXT"), GameOption("flagless", "stones", "", "N")]


@hookimpl
def sparring_bots():
    return [BotEntry("flawed", Flawed, "digits")]


@hookimpl
def sparring_resolve_bot(name, game):
    return Player(Flawed) if name.startswith("scheme:") else None
