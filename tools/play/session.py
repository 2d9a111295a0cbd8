"""A person's games against one bot, as an event that grows by a game at a time."""

import secrets
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from numbers import Integral
from pathlib import Path
from typing import Any, NoReturn, cast

from msgspec import structs

from sparring.core import Bot, BotEntry, Fault, InputError, Outcome, Player, Seat, hookimpl
from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Fixture
from sparring.core.event import Entrant
from sparring.core.pool.host import Host, Job
from sparring.core.registry import Registry
from sparring.core.store import Store, read_store, write_store
from sparring.core.store.database import DATABASE
from sparring.core.store.games_csv import GAMES_CSV, write_games_csv
from sparring.core.tournaments import Tournament, plan_tournament
from sparring.plugins.reversi import GAME
from sparring.plugins.reversi.game import Reversi
from sparring.plugins.reversi.rules import Board
from sparring.tools.play.page_state import PageState, Resigned
from sparring.tools.runs import REPORT, check_results_folder, new_results_folder, write_stage_report

PERSON = "a person"
MAX_NAME = 100


class Person(Bot):
    """Someone at the page."""

    def __init__(self, page: Any = None) -> None:
        self._page: PageState = page

    def act(self, view: Board) -> int:
        """Wait for the move that the person clicks."""
        return self._page.ask(view)


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """This module is a plugin for its own sessions alone."""
    return [BotEntry(PERSON, Person, GAME)]


class PlaySession:
    """A person's games against one bot. Its arguments are checked when it is made."""

    def __init__(
        self, name: str, bot: str, options: Mapping[str, Any], folder: Path | None, seed: int | None
    ) -> None:
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME):
            raise InputError(f"A name is 1 to {MAX_NAME} printable characters.")
        games = 1
        if folder and (folder / DATABASE).exists():
            with read_store(folder) as earlier:
                games, seed = earlier.event.games, earlier.event.seed if seed is None else seed
        seed = secrets.randbits(32) if seed is None else seed
        registry = Registry([sys.modules[__name__]])
        bots = Entrant(name, PERSON), bot
        plan = Tournament(GAME, bots=bots, options=dict(options), games=games, seed=seed)
        (self._stage,) = plan_tournament(plan, registry)
        self._host = Host(Job(self._stage.event), registry)
        opponent = self._stage.event.entrants[1]
        try:
            self._try_opponent()
        except Fault as fault:
            raise InputError(f"{bot} cannot start:\n{fault.detail}") from None
        self._name, self._folder = name, folder
        self._seats: list[_PageSeat] = []
        self.page = PageState(name, opponent.label)

    @contextmanager
    def storing(self) -> Iterator[Store]:
        """Open the results, for `host`."""
        folder = self._folder or new_results_folder()
        check_results_folder(folder)
        with write_store(folder, self._stage.event, outputs=[GAMES_CSV, REPORT]) as store:
            yield store

    def host(self, store: Store, seat: int) -> NoReturn:
        """Play and store games until Ctrl-C. `seat` is the person's in the first."""
        while True:
            self._seats.clear()
            self.page.begin(seat, cast(Reversi, self._host.game).rules.first)
            result = self._host.play_fixture(self._free_fixture(store, seat), self._page_seat)
            # A game left before the person's first move never began.
            left = result.culprit == self._name
            if not left or any(each.moves for each in self._seats if each.label == self._name):
                self._keep(store, result)
            if any(each.interrupted for each in self._seats):
                raise KeyboardInterrupt
            seat = self.page.end(result.culprit, result.detail)

    def _try_opponent(self) -> None:
        """Load and make the bot, so that a broken one is named before the page opens."""
        fixture = self._stage.event.fixture(0)
        seat = self._bot_seat(fixture, fixture.entrants.index(self._stage.event.entrants[1]))
        seat.start(cast(Reversi, self._host.game).rules)
        seat.dismiss()

    def _bot_seat(self, fixture: Fixture, index: int) -> Seat:
        apart = fixture.entrants[index].own_code
        return (self._host.remote_seat if apart else self._host.local_seat)(fixture, index)

    def _page_seat(self, fixture: Fixture, index: int) -> Seat:
        label = fixture.entrants[index].label
        bot = None if label == self._name else self._bot_seat(fixture, index)
        self._seats.append(_PageSeat(index, label, bot, self.page))
        return self._seats[-1]

    def _free_fixture(self, store: Store, seat: int) -> Fixture:
        """The first game of the schedule that is yet to be played with the person in this seat."""
        taken = {number for (number,) in store.query("SELECT number FROM games")}
        free = (store.event.fixture(number) for number in count() if number not in taken)
        return next(it for it in free if it.entrants[seat].label == self._name)

    def _keep(self, store: Store, result: Result) -> None:
        games = max(store.event.games, result.number + 1)
        store.continue_as(structs.replace(store.event, games=games))
        store.add([result])
        write_games_csv(store, store.path.parent / GAMES_CSV)
        write_stage_report(self._stage, store, self._host.game)


class _PageSeat(Seat):
    """Shows each move on the page. A person who leaves forfeits, so that the game is kept."""

    moves = 0
    interrupted = False

    def __init__(self, index: int, label: str, bot: Seat | None, page: PageState) -> None:
        """Wrap a bot's seat. If `bot` is None, this is the person's seat."""
        super().__init__(index, label, Player(Person, {"page": page}), 0)
        self._seat, self._page = bot or _PersonSeat(index, label, self.player, 0), page
        self.think_times, self.notes = self._seat.think_times, self._seat.notes

    def start(self, rules: Any) -> None:
        self._seat.start(rules)

    def act(self, view: Board) -> Any:
        self._seat.clock = self.clock
        try:
            action = self._seat.act(view)
        except (KeyboardInterrupt, Resigned) as error:
            self.interrupted = isinstance(error, KeyboardInterrupt)
            raise Fault(self._page.seat, "exit", "The game was left unfinished.") from None
        if isinstance(action, Integral) and action in view.legal_actions:
            self.moves += 1
            self._page.show(view.after(int(action)), int(action))
        return action

    def finish(self, outcome: Outcome) -> None:
        self._seat.finish(outcome)

    def dismiss(self) -> None:
        self._seat.dismiss()


class _PersonSeat(Seat):
    def blame(self, error: BaseException) -> BaseException:
        return error
