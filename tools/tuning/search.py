"""Plays the trials, each as an event in a results folder of its own, and then the confirmation."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from sparring.core import InputError
from sparring.core.contracts.result import Result
from sparring.core.event import Entrant, Event, Limits, derive_seed, plan_event
from sparring.core.pool.cluster import Cluster
from sparring.core.pool.inspection import with_player
from sparring.core.pool.pins import Pins, pinning
from sparring.core.stats.comparison import (
    Comparison,
    checked_measure,
    half_points_of,
    schedule_for,
)
from sparring.core.stats.leads import MIN_SAMPLES, leads_of
from sparring.core.stats.sprt import Sprt
from sparring.core.store import Store, write_store
from sparring.core.store.database import DATABASE
from sparring.core.tournaments.forfeits import Forfeits, stored_forfeits
from sparring.tools.common.output import progress_bar
from sparring.tools.comparisons import results_of, warn_of_duplicates, write_outputs
from sparring.tools.runs import REPORT, check_results_folder
from sparring.tools.tuning.history import HISTORY, History, Trial, is_hopeless
from sparring.tools.tuning.sampling import suggest
from sparring.tools.tuning.space import Value, name_with, read_space

TUNED, UNTUNED = "tuned", "untuned"
"""Every trial has the one label, so that all are held to one version of the bot's files."""
MAX_TRIALS = 10_000
CONFIDENCE = 0.99
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tuning:
    """A search as users describe it."""

    game: str
    bot: str
    vary: Sequence[str]
    against: Sequence[str]
    trials: int
    games: int
    """The most games of a trial against each opponent."""
    confirm: int
    """The games that the winner and the untuned bot each play against each opponent."""
    by: str = "hp"
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        checked_measure(self.by)
        if not self.vary:
            raise InputError("Name an option to vary, as in --vary reach=100..300.")
        if not self.against:
            raise InputError("Name the opponents, as in --against random.")
        if not 1 <= self.trials <= MAX_TRIALS:
            raise InputError(f"--trials must be 1 to {MAX_TRIALS:,}, not {self.trials}.")
        for flag, games, least in (
            ("games", self.games, 2),
            ("confirm", self.confirm, 2 * MIN_SAMPLES),
        ):
            if games < least or games % 2:
                raise InputError(f"--{flag} must be even, and at least {least}, not {games}.")


@dataclass(frozen=True)
class Confirmation:
    """How the winner did against the untuned bot, on seeds that no trial has met."""

    confirmed: bool
    """Whether the gain's whole interval lies above 0."""
    gains: dict[str, Any]
    games: int
    faults: list[Forfeits]
    folder: Path


class Search:
    """Making one checks every name and option, and writes nothing."""

    def __init__(
        self, tuning: Tuning, workers: int | None = None, cluster: Cluster | None = None
    ) -> None:
        self.tuning, self._workers, self._cluster = tuning, workers, cluster
        self._first = self._plan_trial({})
        self._plan_confirmation({}, 0)
        bot = self._first.entrants[0]
        space, start = with_player(bot, tuning.game, read_space, tuning.bot, tuning.vary)
        self.history = History(space=space, by=tuning.by, games=tuning.games, trials=[Trial(start)])

    @property
    def best_bot(self) -> str:
        """The bot's name, with the options of the leading trial."""
        leader = self.history.leader
        return name_with(self.tuning.bot, self.history.trials[leader].options if leader else {})

    def run(self, folder: Path) -> Confirmation | None:
        """Play what the folder lacks. If trial 0 leads or has failed, nothing is confirmed."""
        check_results_folder(folder)
        is_taken = (folder / REPORT).exists() and not (folder / HISTORY).exists()
        if is_taken or (folder / DATABASE).exists():
            raise InputError(f"{folder} holds other results: choose a new --out folder.")
        self.history.resumed(folder)  # a refusal must come before the store takes the new --games
        # Trial 0 stays open, which locks the search, and refuses other bots, code or settings.
        with (
            write_store(folder / "trials" / "0", self._first) as first,
            pinning(first.event.entrants) as pins,
        ):
            history = self.history = self.history.resumed(folder)
            history.save(folder)
            if history.trials[0].state == "running":
                with progress_bar("Untuned", None):
                    self._play_trial(history.trials[0], first, pins, [])
                history.save(folder)
            if history.trials[0].fault:
                return None
            self._play_trials(folder, pins)
            return self._confirm(folder, pins) if history.leader else None

    def _play_trials(self, folder: Path, pins: Pins) -> None:
        history, total = self.history, self.tuning.trials
        done = sum(trial.state != "running" for trial in history.trials[1:])
        with progress_bar("Trials", max(total, done), done) as advance:
            for number in range(done + 1, total + 1):
                if number == len(history.trials):
                    seed = derive_seed(self.tuning.seed, "trial", number)
                    history.trials.append(Trial(suggest(history, seed)))
                    history.save(folder)
                trial = history.trials[number]
                self._try(number, folder / "trials" / str(number), pins)
                history.save(folder)
                name = name_with(self.tuning.bot, trial.options)
                if trial.fault:
                    log.warning(
                        "Trial %d, %s, failed: %s", number, name, trial.fault.splitlines()[-1]
                    )
                elif history.leader == number:
                    log.info("Trial %d leads: %s", number, name)
                advance(1)

    def _try(self, number: int, folder: Path, pins: Pins) -> None:
        *earlier, trial = self.history.trials[: number + 1]
        if any(it.options == trial.options for it in earlier):
            trial.state = "duplicate"
            return
        try:
            event = self._plan_trial(trial.options)
        except InputError as error:
            self._plan_trial({})  # this raises if the options are not to blame
            trial.state, trial.fault = "failed", str(error)
            return
        with write_store(folder, event) as store:
            self._play_trial(trial, store, pins, earlier[self.history.leader].scores)

    def _play_trial(self, trial: Trial, store: Store, pins: Pins, best: list[float]) -> None:
        """Judge games in the schedule's order, so that the number of workers changes nothing."""
        scores: list[float] = []
        with closing(results_of(store, self._workers, self._cluster, pins)) as batches:
            games = _in_order(chain.from_iterable(batches))
            for _ in range(self.tuning.games // 2):
                cycle = list(islice(games, 2 * len(store.event.pairs)))
                if lost := next((it for it in cycle if it.culprit), None):
                    culprit = store.event.entrants[0].bot if lost.culprit == TUNED else lost.culprit
                    fault = Forfeits(culprit, lost.ending, 1, lost.number, lost.detail)
                    trial.state, trial.fault = "failed", str(fault)
                    return
                scores.append(fmean(map(self._score, cycle)))
                if len(scores) < len(best) and is_hopeless(scores, best):
                    break
        trial.state, trial.scores = "stopped" if len(scores) < len(best) else "complete", scores

    def _score(self, result: Result) -> float:
        if self.tuning.by == "wins":
            return half_points_of(result, TUNED) / 2
        return fmean(leads_of(result, TUNED))

    def _confirm(self, folder: Path, pins: Pins) -> Confirmation:
        leader = self.history.leader
        event = self._plan_confirmation(self.history.trials[leader].options, leader)
        comparison = Comparison(event, Sprt(), self.tuning.by, stops=False)
        place = folder / f"confirmation-{leader}"
        with write_store(place, event) as store:
            games = results_of(store, self._workers, self._cluster, pins)
            with closing(games), progress_bar("Confirming", event.total, relative=False) as show:
                for results in games:
                    comparison.add(results)
                    show(comparison.games)
                    if comparison.finished:
                        break
            write_outputs(store, "report")
            faults = stored_forfeits(store) if comparison.forfeited else []
        warn_of_duplicates(comparison)
        gains, name = comparison.gains(CONFIDENCE), "elo" if self.tuning.by == "wins" else "lead"
        is_sound = not faults and len(comparison.leads) >= MIN_SAMPLES
        confirmed = is_sound and gains[name] > gains[f"{name}_margin"]
        return Confirmation(confirmed, gains, comparison.games, faults, place)

    def _plan_trial(self, options: Mapping[str, Value]) -> Event:
        versions = [Entrant(TUNED, name_with(self.tuning.bot, options))]
        pairs = [(0, 1 + place) for place in range(len(self.tuning.against))]
        return self._plan(versions, pairs, self.tuning.games, "trials")

    def _plan_confirmation(self, options: Mapping[str, Value], trial: int) -> Event:
        bot, opponents = self.tuning.bot, len(self.tuning.against)
        versions = [Entrant(TUNED, name_with(bot, options)), Entrant(UNTUNED, bot)]
        pairs, games = schedule_for(opponents, 2 * opponents * self.tuning.confirm)
        return self._plan(versions, pairs, games, f"confirmation {trial}")

    def _plan(
        self, versions: list[Entrant], pairs: list[tuple[int, int]], games: int, purpose: str
    ) -> Event:
        tuning = self.tuning
        # In a list with a value for each bot, the first stands for every version of the tuned one.
        options = {
            name: it[:1] * len(versions) + it[1:] if isinstance(it, list) and it[1:] else it
            for name, it in tuning.options.items()
        }
        event = plan_event(
            tuning.game,
            [*versions, *tuning.against],
            options=options,
            pairs=pairs,
            games=games,
            seed=derive_seed(tuning.seed, purpose),
            limits=tuning.limits,
        )
        return replace(event, shared_seeds=True)


def _in_order(results: Iterable[Result]) -> Iterator[Result]:
    """Games that come in any order, as the schedule has them."""
    waiting, number = {}, 0
    for result in results:
        waiting[result.number] = result
        while number in waiting:
            yield waiting.pop(number)
            number += 1
