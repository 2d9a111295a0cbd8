"""A person's games against one bot, as an event that grows by a game at a time."""

import secrets
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from msgspec import structs

from sparring.core import Bot, BotEntry, Fault, InputError, Seat, hookimpl
from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Fixture, derive_seed
from sparring.core.event import Entrant
from sparring.core.pool.host import Host, Job
from sparring.core.registry import Registry
from sparring.core.store import Store, read_store, write_store
from sparring.core.store.database import DATABASE
from sparring.core.store.games_csv import GAMES_CSV, TIMES_CSV, write_games_csv, write_times_csv
from sparring.core.tournaments import Tournament, plan_tournament
from sparring.plugins import fightingice, reversi
from sparring.tools.play.commands import NewGame, Stop
from sparring.tools.play.fight import FightSeat
from sparring.tools.play.page_seat import PageSeat, time_now
from sparring.tools.play.reversi import ReversiSeat
from sparring.tools.play.server import PageServer
from sparring.tools.runs import REPORT, check_results_folder, new_results_folder, write_stage_report

SEAT_CLASSES: dict[str, type[PageSeat]] = {reversi.GAME: ReversiSeat, fightingice.GAME: FightSeat}
PERSON = "a person"
MAX_NAME = 100
_PORTS = range(20_000, 30_000)


class Person(Bot):
    """Stands for the person among the event's entrants."""

    def act(self, view: Any) -> Any:
        """Only a PageSeat can answer for a person."""
        raise InputError("A person plays only through `sparring play`.")


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """This module is a plugin for its own sessions alone."""
    return [BotEntry(PERSON, Person, game) for game in SEAT_CLASSES]


class PlaySession:
    """A person's games against one bot. Its arguments are checked when it is made."""

    def __init__(
        self,
        game: str,
        name: str,
        bot: str,
        options: Mapping[str, Any],
        folder: Path | None,
        seed: int | None,
    ) -> None:
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME):
            raise InputError(f"A name is 1 to {MAX_NAME} printable characters.")
        if bot.startswith(fightingice.JAVA):
            raise InputError(f"{bot} needs a Java engine, and people play on the simulator.")
        games = 1
        if folder and (folder / DATABASE).exists():
            with read_store(folder) as earlier:
                games, seed = earlier.event.games, earlier.event.seed if seed is None else seed
        seed = secrets.randbits(32) if seed is None else seed
        self._name, self._folder, self._seat_class = name, folder, SEAT_CLASSES[game]
        registry = Registry([sys.modules[__name__]])
        bots, options = (Entrant(name, PERSON), bot), {**options, **self._seat_class.options}
        plan = Tournament(game, bots=bots, options=options, games=games, seed=seed)
        (self._stage,) = plan_tournament(plan, registry)
        self._host = Host(Job(self._stage.event), registry)
        self.server = PageServer(self._seat_class.page, self._seat_class.drawing)
        self.usual_port = _PORTS[derive_seed(seed) % len(_PORTS)]
        """It is the same for each run on one folder, so that an open page finds the next run."""

    def try_bot(self) -> None:
        """Load and make the bot, so that a broken one is named before the page opens."""
        fixture, bot = self._stage.event.fixture(0), self._stage.event.entrants[1]
        rules, _ = self._host.game.sample() or (None, None)
        try:
            seat = self._host.remote_seat(fixture, fixture.entrants.index(bot))
            seat.start(rules)
            seat.dismiss()
        except Fault as fault:
            raise InputError(f"{bot.label} cannot start:\n{fault.detail}") from None

    @contextmanager
    def storing(self) -> Iterator[Store]:
        """Open the results, for `host`."""
        folder = self._folder or new_results_folder()
        check_results_folder(folder)
        with write_store(folder, self._stage.event, [GAMES_CSV, TIMES_CSV, REPORT]) as store:
            yield store

    def host(self, store: Store, seat: int) -> None:
        """Play and store games until the server is stopped. `seat` is the person's in the first."""
        while isinstance(wish := self._play(store, seat), NewGame):
            seat = wish.seat

    def close(self) -> None:
        """End the bot's process."""
        self._host.close()

    def _play(self, store: Store, index: int) -> NewGame | Stop:
        fixture = self._next_fixture(store, index)
        person = self._seat_class(index, self._name, self.server)
        labels = fixture.entrants[0].label, fixture.entrants[1].label
        person.open_page(self._host.game, labels, self._record(store))

        def seating(fixture: Fixture, seat: int) -> Seat:
            # In a process of its own, a bot that is thinking does not hold the page up.
            return person if seat == index else self._host.remote_seat(fixture, seat)

        result, ended = self._host.play_fixture(fixture, seating), time_now()
        # A game left before the person's first move never began.
        if person.started or result.culprit != self._name:
            self._keep(store, result._replace(started=person.started or ended, ended=ended))
        return person.wait_to_leave()

    def _next_fixture(self, store: Store, index: int) -> Fixture:
        """The next game with the person in this seat. Numbers rise in the order of play."""
        ((first,),) = store.query("SELECT ifnull(max(number) + 1, 0) FROM games")
        fixtures = map(store.event.fixture, count(first))
        return next(it for it in fixtures if it.entrants[index].label == self._name)

    def _record(self, store: Store) -> Counter[str]:
        """How many of the stored games the person has won, lost, drawn and left unfinished."""
        record: Counter[str] = Counter()
        for p1, lead, culprit in store.query("SELECT p1, p1_score - p2_score, culprit FROM games"):
            own = lead if p1 == self._name else -lead
            verdict = "won" if own > 0 else "lost" if own < 0 else "drawn"
            record["left unfinished" if culprit == self._name else verdict] += 1
        return record

    def _keep(self, store: Store, result: Result) -> None:
        games = max(store.event.games, result.number + 1)
        store.continue_as(structs.replace(store.event, games=games))
        store.add([result])
        scores = result.p1_score, result.p2_score
        self.server.show(ending={"scores": scores, "culprit": result.culprit, "why": result.detail})
        write_games_csv(store, store.path.parent / GAMES_CSV)
        write_times_csv(store, store.path.parent / TIMES_CSV)
        write_stage_report(self._stage, store, self._host.game)
