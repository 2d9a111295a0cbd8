"""Plays a regression match, and checks it against its expectations."""

import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing
from dataclasses import dataclass, field
from pathlib import Path

from sparring.core.contracts.result import Result
from sparring.core.errors import InputError
from sparring.core.event import Limits, plan_event
from sparring.core.pool.cluster import Cluster
from sparring.core.registry import installed
from sparring.core.regression.recordings import (
    first_difference,
    playthrough_of,
    read_recording,
    write_recording,
)
from sparring.core.regression.suite import Match, recording_path
from sparring.core.runner import play
from sparring.core.stats.timing import ThinkTimes, TimeHistogram
from sparring.core.tournaments.forfeits import Forfeits, group_forfeits


@dataclass
class MatchReport:
    """How a match went. The figures are the first bot's."""

    name: str
    wins: int = 0
    draws: int = 0
    losses: int = 0
    think_ms: ThinkTimes = field(default_factory=lambda: TimeHistogram().summary())
    seconds: float = 0
    updated: bool = False
    """Whether its recording was written."""
    outdated: bool = False
    """Whether it failed because its recording is missing or different."""
    failures: list[str] = field(default_factory=list)

    @property
    def win_rate(self) -> float:
        """The share of games won, with a draw as half a win."""
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)


class Check:
    """A match whose names and options have been checked, ready to play."""

    def __init__(self, match: Match, owner: Path) -> None:
        """The match's paths start from the folder of `owner`, its suite file or test module."""
        self.match = match
        self.recording = recording_path(owner, match.name)
        self._folder = owner.absolute().parent
        try:
            with chdir(self._folder):
                self.event = plan_event(
                    match.game,
                    match.bots,
                    options=match.options,
                    games=match.games,
                    seed=match.seed,
                    limits=Limits(match.call_seconds, match.memory_mb),
                )
        except InputError as error:
            raise InputError(f"{owner}: Match '{match.name}': {error}") from None

    def run(
        self,
        *,
        update: bool = False,
        workers: int | None = None,
        cluster: str | Cluster | None = None,
        advance: Callable[[int], object] = lambda games: None,
    ) -> MatchReport:
        """Play the match, and compare it with its recording, or with `update` record it."""
        began = time.monotonic()
        if cluster and (file := Path(Cluster.of(cluster).address)).is_file():
            cluster = Cluster.of(cluster)._replace(address=str(file.absolute()))
        tally = _MatchTotals(self.event.entrants[0].label, MatchReport(self.match.name))
        kept: list[Result] = []
        games = play(self.event, workers=workers, cluster=cluster)
        with chdir(self._folder):
            with closing(games):
                for results in games:
                    tally.add(results)
                    kept += results if self.match.recorded else []
                    advance(len(results))
            report = tally.finish()
            if self.match.recorded and not report.failures:
                self._check_recording(sorted(kept), report, update)
        report.failures += self._unmet_expectations(report)
        report.seconds = time.monotonic() - began
        return report

    def _check_recording(self, results: list[Result], report: MatchReport, update: bool) -> None:
        if not all(result.repeatable for result in results):
            report.failures.append(
                "These games do not repeat, so they cannot be recorded. That is so in real time,"
                " with a hosted bot, and with a bot that `sparring check` finds unrepeatable."
                " Expect a min_win_rate of them instead."
            )
            return
        with closing(installed().game(self.event.game, self.event.settings)) as game:
            played = [line for result in results for line in playthrough_of(game, result)]
        recorded = read_recording(self.recording)
        if update and played != recorded:
            write_recording(self.recording, played)
            report.updated = True
        elif recorded is None:
            state = "damaged" if self.recording.exists() else "missing"
            report.failures.append(f"The recording {self.recording} is {state}.")
        elif difference := first_difference(recorded, played):
            report.failures.append(difference)
        report.outdated = played != recorded and not update

    def _unmet_expectations(self, report: MatchReport) -> Iterator[str]:
        match, times = self.match, report.think_ms
        bot, opponent = (entrant.label for entrant in self.event.entrants)
        if match.min_win_rate is not None and report.win_rate < match.min_win_rate:
            yield (
                f"The win rate of {bot} against {opponent} is {report.win_rate:.1%}, under"
                f" {match.min_win_rate:.1%}: {report.wins} won, {report.draws} drawn,"
                f" {report.losses} lost."
            )
        for limit, took, which in [
            (match.max_frame_ms, times.worst, "slowest frame"),
            (match.max_p99_frame_ms, times.p99, "99th percentile of frames"),
        ]:
            if limit is not None and not times.calls:
                yield f"No call of {bot} was timed, so its frame-time limit cannot be checked."
            elif limit is not None and took > limit:
                yield f"The {which} of {bot} took {took:.3g} ms, over the limit of {limit:g} ms."


class _MatchTotals:
    """Adds games up as they come, so that a long match takes no more memory than a short one."""

    def __init__(self, label: str, report: MatchReport) -> None:
        self._label, self._report = label, report
        self._times = TimeHistogram()
        self._forfeits: list[Forfeits] = []

    def add(self, results: list[Result]) -> None:
        times = []
        for result in results:
            is_first = result.p1 == self._label
            lead = (result.p1_score - result.p2_score) * (1 if is_first else -1)
            self._report.wins += lead > 0
            self._report.draws += lead == 0
            self._report.losses += lead < 0
            times.append(result.p1_times if is_first else result.p2_times)
        self._times.add(b"".join(times))
        if forfeits := [
            Forfeits(it.culprit, it.ending, 1, it.number, it.detail) for it in results if it.culprit
        ]:
            self._forfeits = group_forfeits(self._forfeits + forfeits)

    def finish(self) -> MatchReport:
        """A forfeit by either bot fails the match: a broken opponent proves nothing."""
        self._report.think_ms = self._times.summary()
        self._report.failures += map(str, self._forfeits)
        return self._report
