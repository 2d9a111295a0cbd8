"""Tries someone else's bot: does it load, play and keep the time limit? It need not repeat."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from sparring.core.conformance.bots import BotChecks, check_settings
from sparring.core.conformance.findings import NotChecked, Report, Step, Violation, report_on
from sparring.core.conformance.probe import Probe, open_probe
from sparring.core.contracts.result import Result
from sparring.core.errors import EngineError, InputError
from sparring.core.event import Entrant, Event, Limits, plan_event
from sparring.core.pool.host import CLOSING_SECONDS, Job
from sparring.core.pool.supervisor import Supervisor
from sparring.core.registry import installed


@dataclass(frozen=True)
class Trial:
    """The terms on which bots are tried. Only a fault that is not the bot's raises an error."""

    game: str
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    opponent: str = "random"
    games: int = 2
    frame_ms: float | None = None
    """By default the game's own budget for a step."""

    def __post_init__(self) -> None:
        check_settings(self.games, self.frame_ms)

    def report(self, entrant: Entrant) -> Report:
        """Findings on `loading`, `playing` and the `time limit`."""
        with open_probe() as probe:
            checks = _TrialChecks(probe, self, entrant)
            steps = [
                Step("loading", checks.planning, vital=True),
                Step("playing", checks.playing, vital=True),
                Step("time limit", checks.timing),
            ]
            return report_on(entrant.label, steps)

    def why_broken(self, entrant: Entrant) -> str | None:
        """The cause, if a bot does not load or ends none of its games."""
        with open_probe() as probe:
            checks = _TrialChecks(probe, self, entrant)
            try:
                checks.planning()
                checks.ends_a_game()
            except Violation as violation:
                return violation.detail.rstrip()
        return None


class _TrialChecks(BotChecks):
    """They begin with a brief game, so that a slow bot does not hold the others up."""

    def __init__(self, probe: Probe, trial: Trial, entrant: Entrant) -> None:
        super().__init__(probe, trial.limits.call_seconds, trial.games)
        self._trial, self._entrant, self._label = trial, entrant, entrant.label
        kind = installed().game_class(trial.game)
        self._budget_ms, self._brief_settings = (
            trial.frame_ms or kind.budget_ms,
            kind.brief_settings,
        )

    def planning(self) -> str:
        """It is prepared, imported and admitted to the game."""
        trial = self._trial
        with self._blaming():
            self._event = plan_event(
                trial.game,
                [Entrant(f"the opponent {trial.opponent}", trial.opponent), self._entrant],
                options=trial.options,
                games=trial.games,
                seed=trial.seed,
                limits=trial.limits,
            )
        return "with libraries of its own" if self._event.entrants[1].libraries else ""

    def ends_a_game(self) -> None:
        """It ends the brief game, or one of the full ones."""
        if self._forfeits(self._play_briefly()):
            forfeits = self._forfeits(self._play(self._event))
            if len(forfeits) == self._event.games:
                raise self._violation(forfeits[0])

    def playing(self) -> str:
        """It ends all its games. One that is plainly too slow plays only the brief one."""
        self._first = self._play_briefly() if self._budget_ms else []
        if not self._is_plainly_slow() or self._forfeits(self._first):
            self._first = self._play(self._event)
        if forfeits := self._forfeits(self._first):
            raise self._violation(forfeits[0])
        return f"{sum(each.steps for each in self._first):,} steps"

    def timing(self) -> str:
        """A bot that is late only now and then plays again, in case the machine was busy."""
        try:
            return self.frame_times(None)
        except NotChecked:
            if self._budget_ms:
                raise
            return f"no call over {self._call_seconds:g} s"
        except Violation:
            if self._is_plainly_slow():
                raise
        self._afresh = self._play(self._event)
        return self.frame_times(None)

    def _is_plainly_slow(self) -> bool:
        times = self._times(*self._first).summary()
        return bool(self._budget_ms and times.calls and times.median > self._budget_ms)

    def _play_briefly(self) -> list[Result]:
        settings = {**self._event.settings, **self._brief_settings}
        return self._play(replace(self._event, settings=settings, games=1))

    def _play(self, event: Event) -> list[Result]:
        with self._blaming(), closing(Supervisor(Job(event, log_file=self._probe.log))) as worker:
            results = list(worker.play(range(event.total)))
            worker.close(CLOSING_SECONDS)
        return results

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        """Whatever would stop an event with this bot in it is a finding on the bot."""
        try:
            yield
        except (InputError, EngineError) as error:
            if isinstance(error, InputError) and error.culprit != self._label:
                raise
            raise Violation(str(error), "Mend the cause above.") from None
