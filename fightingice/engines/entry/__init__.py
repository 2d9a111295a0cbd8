"""What runs inside an exported entry, on either kind of engine."""

import os
import pkgutil
import secrets
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from sparring.core import Fault, Outcome, Player, Round, Seat
from sparring.core.registry.names import load_bot_class, split_file
from sparring.core.registry.options import convert_options
from sparring.core.stats.timing import TimeHistogram, pack_times, settle_heap
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.characters.roster import find_tables
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import scores_of
from sparring.fightingice.engines.bot_driver import FRAME_NS, BotDriver, compile_driver, reporting
from sparring.fightingice.engines.warm_up import warm_up_view
from sparring.fightingice.rules.tables import Rules
from sparring.fightingice.versions import VERSIONS

MAX_FAULTS_SHOWN = 3


class Entry:
    """An exported bot. Paths are relative to the entry's folder."""

    def __init__(
        self,
        folder: Path,
        version: str,
        bot: str,
        options: dict[str, Any],
        imports: list[str],
        home: str,
    ) -> None:
        """`imports` are folders to import from; `home` is where the bot was exported from."""
        self.folder, self.version, self._home = folder, VERSIONS[version], folder / home
        sys.path += [str(folder / each) for each in imports]
        self.started_in = Path.cwd()
        self._home.mkdir(parents=True, exist_ok=True)
        os.chdir(self._home)  # the bot's own relative paths must work as they did there
        file = split_file(bot)
        kind = load_bot_class(folder / file[0], file[1]) if file else pkgutil.resolve_name(bot)
        given = convert_options(kind, options, bot).items()
        self.player = Player(kind, {k: folder / v if isinstance(v, Path) else v for k, v in given})
        self._warm = False

    def warm_up(self) -> None:
        """Compile everything, once. Nothing may compile after the engine is reached."""
        if not self._warm:
            print("Preparing. The first start compiles, for up to a minute.", flush=True)
            tables = find_tables()
            view = first_view(Terms((tables, tables)).rules())
            warm_up_view(view)
            compile_driver()
            Seat(0, "entry", self.player, 0).warm_up(view.rules, view)
            settle_heap()
            self._warm = True


class EntryRunner:
    """Plays an entry in one seat, game after game. An error costs the bot only that frame."""

    def __init__(self, entry: Entry) -> None:
        entry.warm_up()
        self._entry = entry
        self._seat: Seat | None = None
        self._rounds: list[Round] = []
        self._faults = self.games_played = 0

    def start_bot(self, index: int, rules: Rules) -> BotDriver:
        """Make a new bot for a game, in seat `index`."""
        self._rounds, self._faults = [], 0
        self._seat = Seat(index, "entry", self._entry.player, secrets.randbits(48))
        return BotDriver(self._seat, rules, self._entry.version.allowance_ns)

    def ready(self, since: float) -> None:
        """Print the seconds since a `time.perf_counter()`, as the rules limit initialisation."""
        print(f"Initialised in {time.perf_counter() - since:.2f} s.", flush=True)

    def fail(self, error: Exception) -> None:
        """Print one of the bot's first few errors. The game goes on."""
        self._faults += 1
        if self._faults <= MAX_FAULTS_SHOWN:
            trace = error.detail if isinstance(error, Fault) else traceback.format_exception(error)
            print("".join(trace), file=sys.stderr, flush=True)

    def end_round(self, result: Round) -> None:
        """Note a round's result."""
        self._rounds.append(result)
        print("Round {}: {} HP to {}.".format(len(self._rounds), *result.points), flush=True)

    def end_game(self) -> None:
        """Tell the bot how it went, and print its frame times."""
        seat, self._seat, rounds = self._seat, None, tuple(self._rounds)
        if seat is None:
            return
        first, second = scores_of(rounds)
        with reporting(self.fail):
            seat.finish(Outcome((first, second), sum(it.steps for it in rounds), b"", rounds))
        histogram = TimeHistogram()
        histogram.add(pack_times(seat.think_times))
        times, late = histogram.summary(), sum(taken > FRAME_NS for taken in seat.think_times)
        print(
            f"Game over, {first}:{second}. P{seat.index + 1} answered {times.calls} frames in"
            f" {times.median:.1f} ms at the median and {times.p99:.1f} ms at the 99th percentile,"
            f" with {late} over 16.67 ms and {self._faults} errors.",
            flush=True,
        )
        self.games_played += 1
