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

from sparring.bots.champion.training import league
from sparring.bots.champion.training.checkpoint import (
    Metrics,
    TrainingCheckpoint,
    load_checkpoint,
    save_checkpoint,
)
from sparring.bots.champion.training.collect import Collector, RoundResult
from sparring.bots.champion.training.league import Matchmaker, OpponentPool, Pairing, Snapshot
from sparring.bots.champion.training.learner import (
    PpoLearner,
    PpoParams,
    RolloutBatch,
    fresh_weights,
)
from sparring.bots.champion.training.settings import TrainingSettings
from sparring.bots.champion.weights import ChampionOrigin, Weights, save_weights
from sparring.core import InputError
from sparring.fightingice import Tables

PARTS = 8
"""A batch is collected in this many parts, so that it does not depend on the number of workers."""
SNAPSHOT_EVERY, EXPLOIT_EVERY, EXPLOITER_UPDATES = 100, 400, 32
SAVE_SECONDS = 120
ANNEAL_SHARE = 0.3
EXPLOITER_PARAMS = PpoParams(lr=6e-4, ent_coef=0.005)
TARGET, ENTROPY = "its target", "entropy"


def schedule(update: int, updates: int) -> PpoParams:
    """Return an update's hyperparameters. Only the final annealing depends on the run's length."""
    anneal = min((updates - update) / (ANNEAL_SHARE * updates), 1)
    return PpoParams(
        lr=1.5e-3 * (1 + update / 300) ** -0.5 * anneal,
        ent_coef=0.05 * (1 + update / 100) ** -0.35 * (1 + anneal) / 2,
    )


class Training:
    """A training run that writes `out`. It resumes from the checkpoint beside `out`, if any."""

    def __init__(
        self,
        settings: TrainingSettings,
        roster: Sequence[Tables],
        start: Weights | None,
        out: Path,
        workers: int,
        device: str,
    ) -> None:
        self.settings, self.out, self._roster = settings, out, roster
        self.checkpoint = out.with_name(f"{out.name}.checkpoint")
        identity = _identity(settings, roster, start)
        start = start or fresh_weights(np.random.default_rng(settings.seed))
        self.state = TrainingCheckpoint(identity, start, ({}, {}), OpponentPool(), [])
        if self.checkpoint.exists():
            self.state = load_checkpoint(self.checkpoint, identity)
        if self.state.update > settings.updates:
            raise InputError(
                f"{self.checkpoint} has {self.state.update:,} updates done already:"
                " ask for that many or more, or choose another --out."
            )
        self._start, self._workers, self._device = start, workers, device
        self._collector = Collector(roster, settings.batch // PARTS)

    def run(self, on_update: Callable[[], None], on_save: Callable[[], None]) -> None:
        """Train to the end. Each save writes the weights too, so they can be tried meanwhile."""
        state, settings = self.state, self.settings
        torch.set_num_threads(max(self._workers // 2, 1))  # two networks learn at once
        learner = PpoLearner(state.weights, self._device)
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

    def _advance(self, learner: PpoLearner) -> None:
        state, settings = self.state, self.settings
        params = schedule(state.update, settings.updates)
        pair: Matchmaker = state.league.pair
        if settings.against == "start":
            params = PpoParams(*map(min, params, EXPLOITER_PARAMS))
            pair = _only(_versus(self._start))
        elif settings.against == "mcts":
            pair = _only(league.SPEEDRUN_ONLY)
        results, entropy = self._update(learner, pair, params, f"{state.update}")
        for result in results:
            league.note_result(result.pairing, result.won)
        if not np.isfinite(learner.weights.policy.sum() + learner.weights.value.sum()):
            raise InputError("Training diverged. What was last saved is whole.")
        state.history.append({ENTROPY: entropy, **_metrics_of(results)})
        if settings.against == "league":
            if state.update % SNAPSHOT_EVERY == 0:
                state.league.admit(league.PAST_SELVES, learner.weights)
            if state.update % EXPLOIT_EVERY == 0:
                state.league.admit(league.EXPLOITERS, self._exploiter_of(learner.weights))

    def _exploiter_of(self, weights: Weights) -> Weights:
        exploiter, pair = PpoLearner(weights, self._device), _only(_versus(weights))
        for step in range(EXPLOITER_UPDATES):
            self._update(exploiter, pair, EXPLOITER_PARAMS, f"{self.state.update} exploiter {step}")
        return exploiter.weights

    def _update(
        self, learner: PpoLearner, pair: Matchmaker, params: PpoParams, name: str
    ) -> tuple[list[RoundResult], float]:
        """Collect a batch and learn from it. `name` seeds its random numbers."""
        rng = Random(f"{self.settings.seed} {name}")

        def play_part(seed: int) -> tuple[RolloutBatch, list[RoundResult]]:
            samples, results = self._collector.play(learner.weights, pair, Random(seed))
            return learner.make_batch(samples), results

        parts = list(self._threads.map(play_part, [rng.getrandbits(64) for _ in range(PARTS)]))
        shuffler = np.random.default_rng(rng.getrandbits(64))
        entropy = learner.learn([batch for batch, _ in parts], params, shuffler, self._threads)
        return [result for _, results in parts for result in results], entropy

    def _save(self, learner: PpoLearner, on_save: Callable[[], None]) -> None:
        state = self.state
        state.weights = learner.weights
        state.moments = learner.policy.moments(), learner.value.moments()
        save_checkpoint(self.checkpoint, state)
        names = tuple(tables.name for tables in self._roster)
        origin = ChampionOrigin(names, state.update, self.settings.seed)
        save_weights(self.out, state.weights, origin)
        on_save()


def _versus(weights: Weights) -> Pairing:
    return Pairing(TARGET, snapshot=Snapshot(TARGET, weights))


def _only(pairing: Pairing) -> Matchmaker:
    return lambda _: pairing


def _metrics_of(results: Sequence[RoundResult]) -> Metrics:
    """Return the win rate against each kind of opponent, and the speedrun's mean seconds."""
    figures = defaultdict(list)
    for result in results:
        kind = result.pairing.kind
        if kind != league.ITSELF:
            figures[kind].append(result.seconds if kind == league.SPEEDRUN else result.won)
    return {kind: round(fmean(each), 3) for kind, each in figures.items()}


def _identity(
    settings: TrainingSettings, roster: Sequence[Tables], start: Weights | None
) -> dict[str, Any]:
    """Return what a resumed run must share with its checkpoint. `updates` may differ."""

    def digest(data: bytes) -> str:
        return sha256(data).hexdigest()[:12]

    return {
        **{name: it for name, it in msgspec.structs.asdict(settings).items() if name != "updates"},
        "roster": " ".join(tables.name for tables in roster),
        "hash of tables": digest(msgspec.json.encode(roster)),
        "start": digest(start.policy.tobytes()) if start else "fresh",
    }
