"""Engine 4.5 in lockstep: its own classes referee, without its program or a display."""

import struct
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.core import EngineError, Fault, Player, Seat
from sparring.fightingice.characters.table_files import Tables
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import round_of
from sparring.fightingice.engines.bot_driver import BotDriver
from sparring.fightingice.engines.java.engine import TRIAL_FRAMES, JavaEngine
from sparring.fightingice.engines.java.engine_logs import audio_for, logs_of
from sparring.fightingice.engines.py4j_seats import answer_break, answer_empty
from sparring.fightingice.engines.v45.gateway import VERSION, compiled_classes
from sparring.fightingice.replays.dat import FRAME_BYTES
from sparring.fightingice.replays.log import RoundLog

if TYPE_CHECKING:  # it needs py4j, an extra
    from sparring.fightingice.engines.v45.referee import HeadlessReferee

_STATUS = struct.Struct("5i")
"""Whether the round is over; each seat's control; and the microseconds that its entry took."""


class HeadlessEngine(JavaEngine):
    """Engine 4.5 in lockstep. One JVM plays game after game."""

    def __init__(self) -> None:
        super().__init__(VERSION)
        self._referee: HeadlessReferee | None = None

    def admit(self, label: str, player: Player, tables: Tables) -> None:
        """This engine needs `javac` too, once."""
        super().admit(label, player, tables)
        compiled_classes()

    def try_out(self, jar: Path, terms: Terms) -> None:
        """Play the entry against a fighter that stands still."""
        from sparring.fightingice.engines.v45.referee import HeadlessReferee

        with closing(HeadlessReferee(quiet=True)) as referee:
            referee.open_game(terms, [jar.stem, "nobody"], [jar, None])
            referee.ask("openRound", 1)
            for _ in range(TRIAL_FRAMES):
                referee.ask("step", 0, 0)

    def play(self, terms: Terms, seats: tuple[Seat, Seat], logs: list[RoundLog]) -> None:
        """Play a game. After any failure, the next game gets a new JVM."""
        from sparring.fightingice.engines.v45.referee import HeadlessReferee

        referee = self._referee = self._referee or HeadlessReferee()
        jars, rules = [self.jar_of(seat.player) for seat in seats], terms.rules()
        names = [jar.stem if jar else seat.label for seat, jar in zip(seats, jars, strict=True)]

        def log_new_frames() -> None:
            logs.extend(logs_of(referee.records(FRAME_BYTES * sum(map(len, logs))), rules))

        try:
            referee.open_game(terms, names, jars)
            py4j_seats = list(filter(referee.offer().make_to, seats))
            drivers = [
                BotDriver(seat, terms.rules(), audio=audio_for(seat, rules, referee.records))
                for seat in seats
                if seat.player.bot
            ]
            hosted = [seat for seat in seats if not seat.player.bot]
            for number in range(1, terms.rounds + 1):
                _play_round(referee, number, drivers, hosted, py4j_seats)
                log_new_frames()
                for driver in drivers:
                    driver.end_round(number, round_of(logs[-1], terms))
            referee.ask("closeGame")
        except BaseException as error:
            if isinstance(error, Fault) and error.ending != "timeout":
                with suppress(EngineError):
                    log_new_frames()
            self.close()
            raise

    def close(self) -> None:
        """Stop the JVM."""
        if self._referee:
            self._referee.close()
            self._referee = None


def _play_round(
    referee: "HeadlessReferee",
    number: int,
    drivers: list[BotDriver],
    hosted: list[Seat],
    py4j_seats: list[Seat],
) -> None:
    referee.ask("openRound", number)
    keys = [0, 0]
    for ai in py4j_seats:
        keys[ai.index] = answer_break(ai)
    over = False
    while not over:
        answer = referee.ask("step", *keys)
        over, *status = _STATUS.unpack_from(answer)
        if report := answer[_STATUS.size :]:
            for driver in drivers:
                if not over or driver.seat in py4j_seats:
                    seat = driver.seat.index
                    keys[seat] = driver.answer_report(report, bool(status[seat]))
            for entry in () if over else hosted:
                entry.think_times.append(1000 * status[2 + entry.index])
        else:
            for ai in py4j_seats:
                keys[ai.index] = answer_empty(ai, bool(status[ai.index]))
    referee.ask("closeRound")
