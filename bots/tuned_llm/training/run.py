"""The training loop. It scores the student by play as it goes, and keeps the best one."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import msgspec
import numpy as np
import torch

from sparring.bots.tuned_llm.card import CHECKPOINT, FORMAT
from sparring.bots.tuned_llm.model import FightingModel, load_tensors, save_tensors
from sparring.bots.tuned_llm.sampling import TEMPERATURE, sample_legal
from sparring.bots.tuned_llm.training.games import Games, Role
from sparring.bots.tuned_llm.training.learner import Learner
from sparring.bots.tuned_llm.training.settings import TrainingSettings
from sparring.core import InputError, Player

log = logging.getLogger(__name__)

WARM_UP, ANNEAL = 0.01, 0.6
EXPLORATION = 0.8
"""The temperature at which the student plays the games that it learns from."""
TEACHER_PLAYS = 0.1
"""Over this share of the run, the student takes the answering over from the teacher."""
SCORED_AT = 0.25, 0.5, 0.75, 0.9, 1.0
SAVE_SECONDS = 120


class Score(msgspec.Struct):
    """How the student played at one step."""

    step: int
    divergence: float | None
    """The mean divergence from the teacher since the score before, in nats."""
    wins: dict[str, float]
    """The share of rounds won, for each role and opponent."""
    lead: float
    """The mean lead in HP at a round's end. It is less noisy than wins, so it picks the best."""


class Progress(msgspec.Struct):
    """What a checkpoint holds besides tensors."""

    version: int
    identity: dict[str, Any]
    """The settings that a run must share in order to go on from here."""
    scoring: str = ""
    """What the scores were played against. Other scores cannot be compared with them."""
    step: int = 0
    seconds: float = 0
    scores: list[Score] = []

    @property
    def best(self) -> Score:
        """The score of the model that is kept."""
        return max(reversed(self.scores), key=lambda score: score.lead)


class Training:
    """A training run that writes to the folder `out`. It resumes from a checkpoint there."""

    def __init__(
        self,
        model: FightingModel,
        settings: TrainingSettings,
        roles: Sequence[Role],
        opponents: Sequence[tuple[str, Player]],
        out: Path,
    ) -> None:
        self._model, self._settings, self._out = model, settings, out
        self._lineup = roles, opponents, model.card.recipe.latency
        self._learner = Learner(model, settings)
        self._losses: list[torch.Tensor] = []
        identity = msgspec.to_builtins(model.card.recipe) | {
            "base's digest": model.card.base_digest,
            "roles": " ".join(model.card.recipe.roles),
        }
        scoring = f"{settings.rounds} rounds against {settings.against}, seed {settings.seed}"
        self.progress = Progress(FORMAT.version, identity, scoring)
        if (out / CHECKPOINT).exists():
            self._resume(out / CHECKPOINT)

    @property
    def share_done(self) -> float:
        """How far the run is, from 0 to 1, by the clock if it has `minutes` and else by steps."""
        settings, progress = self._settings, self.progress
        if settings.minutes:
            return min(progress.seconds / 60 / settings.minutes, 1)
        return min(progress.step / settings.steps, 1) if settings.steps else 1

    def run(self, workers: int, on_step: Callable[[], None], on_save: Callable[[], None]) -> None:
        """Train to the end. The games play on in threads while the model learns."""
        torch.set_num_threads(workers if self._model.device == "cpu" else 1)
        torch.set_float32_matmul_precision("highest" if self._model.device == "cpu" else "high")
        with ThreadPoolExecutor(workers) as threads:
            if self.share_done < 1:
                self._train(threads, on_step, on_save)
            if not self.progress.scores or self.progress.scores[-1].step < self.progress.step:
                self._score(threads)
                self._save(on_save)

    def _train(
        self, threads: Executor, on_step: Callable[[], None], on_save: Callable[[], None]
    ) -> None:
        settings, progress = self._settings, self.progress
        rng = np.random.default_rng([settings.seed, progress.step])
        count = math.ceil(settings.batch / settings.reuse)
        games = Games(count, *self._lineup, Random(rng.random()))
        questions = games.play(threads)()
        saved = ticked = time.monotonic()
        while (done := self.share_done) < 1:
            self._learner.remember(questions)
            if rng.random() < done / TEACHER_PLAYS:
                logits = self._model.answerer()(questions.words)
                games.answer(sample_legal(logits, questions.legal, EXPLORATION, rng))
            else:
                games.answer(questions.teachers_choices(rng))
            next_questions = games.play(threads)
            rate = min(done / WARM_UP + 0.01, 1, (1 - done) / ANNEAL)
            self._losses.append(self._learner.step(progress.step, rate, rng))
            questions = next_questions()
            now = time.monotonic()
            progress.step += 1
            progress.seconds, ticked = progress.seconds + now - ticked, now
            on_step()
            if scored := any(done < share <= self.share_done for share in SCORED_AT):
                self._score(threads)
            if scored or now - saved >= SAVE_SECONDS:
                self._save(on_save)
                saved = ticked = time.monotonic()

    def _score(self, threads: Executor) -> None:
        """Play the same rounds as at every score, and save the model if it is the best so far."""
        settings, progress = self._settings, self.progress
        rng = np.random.default_rng(settings.seed)
        games = Games(settings.rounds, *self._lineup, Random(settings.seed), scored=True)
        logits = self._model.answerer()
        while len((questions := games.play(threads)()).words):
            games.answer(sample_legal(logits(questions.words), questions.legal, TEMPERATURE, rng))
        points = defaultdict(list)
        for role, opponent, lead in games.results:
            points[f"{role} against {opponent}"].append((1 + np.sign(lead)) / 2)
        wins = {name: fmean(each) for name, each in sorted(points.items())}
        divergence = torch.stack(self._losses).mean().item() if self._losses else None
        score = Score(progress.step, divergence, wins, fmean(it.lead for it in games.results))
        progress.scores.append(score)
        self._losses.clear()
        message = "Step %s: it won %.0f%% of the rounds, with a mean lead of %.0f HP."
        log.info(message, f"{score.step:,}", 100 * fmean(chain(*points.values())), score.lead)
        if progress.best is score:
            self._model.save_difference(self._out)

    def _save(self, on_save: Callable[[], None]) -> None:
        header = {"progress": msgspec.json.encode(self.progress).decode()}
        save_tensors(self._out / CHECKPOINT, self._learner.state(), header)
        on_save()

    def _resume(self, path: Path) -> None:
        tensors, header = load_tensors(path)
        try:
            found = msgspec.json.decode(header.get("progress", ""), type=Progress)
        except msgspec.DecodeError as error:
            raise InputError(f"{path} is damaged: {error}.") from None
        FORMAT.check(found.version, path)
        for name, wanted in self.progress.identity.items():
            if (given := found.identity.get(name)) != wanted:
                raise InputError(
                    f"{path} is the checkpoint of a run whose {name} is {given}, not {wanted}."
                    " Give that run's settings to go on with it, or choose another --out."
                )
        try:
            self._learner.restore(tensors)
        except (KeyError, RuntimeError) as error:
            raise InputError(f"{path} is damaged: {error}.") from None
        if found.scoring != self.progress.scoring:
            found.scoring, found.scores = self.progress.scoring, []
        self.progress = found
