"""A plugin with the smallest game, and bots of every faulty kind, for testing the runner."""

import ctypes
import errno
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from sparring.core import Bot, BotEntry, EngineError, Game, GameEntry, Outcome, hookimpl


class Turn(NamedTuple):
    number: int
    legal_actions: range = range(10)


class Tally(Game):
    """Each seat names some digits, and scores their sum."""

    full_score = 100

    def __init__(self, turns: int = 10, fails_while: Path | None = None, mends: bool = False):
        self.turns, self.fails_while, self.mends = turns, fails_while, mends

    def sample(self):
        return None, Turn(0)

    def play(self, seats, seed):
        if self.fails_while and self.fails_while.exists():
            if self.mends:
                self.fails_while.unlink()
            raise EngineError("the referee is out")
        for seat in seats:
            seat.start(None)
        digits = []
        for number in range(self.turns):
            for seat in seats:
                digit = seat.act(Turn(number))
                if digit not in range(10):
                    raise seat.illegal(digit, "expected a digit")
                digits.append(digit)
        return Outcome((sum(digits[::2]), sum(digits[1::2])), len(digits), bytes(digits))


class Faulty(Bot):
    """Goes wrong on its third turn."""

    def __init__(self, how: str, once: Path | None = None):
        self.how, self.once, self.hoard = how, once, []
        if how == "init":
            raise RuntimeError("no start")

    def act(self, view):
        if self.how == "leak":
            self.hoard.append(b"x" * 30_000_000)
        if view.number != 2 or (self.once and not self.once.exists()):
            return 9
        if self.once:
            self.once.unlink()
        match self.how:
            case "raise":
                return 1 // 0
            case "nonsense":
                return "ten"
            case "exit":
                sys.exit(0)
            case "interrupt":
                raise KeyboardInterrupt
            case "full-disk":
                raise OSError(errno.ENOSPC, "No space left on device")
            case "orphan":  # its child inherits the worker's pipes
                sleeper = [sys.executable, "-c", "import time; time.sleep(300)"]
                print("child", subprocess.Popen(sleeper, pass_fds=(3, 4)).pid)
                os._exit(3)
            case "hard-exit":
                os._exit(3)
            case "segfault":
                ctypes.string_at(0)
            case "killed":
                os.kill(os.getpid(), signal.SIGTERM)
            case "sleep":
                time.sleep(1000)
            case "spin":
                print("spinning")
                sum(range(10**15))  # holds the interpreter's lock, as compiled code does
            case "greed":
                self.hoard.append(b"x" * 300_000_000)
        return 9

    def on_game_end(self, outcome):
        if self.how == "end":
            raise RuntimeError("sore loser")


class Clingy(Faulty):
    def __del__(self):
        if self.how == "del" and self.hoard:
            time.sleep(1000)

    def on_game_end(self, outcome):
        self.hoard.append(outcome)


class Slow(Bot):
    """Healthy, but the one most likely to be running whenever a worker is looked at."""

    def __init__(self, seconds: float = 0.01):
        self.seconds = seconds

    def act(self, view):
        time.sleep(self.seconds)
        return self.rng.randrange(10)


class Untidy(Bot):
    """Prints, and uses the global generator and the order of a set."""

    def __init__(self, from_c: bool = True):
        self.from_c = from_c

    def warm_up(self, view):
        random.random()

    def act(self, view):
        print("\N{RIGHTWARDS ARROW} thinking aloud")
        os.chdir(Path.home())
        if self.from_c:
            os.write(1, b"and from C\n")
        return (random.randrange(10) + int(next(iter(set("0123456789"))))) % 10


@hookimpl
def sparring_games():
    return [GameEntry("tally", Tally)]


@hookimpl
def sparring_bots():
    return [BotEntry(bot.__name__.lower(), bot, "tally") for bot in (Faulty, Clingy, Slow, Untidy)]
