"""What runs inside an exported entry, on either kind of engine."""

import os
import pkgutil
import secrets
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from sparring.core import Fault, InputError, Outcome, Player, Round, Seat, SetupError
from sparring.core.contracts.seat import LOADING_SECONDS
from sparring.core.registry.names import load_bot_class, split_file
from sparring.core.registry.options import convert_options
from sparring.core.stats.timing import TimeHistogram, pack_times, settle_heap
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.characters.roster import DEFAULT_CHARACTER, OWN_CHARACTERS
from sparring.fightingice.characters.table_files import Tables, read_tables
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import scores_of
from sparring.fightingice.engines.bot_driver import (
    FRAME_NS,
    Audio,
    BotDriver,
    compile_driver,
    reporting,
)
from sparring.fightingice.engines.entry.exits import exit_now
from sparring.fightingice.engines.warm_up import warm_up_view
from sparring.fightingice.rules.tables import Rules
from sparring.fightingice.sound_choice import SoundChoice
from sparring.fightingice.versions import VERSIONS

MAX_FAULTS_SHOWN = 3
SILENCE_SECONDS = 60
PACKED_TABLES = "characters"
PACKED_SOUNDS = "sounds"
LAST_GAME = Path("cache", "last_game.json")


class GameFigures(msgspec.Struct, frozen=True):
    """What an entry measured in its last game. It leaves them in `LAST_GAME` for a rehearsal."""

    answers_on_time: int
    initialise_seconds: float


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
        self._home.mkdir(parents=True, exist_ok=True)
        os.chdir(self._home)  # the bot's own relative paths must work as they did there
        file = split_file(bot)
        kind = load_bot_class(folder / file[0], file[1]) if file else pkgutil.resolve_name(bot)
        given = convert_options(kind, options, bot).items()
        self.player = Player(kind, {k: folder / v if isinstance(v, Path) else v for k, v in given})
        packed = folder / PACKED_SOUNDS
        self.sounds = SoundChoice(str(packed)) if packed.is_dir() else SoundChoice()
        self._warm = False

    def tables(self, character: str) -> Tables:
        """A character's tables, as they were packed for an engine that sends none."""
        packed = {it.name: it for it in sorted((self.folder / PACKED_TABLES).glob("*"))}
        if character.upper() not in packed:
            raise InputError(
                f"This entry has no tables for {character}, only for {', '.join(packed)}."
                " Export it again, with --data naming a folder that has them."
            )
        return read_tables(packed[character.upper()])

    def warm_up(self) -> None:
        """Compile everything, once. Nothing may compile after the engine is reached."""
        if not self._warm:
            print("Preparing. The first start compiles, for up to a minute.", flush=True)
            tables = read_tables(OWN_CHARACTERS / DEFAULT_CHARACTER)
            view = first_view(Terms((tables, tables), sounds=self.sounds).rules())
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
        self._first_failure: Exception | None = None
        self._initialise_seconds = 0.0
        self._seconds_left: float | None = None

    @contextmanager
    def watching(self, games: int) -> Iterator[None]:
        """For a launcher's block that plays some games. It raises unless all of them go well.

        If the game stands still, this ends the process, since the block might wait for ever.
        """
        done = threading.Event()
        threading.Thread(target=self._watch, args=(done,), daemon=True).start()
        try:
            yield
        finally:
            done.set()
        if failure := self._first_failure:
            raise failure
        if self._seat or self.games_played < games:
            raise ConnectionError  # pyftg only logs it

    def expect_call(self, seconds: float | None = None) -> None:
        """Note that the game is alive, and that the engine should call again within a time."""
        self._seconds_left = seconds or SILENCE_SECONDS

    def start_bot(self, index: int, rules: Rules, audio: Audio | None = None) -> BotDriver:
        """Make a new bot for a game, in seat `index`."""
        self.end_game()  # a bot that was late on the last frame has not heard of the end
        self.expect_call(LOADING_SECONDS)
        self._rounds, self._faults = [], 0
        self._seat = Seat(index, "entry", self._entry.player, secrets.randbits(48))
        return BotDriver(self._seat, rules, self._entry.version.allowance_ns, audio)

    def ready(self, since: float) -> None:
        """Print the seconds since a `time.perf_counter()`, as the rules limit initialisation."""
        self._initialise_seconds = time.perf_counter() - since
        print(f"Initialised in {self._initialise_seconds:.2f} s.", flush=True)

    def fail(self, error: Exception) -> None:
        """Print one of the bot's first few errors. The game goes on."""
        self._faults += 1
        self._first_failure = self._first_failure or error
        if self._faults <= MAX_FAULTS_SHOWN:
            trace = error.detail if isinstance(error, Fault) else traceback.format_exception(error)
            print(error if isinstance(error, SetupError) else "".join(trace), file=sys.stderr)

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
        figures = GameFigures(times.calls - late, self._initialise_seconds)
        with suppress(OSError):
            (self._entry.folder / LAST_GAME).write_bytes(msgspec.json.encode(figures))
        self.games_played += 1

    def _watch(self, done: threading.Event) -> None:
        # Counted in ticks, so that a suspended machine does not look like a silent engine.
        while not done.wait(1):
            if self._seconds_left is not None:
                self._seconds_left -= 1
                if self._seconds_left <= 0:
                    exit_now("The game stands still: the engine has stopped, or the bot hangs.")
