"""The contracts of a game's adapter. Each check returns what it saw, or raises Violation."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import msgspec

from sparring.core.conformance.doubles import CheckingSeat, FaultyBot, RandomBot, RecordingSeat
from sparring.core.conformance.findings import NotChecked, Violation
from sparring.core.contracts.bot import Outcome
from sparring.core.contracts.drawing import DrawingEntry
from sparring.core.contracts.game import Game
from sparring.core.contracts.player import Player
from sparring.core.contracts.seat import Fault, Seat
from sparring.core.errors import InputError
from sparring.core.event import derive_seed
from sparring.core.pool.host import seed_globals
from sparring.core.registry import installed, load_offer
from sparring.core.registry.options import convert_options, parameters_of

GAMES = 6
SECONDS = 3
"""After its first two games, a check begins another only within this time."""
RANDOM = Player(RandomBot)
NONSENSE = ("nonsense", 10**9, -(10**9))


@dataclass(frozen=True)
class Subject:
    """The game under test."""

    name: str
    options: dict[str, Any]
    seed: int

    def build(self) -> Game:
        """A new instance. Both seats get the first value of an option that is for each bot."""
        registry = installed()
        per_bot = {each.name for each in registry.game_options if each.per_bot}
        options = {
            name: value[0] if name in per_bot and isinstance(value, list) else value
            for name, value in self.options.items()
        }
        return registry.game(self.name, options)

    def seats(
        self, number: int, kind: type[Seat] = Seat, players: tuple[Player, ...] = (RANDOM, RANDOM)
    ) -> tuple[Any, Any]:
        """The two seats of game `number`."""
        first, second = (
            kind(index, f"P{index + 1}", player, derive_seed(self.seed, number, index))
            for index, player in enumerate(players)
        )
        return first, second

    def play(self, game: Game, number: int, seats: tuple[Seat, Seat] | None = None) -> Outcome:
        """Game `number`, with the global generators seeded as a worker seeds them."""
        seed = derive_seed(self.seed, number)
        seed_globals(seed)
        return game.play(seats or self.seats(number), seed)

    def afresh(self, number: int) -> Outcome:
        """Play game `number` on an instance that has played no other."""
        with closing(self.build()) as game:
            return self.play(game, number)


def whole_games(subject: Subject) -> str:
    """Random bots are started, offered actions that are accepted, and given a result."""
    steps = 0
    with closing(subject.build()) as game:
        for number in _numbers(game.realtime):
            seats = subject.seats(number, CheckingSeat)
            try:
                outcome = subject.play(game, number, seats)
            except Fault as fault:
                raise Violation(
                    f"A bot that picks from legal_actions forfeited:\n{fault.detail}",
                    "Accept every action in view.legal_actions.",
                ) from None
            _check_outcome(outcome)
            if not (game.realtime or all(seat.starts for seat in seats)):
                raise Violation("A seat was never started.", "Call start(rules) on both seats.")
            steps += outcome.steps
    return f"{steps:,} steps in {number + 1} random games"


def _check_outcome(outcome: object) -> None:
    match outcome:
        case Outcome((Integral(), Integral()), Integral(), bytes(), tuple()):
            return
    raise Violation(
        f"play returned {outcome!r:.200}.",
        "Return Outcome((score, score), steps, replay), of integers and bytes.",
    )


def lasting_views(subject: Subject) -> str:
    """A bot may keep a view."""
    seats = subject.seats(0, RecordingSeat)
    with closing(_in_lockstep(subject)) as game:
        subject.play(game, 0, seats)
    for seat in seats:
        for number, (view, contents) in enumerate(seat.kept):
            if seat.contents(view) != contents:
                raise Violation(
                    f"View {number} of seat {seat.index} changed after it was given.",
                    "Make a new view for each call, with copies or tuples of whatever changes.",
                )
    return f"{sum(len(seat.kept) for seat in seats)} views kept to the end"


def repeats(subject: Subject) -> str:
    """The seed and the bots decide a game."""
    _in_lockstep(subject).close()
    if (number := _unrepeated(subject)) is not None:
        raise Violation(
            f"Game {number} went two ways on two new instances.",
            "Draw random numbers from random.Random(seed) in play, and keep the time and globals"
            " out of the game and its replay. If the clock shapes play, set realtime = True.",
        )
    return "on two new instances"


def _unrepeated(subject: Subject) -> int | None:
    return next((n for n in _numbers() if subject.afresh(n) != subject.afresh(n)), None)


def keeps_nothing(subject: Subject) -> str:
    """One instance plays many games, some of them cut short."""
    with closing(_in_lockstep(subject)) as game:
        for number in _numbers():
            if subject.play(game, number) != subject.afresh(number):
                if _unrepeated(subject) is not None:
                    raise NotChecked("this needs games that repeat")
                raise Violation(
                    f"Game {number} went another way on an instance that had played before.",
                    "Keep a game's state in local variables of play, not on self.",
                )
            with suppress(Exception):  # `forfeits` judges how this ends
                _play_faulty(subject, game, 1, NONSENSE[0])
    return "on one instance, with forfeits between"


def forfeits(subject: Subject) -> str:
    """A bot's error or nonsense costs that bot the game."""
    cases = [("error", ZeroDivisionError()), *(("illegal", answer) for answer in NONSENSE)]
    with closing(_in_lockstep(subject)) as game:
        for seat in (0, 1):
            for ending, answer in cases:
                try:
                    fault = _play_faulty(subject, game, seat, answer)
                except NotChecked:
                    raise
                except Exception as error:
                    result = f"play raised {error!r}"
                else:
                    if fault and (fault.seat, fault.ending) == (seat, ending):
                        continue
                    result = f"seat {fault.seat} got '{fault.ending}'" if fault else "play went on"
                if ending == "error":
                    raise Violation(
                        f"The bot in seat {seat} raised an error, and {result}.",
                        "Call bots only through their seats, and let a seat's Fault pass.",
                    )
                raise Violation(
                    f"The bot in seat {seat} answered {answer!r}, and {result}.",
                    "Check each answer before using it, and raise seat.illegal(answer, reason).",
                )
    return "errors and nonsense, in both seats"


def _play_faulty(subject: Subject, game: Game, seat: int, answer: object) -> Fault | None:
    """The fault, if any, when one seat gives this answer."""
    faulty = Player(FaultyBot, {"answer": answer})
    seats = subject.seats(0, players=(RANDOM, faulty) if seat else (faulty, RANDOM))
    try:
        subject.play(game, 0, seats)
    except Fault as fault:
        return fault
    if not seats[seat].think_times:
        raise NotChecked(f"the game ended before seat {seat} had a turn")
    return None


def replays(subject: Subject) -> str:
    """They tell games apart, and whatever the game offers to do with them works."""
    with closing(subject.build()) as game:
        outcomes = [subject.play(game, number) for number in _numbers(game.realtime)]
        if not all(outcome.replay for outcome in outcomes):
            raise NotChecked("it keeps none, so its games cannot be watched or compared by step")
        if len({each.replay for each in outcomes}) < len({each[:3] for each in outcomes}):
            raise Violation(
                "Games with different results have the same replay.",
                "Put every action, and the seed if the game uses it, in the replay.",
            )
        return ", ".join(["distinct", *_uses_of(subject.name, game, outcomes[0].replay)])


def _uses_of(name: str, game: Game, replay: bytes) -> list[str]:
    uses = []
    if type(game).verify is not Game.verify:
        uses.append("verified")
        if difference := game.verify(replay).difference:
            raise Violation(
                f"verify rejects a game that was just played: {difference}",
                "Let play and verify use the same rules, and record all that they need.",
            )
    if type(game).playthrough is not Game.playthrough:
        uses.append("spelled out")
        lines = list(game.playthrough(replay))
        if not all(isinstance(line, str) for line in lines) or any(" at 0x" in x for x in lines):
            raise Violation(
                f"playthrough gave {lines[:1]!r:.200}.",
                "Yield a str for each step, without the addresses of objects.",
            )
    drawings = installed().collect("sparring_drawings", DrawingEntry)
    if offers := [(plugin, entry.drawing) for plugin, entry in drawings if entry.game == name]:
        uses.append("drawn")
        drawing = load_offer(f"drawing of '{name}'", offers)[0]()
        msgspec.json.encode(drawing.film(game, replay).data)
        for file in *drawing.libraries, drawing.script:
            if not file.is_file():
                raise Violation(f"{file} is missing.", "Add it to the package's data files.")
    return uses


def settings(subject: Subject) -> str:
    """Workers rebuild the game from its settings, which are stored as JSON."""
    with closing(subject.build()) as game:
        given = game.settings()
        if not given:
            raise NotChecked("it has none, so it is rebuilt from the options given")
        stored = msgspec.json.decode(msgspec.json.encode(given, enc_hook=str))
        fix = "Return from settings() plain data that __init__ takes, for every option."
        try:
            twin = type(game)(**convert_options(type(game), stored, subject.name))
        except InputError as error:
            raise Violation(f"It cannot be rebuilt from its settings: {error}", fix) from None
        with closing(twin):
            if not game.realtime and subject.play(twin, 0) != subject.play(game, 0):
                if _unrepeated(subject) is not None:
                    raise NotChecked("this needs games that repeat")
                raise Violation(f"Rebuilt from {stored!r:.200}, it plays another game.", fix)
    return "it is rebuilt from them"


def declarations(subject: Subject) -> str:
    """The game's flags, default bots, score for a forfeit and sample are all usable."""
    registry = installed()
    with closing(subject.build()) as game:
        parameters = parameters_of(type(game))
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        for option in registry.game_options:
            if option.game == subject.name and not (takes_any or option.name in parameters):
                raise Violation(
                    f"It declares the flag --{option.name}, which it does not take.",
                    f"Add the keyword argument {option.name} to __init__.",
                )
        if not (isinstance(game.full_score, Integral) and game.full_score > 0):
            raise Violation(
                f"full_score is {game.full_score!r}, so a forfeit would not lose.",
                "Set full_score to the best score that a seat can get.",
            )
        for name in game.default_bots:
            try:
                registry.player(name, subject.name)
            except InputError as error:
                raise Violation(
                    str(error), "Name only bots that play it in default_bots."
                ) from None
        match game.sample():
            case None:
                pass
            case (rules, view):
                seat = subject.seats(0, CheckingSeat)[0]
                seat.start(rules)
                seat.act(view)
            case other:
                raise Violation(
                    f"sample returned {other!r:.200}.", "Return (rules, view), or None."
                )
    return "flags, default bots, full score and sample"


def _numbers(realtime: bool = False) -> Iterator[int]:
    began = time.monotonic()
    for number in range(1 if realtime else GAMES):
        if number < 2 or time.monotonic() - began < SECONDS:
            yield number


def _in_lockstep(subject: Subject) -> Game:
    game = subject.build()
    if game.realtime:
        raise NotChecked("it is played in real time")
    return game
