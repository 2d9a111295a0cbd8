"""The training loop, which saves checkpoints and weights as it goes."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import msgspec
import numpy as np
import torch

from sparring.bots.champion.styles import Style
from sparring.bots.champion.training import league
from sparring.bots.champion.training.checkpoint import (
    Metrics,
    TrainingCheckpoint,
    load_checkpoint,
    save_checkpoint,
)
from sparring.bots.champion.training.collect import Collector, RoundResult
from sparring.bots.champion.training.league import Matchmaker, OpponentPool, Pairing
from sparring.bots.champion.training.learner import (
    PpoLearner,
    PpoParams,
    RolloutBatch,
    fresh_weights,
)
from sparring.bots.champion.training.randomisation import Roster
from sparring.bots.champion.training.settings import LEAGUE, START, TrainingSettings
from sparring.bots.champion.weights import ChampionOrigin, Weights, save_weights
from sparring.core import InputError

LEAST_PARTS, PART_SAMPLES = 8, 8192
"""A batch is collected in parts, so that it does not depend on the number of workers."""
SNAPSHOT_EVERY, EXPLOIT_EVERY, EXPLOITER_UPDATES = 100, 500, 40
LAST_EXPLOITER_SHARE = 0.1
"""The last exploiter gets this share of the run's updates, as the search guards against it."""
SAVE_SECONDS = 120
ANNEAL_SHARE = 0.3
EXPLOITER_PARAMS = PpoParams(lr=1e-3, ent_coef=0.005)
MAGNET_COEF, BARRIER_COEF = 0.08, 0.001
EARLY_STEPS = 600
"""The schedule's first steps suit untrained weights only, so a run with a start skips them."""
STUN_REWARD = 0.004
"""During the early steps, keeping the opponent stunned is rewarded, less and less.

Without that, a run gives up throws for their low damage before it finds the combos after them.
"""
ENTROPY, EXPLOITABILITY, SECONDS = "entropy", "exploitability", "speedrun"


def schedule(update: int, step: int, settings: TrainingSettings) -> PpoParams:
    """Return an update's hyperparameters. Only the final annealing depends on the run's length."""
    anneal = min((settings.updates - update) / (ANNEAL_SHARE * settings.updates), 1)
    lr = 2.2e-3 * (1 + step / 300) ** -0.5 * anneal
    if LEAGUE in settings.against:  # an equilibrium needs entropy to the end
        ent_coef = 0.07 * (1 + step / 100) ** -0.17
        return PpoParams(lr, ent_coef, MAGNET_COEF, BARRIER_COEF, average_rate=1 / (1 + step / 16))
    if settings.against == (START,):
        return PpoParams(min(lr, EXPLOITER_PARAMS.lr), EXPLOITER_PARAMS.ent_coef)
    return PpoParams(lr, ent_coef=0.05 * (1 + step / 100) ** -0.35 * (1 + anneal) / 2)


class Training:
    """A training run that writes `out`. It resumes from the checkpoint beside `out`, if any."""

    def __init__(
        self,
        settings: TrainingSettings,
        roster: Roster,
        start: Weights | None,
        out: Path,
        workers: int,
        device: str,
    ) -> None:
        self.settings, self.out, self._roster = settings, out, roster
        self.checkpoint = out.with_name(f"{out.name}.checkpoint")
        identity = _identity(settings, roster, start)
        self._first_step = EARLY_STEPS if start else 0
        start = start or fresh_weights(np.random.default_rng(settings.seed))
        self.state = TrainingCheckpoint(identity, start, start, ({}, {}), OpponentPool(), [])
        if self.checkpoint.exists():
            self.state = load_checkpoint(self.checkpoint, identity)
        if self.state.update > settings.updates:
            raise InputError(
                f"{self.checkpoint} has {self.state.update:,} updates done already:"
                " ask for that many or more, or choose another --out."
            )
        self._start, self._workers, self._device = start, workers, device
        self._parts = max(LEAST_PARTS, settings.batch // PART_SAMPLES)
        self._collector = Collector(roster, settings.batch // self._parts)

    def run(self, on_update: Callable[[], None], on_save: Callable[[], None]) -> None:
        """Train to the end. Each save writes the weights too, so they can be tried meanwhile."""
        state, settings = self.state, self.settings
        # Two networks learn at once. With a GPU, the workers need every core for their games.
        torch.set_num_threads(max(self._workers // 2, 1) if self._device == "cpu" else 1)
        learner = PpoLearner(state.weights, state.average, self._device)
        learner.policy.load_moments(state.moments[0])
        learner.value.load_moments(state.moments[1])
        saved = time.monotonic()
        with ThreadPoolExecutor(self._workers) as self._threads:
            while state.update < settings.updates:
                self._advance(learner)
                on_update()
                if time.monotonic() - saved >= SAVE_SECONDS:
                    self._save(learner, on_save)
                    saved = time.monotonic()
        self._save(learner, on_save)

    @property
    def _step(self) -> int:
        return self._first_step + self.state.update

    def _advance(self, learner: PpoLearner) -> None:
        state, settings = self.state, self.settings
        params = schedule(state.update, self._step, settings)
        results, entropy = self._update(learner, self._pair, params, f"{state.update}")
        for result in results:
            league.note_result(result.pairing, result.won)
        if not np.isfinite(learner.weights.policy.sum() + learner.weights.value.sum()):
            raise InputError("Training diverged. What was last saved is whole.")
        state.history.append({ENTROPY: entropy, **_metrics_of(results)})
        if LEAGUE in settings.against:
            if state.update % SNAPSHOT_EVERY == 0:
                state.league.admit(league.PAST_SELVES, learner.average())
            if state.update == settings.updates:
                self._exploit(learner.average(), round(LAST_EXPLOITER_SHARE * settings.updates))
            elif state.update % EXPLOIT_EVERY == 0:
                self._exploit(learner.average(), EXPLOITER_UPDATES)

    def _pair(self, rng: Random) -> Pairing:
        opponent = rng.choice(self.settings.against)
        usual = (Style.STANDARD,) if opponent == START else league.USUAL_STYLES
        style = rng.choice([Style[name.upper()] for name in self.settings.style] or usual)
        if opponent == LEAGUE:
            stun = STUN_REWARD * max(1 - self._step / EARLY_STEPS, 0)
            return self.state.league.pair(style, rng)._replace(stun_reward=stun)
        if opponent == START:
            return league.against_weights(self._start, style)
        return Pairing(opponent, style, bot=opponent)

    def _exploit(self, target: Weights, updates: int) -> None:
        """Train an exploiter for the league, and note its share of wins in the second half."""
        exploiter, wins = PpoLearner(target, target, self._device), []
        pairing = league.against_weights(target)._replace(stops_early=True)
        for step in range(updates):
            name = f"{self.state.update} exploiter {step}"
            results, _ = self._update(exploiter, lambda _: pairing, EXPLOITER_PARAMS, name)
            wins += [result.won for result in results if step >= updates // 2]
        if wins:
            self.state.history[-1][EXPLOITABILITY] = round(fmean(wins), 3)
        if updates:
            self.state.league.admit(league.EXPLOITERS, exploiter.weights)

    def _update(
        self, learner: PpoLearner, pair: Matchmaker, params: PpoParams, name: str
    ) -> tuple[list[RoundResult], float]:
        """Collect a batch and learn from it. `name` seeds its random numbers."""
        rng = Random(f"{self.settings.seed} {name}")

        def play_part(seed: int) -> tuple[RolloutBatch, list[RoundResult]]:
            samples, results = self._collector.play(learner.weights, pair, Random(seed))
            return learner.make_batch(samples, np.random.default_rng(seed)), results

        seeds = [rng.getrandbits(64) for _ in range(self._parts)]
        parts = list(self._threads.map(play_part, seeds))
        shuffler = np.random.default_rng(rng.getrandbits(64))
        entropy = learner.learn([batch for batch, _ in parts], params, shuffler, self._threads)
        return [result for _, results in parts for result in results], entropy

    def _save(self, learner: PpoLearner, on_save: Callable[[], None]) -> None:
        state = self.state
        state.weights, state.average = learner.weights, learner.average()
        state.moments = learner.policy.moments(), learner.value.moments()
        save_checkpoint(self.checkpoint, state)
        names = tuple(map(str, self._roster))
        origin = ChampionOrigin(names, state.update, self.settings.seed)
        exploiters = [each.weights.policy for each in state.league.of_kind(league.EXPLOITERS)]
        exploiter = exploiters[-1] if exploiters else self._start.exploiter
        save_weights(
            self.out, Weights(state.average.policy, state.average.value, exploiter), origin
        )
        on_save()


def _metrics_of(results: Sequence[RoundResult]) -> Metrics:
    """Return the win rate against each kind of opponent, and the speedrun's mean seconds."""
    figures = defaultdict(list)
    for result in results:
        if result.pairing.style == Style.SPEEDRUNNING:
            figures[SECONDS].append(result.seconds)
        elif result.pairing.kind != league.ITSELF:
            figures[result.pairing.kind].append(result.won)
    return {kind: round(fmean(each), 3) for kind, each in figures.items()}


def _identity(settings: TrainingSettings, roster: Roster, start: Weights | None) -> dict[str, Any]:
    """Return what a resumed run must share with its checkpoint. `updates` may differ."""

    def digest(data: bytes) -> str:
        return sha256(data).hexdigest()[:12]

    return {
        "batch": settings.batch,
        "seed": settings.seed,
        "against": " ".join(settings.against),
        "style": " ".join(settings.style) or "usual",
        "roster": " ".join(map(str, roster)),
        "hash of tables": digest(msgspec.json.encode([each.tables for each in roster])),
        "start": digest(start.policy.tobytes()) if start else "fresh",
    }
