"""Holds a bot to the contracts, by playing it under the supervisor as a tournament would."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import zip_longest
from typing import Any

from sparring.core.conformance.findings import FIXES, NotChecked, Report, Step, Violation, report_on
from sparring.core.conformance.probe import LOADING_CALLS, Probe, open_probe
from sparring.core.conformance.starting import load, time_start
from sparring.core.contracts.result import Result
from sparring.core.errors import InputError
from sparring.core.event import Event, Limits, plan_event
from sparring.core.pool.host import Job
from sparring.core.pool.supervisor import Supervisor
from sparring.core.registry import installed
from sparring.core.registry.names import split_options
from sparring.core.stats.timing import TimeHistogram

START_SECONDS = 5
USUAL_GAMES = 20
USUAL_SECONDS = 3
"""Unless told how many games to play, a slow bot plays only the pairs begun within this time."""
MAX_GAMES = 10_000
LATE_SHARE = 0.01
STALL_STEPS = 15
"""One call that takes this many steps' time fails, however quick the others are."""


def check_bot(
    bot: str,
    game: str,
    *,
    options: Mapping[str, Any] | None = None,
    opponent: str = "random",
    games: int | None = None,
    seed: int = 0,
    limits: Limits | None = None,
    start_seconds: float = START_SECONDS,
    frame_ms: float | None = None,
    starting: Callable[[str], object] = lambda check: None,
) -> Report:
    """Check a bot, named as in a tournament. Bad names and options raise InputError.

    `options` are the game's. `frame_ms` is by default the game's own budget for a step.
    """
    check_settings(games, start_seconds, frame_ms)
    limits = limits or Limits()
    plan = partial(plan_event, game, [bot, opponent], options=options, seed=seed, limits=limits)
    with open_probe(installed().prepare(bot, game)) as probe:
        checks = BotChecks(probe, limits.call_seconds, games)
        steps = [
            Step("loading", partial(checks.loading, bot, plan), vital=True),
            Step("start-up time", partial(checks.start_up, start_seconds)),
            Step("legal actions", checks.legal_actions, vital=True),
            Step("both seats", checks.both_seats, vital=True),
            Step("same seed, same game", checks.repeats),
            Step("no state between games", checks.keeps_nothing),
            Step("frame times", partial(checks.frame_times, frame_ms)),
        ]
        return report_on(_subject(bot, game), steps, starting)


def check_settings(games: int | None, *time_limits: float | None) -> None:
    """Raise an InputError for a number of games or a limit that a check cannot have."""
    if games is not None and not 2 <= games <= MAX_GAMES:
        raise InputError(f"A check plays 2 (one in each seat) to {MAX_GAMES:,} games, not {games}.")
    if not all(it is None or it > 0 for it in time_limits):
        raise InputError("The limits on start-up and frame time must be above 0.")


def _subject(bot: str, game: str) -> str:
    name = split_options(bot)[0]
    plugins = {entry.game: plugin for plugin, entry in installed().bots if entry.name == name}
    plugin = plugins.get(game) or plugins.get(None)
    return f"{bot} of plugin '{plugin}', playing {game}" if plugin else f"{bot}, playing {game}"


class BotChecks:
    """A bot's checks. They play the same games twice in one worker, and once more in another."""

    def __init__(self, probe: Probe, call_seconds: float, games: int | None) -> None:
        self._probe, self._games = probe, games
        self._call_seconds = call_seconds
        self._first: list[Result] = []
        self._again: list[Result] = []
        self._afresh: list[Result] = []

    def loading(self, bot: str, plan: Callable[..., Event]) -> str:
        """Import the bot and let it warm up."""
        limit = LOADING_CALLS * self._call_seconds
        self._event, self._budget_ms, seconds = self._probe.call(limit, load, bot, plan)
        self._label = self._event.entrants[0].label
        return f"imported and warmed up in {seconds:.2f} s"

    def start_up(self, limit: float) -> str:
        """The bot's `__init__` and `on_game_start` take at most `limit` seconds."""
        with closing(self._probe):
            seconds = self._probe.call(limit + self._call_seconds, time_start, self._event)
        if seconds > limit:
            raise Violation(
                f"__init__ and on_game_start took {seconds:.2f} s, over the limit of {limit:g} s.",
                "Load or compile once, in warm_up or at import, and keep the result in a cached"
                " function.",
            )
        return f"{seconds:.3f} s, of {limit:g} s"

    def legal_actions(self) -> str:
        """The game accepts every answer. This plays the first worker's games."""
        with closing(Supervisor(Job(self._event, log_file=self._probe.log))) as worker:
            worker.prepare()
            began = time.monotonic()
            for number in range(self._games or USUAL_GAMES):
                out_of_time = not self._games and time.monotonic() - began > USUAL_SECONDS
                if number and number % 2 == 0 and (out_of_time or self._forfeits(self._first)):
                    break
                self._first += worker.play([number])
            if self._is_repeatable and not self._forfeits(self._first):
                self._again = list(worker.play(range(len(self._first))))
        forfeits = self._forfeits(self._first)
        for result in forfeits:
            if result.ending == "illegal":
                raise self._violation(result)
        if forfeits:
            raise NotChecked("its games did not end")
        return f"{sum(each.steps for each in self._first):,} steps in {len(self._first)} games"

    def both_seats(self) -> str:
        """It ends its games in either seat, without an error, hang or crash."""
        if forfeits := self._forfeits(self._first):
            violation = self._violation(forfeits[0])
            if len(forfeits) == 1 and len(self._first) == 2:
                violation.fix += " It did well in the other seat: does it assume which one it has?"
            raise violation
        return f"against {self._event.entrants[1].label}"

    def repeats(self) -> str:
        """A new process plays the same games."""
        if not self._is_repeatable:
            raise NotChecked("games in real time, or with an outside program, do not repeat")
        with closing(Supervisor(Job(self._event, log_file=self._probe.log))) as worker:
            self._afresh = list(worker.play(range(len(self._first))))
        if difference := self._difference(self._afresh):
            raise Violation(
                f"In a new process, {difference}",
                "Draw random numbers from self.rng, or seed your generator from it. Budget a search"
                " by work done, not by the clock. Read no file that an earlier game wrote.",
            )
        return f"{len(self._first)} games, in two processes"

    def keeps_nothing(self) -> str:
        """A process that has played these games plays them the same way again."""
        if not self._afresh or self._difference(self._afresh):
            raise NotChecked("this needs games that repeat")
        if difference := self._difference(self._again):
            raise Violation(
                f"After other games in the same process, {difference}",
                "Keep what changes on self, and make it in __init__ or on_game_start: not in a"
                " class attribute, a global, a default argument or a module's own generator.",
            )
        return f"{len(self._first)} games, twice in one process"

    def frame_times(self, limit: float | None) -> str:
        """Of two plays of a game the better counts, so that a busy machine fails nobody."""
        plays = zip(self._first, self._afresh or self._first, strict=True)
        games = [[self._times(result) for result in pair] for pair in plays]
        times = self._times(*self._first).summary()
        if not times.calls:
            raise NotChecked("none of its calls is timed")
        worst = max(min(each.summary().worst for each in pair) for pair in games)
        figures = f"median {times.median:.3f} ms, worst {worst:.3f} ms"
        limit = limit or self._budget_ms
        if limit is None:
            raise NotChecked(f"the game sets no limit; {figures}")
        late = sum(min(each.calls_over(limit) for each in pair) for pair in games)
        figures += f", {late:,} of {times.calls:,} calls over {limit:.4g} ms"
        if late > LATE_SHARE * times.calls:
            raise Violation(f"It is often late: {figures}.", "Do less work in each call of act.")
        if worst > STALL_STEPS * limit:
            raise Violation(
                f"It stalls: {figures}.",
                "If act compiles or loads something when first called, add to the class:"
                " def warm_up(self, view): self.act(view). Otherwise spread the work over calls.",
            )
        return figures

    @property
    def _is_repeatable(self) -> bool:
        return not self._event.realtime and all(it.may_repeat for it in self._event.entrants)

    def _forfeits(self, results: Sequence[Result]) -> list[Result]:
        forfeits = [result for result in results if result.ending != "normal"]
        for result in forfeits:
            if result.culprit != self._label:
                raise InputError(
                    f"The opponent {result.culprit} forfeited, so nothing can be told. Check the"
                    f" game, or give another --opponent.\n{result.detail.rstrip()}"
                )
        return forfeits

    def _violation(self, result: Result) -> Violation:
        stack = self._probe.last_stack() if result.ending == "crash" else ""
        return Violation(
            f"It forfeited {self._words_for(result)} ({result.ending}):\n{result.detail}\n{stack}",
            FIXES.get(result.ending, FIXES["error"]),
        )

    def _words_for(self, result: Result) -> str:
        seat = "first" if result.p1 == self._label else "second"
        return f"game {result.number}, in the {seat} seat"

    def _difference(self, results: Sequence[Result]) -> str | None:
        for before, after in zip_longest(self._first, results):
            if (one := before.course) != (other := after.course):
                ending = f"\n{after.detail}" if after.detail else ""
                summaries = [f"{a}:{b} after {steps:,} steps" for a, b, steps, *_ in (one, other)]
                how = ", then ".join(dict.fromkeys(summaries))
                return f"{self._words_for(before)}, went another way ({how}).{ending}"
        return None

    def _times(self, *results: Result) -> TimeHistogram:
        histogram = TimeHistogram()
        for result in results:
            histogram.add(result.p1_times if result.p1 == self._label else result.p2_times)
        return histogram
