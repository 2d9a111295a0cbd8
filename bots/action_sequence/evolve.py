"""The evolution loop, which saves checkpoints and then the archive."""

import logging
import shlex
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from sparring.bots.action_sequence.archive import (
    Archive,
    EvolvedSequence,
    Generation,
    action_named,
    tables_hash,
    write_archive,
)
from sparring.bots.action_sequence.combo_fitness import ComboFitnessHost
from sparring.bots.action_sequence.documents import read_document, write_document
from sparring.bots.action_sequence.fitness import FitnessHost
from sparring.bots.action_sequence.genetics import Chromosome, ComboEvolution, Evolution
from sparring.bots.action_sequence.settings import Settings
from sparring.core import InputError
from sparring.core.event import Entrant, Event, plan_event
from sparring.core.pool import Cluster, checked_workers, task_workers
from sparring.core.registry import installed
from sparring.core.store import FileFormat
from sparring.fightingice import Tables

CHECKPOINT = FileFormat("action-sequence checkpoint")
SAVE_SECONDS = 1
_EVOLUTIONS = {"paper": Evolution, "improved": ComboEvolution}
_HOSTS = {"paper": FitnessHost, "improved": ComboFitnessHost}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EvolutionPlan:
    """An evolution whose every name and option has been checked. Make one with `plan_evolution`."""

    settings: Settings
    event: Event
    """The terms of each trial. The first entrant is a placeholder for the chromosome."""
    tables: Tables
    command: str

    @property
    def identity(self) -> dict[str, Any]:
        """What a resumed run must share with its checkpoint. The generations may differ."""
        settings = msgspec.structs.asdict(self.settings)
        del settings["generations"]
        facts = {**self.event.settings, **settings, "opponent's code": self.event.entrants[1].code}
        return dict(msgspec.json.decode(msgspec.json.encode(facts)))

    def made(self, archive: Archive) -> bool:
        """Whether this plan would produce that archive."""
        ours = self.command, tables_hash(self.tables.character())
        return (archive.command, archive.tables) == ours


class EvolutionCheckpoint(msgspec.Struct, frozen=True):
    """An evolution between two generations. It is plain data, so any process can load it."""

    identity: dict[str, Any]
    population: list[EvolvedSequence]
    best: list[EvolvedSequence]
    logbook: list[Generation]


def plan_evolution(settings: Settings, options: Mapping[str, Any] | None = None) -> EvolutionPlan:
    """Check the settings and the game's `options`. A second character is the opponent's."""
    actions = tuple(action_named(name).name for name in settings.actions)
    settings = msgspec.structs.replace(settings, actions=actions)
    options = dict(options or {})
    entrants = Entrant("chromosome", "random"), Entrant("opponent", settings.opponent)
    event = plan_event(
        "fightingice", entrants, options={**options, "rounds": settings.rounds}, seed=settings.seed
    )
    game: Any = installed().game("fightingice", event.settings)
    tables = game.terms(*(each.label for each in entrants)).tables
    return EvolutionPlan(settings, event, tables[0], _command(settings, options, tables))


def evolve(
    job: EvolutionPlan,
    out: Path,
    *,
    workers: int | None = None,
    cluster: str | Cluster | None = None,
    on_generation: Callable[[int], None] = lambda done: None,
) -> Archive:
    """Evolve, going on from `out`'s checkpoint if it has one, and save the archive as `out`."""
    if out.is_dir():
        raise InputError(f"{out} is a folder: name a file for the archive.")
    checkpoint = checkpoint_of(out)
    evolution = _EVOLUTIONS[job.settings.method](job.settings)
    if checkpoint.exists():
        _resume(evolution, job, checkpoint)
    workers = min(checked_workers(workers), job.settings.population)
    with task_workers(
        job.event, _HOSTS[job.settings.method], "opponent", workers=workers, cluster=cluster
    ) as measure:
        out.parent.mkdir(parents=True, exist_ok=True)
        saved = -float("inf")
        while len(evolution.logbook) < job.settings.generations:
            evolution.advance(measure)
            if time.monotonic() - saved >= SAVE_SECONDS:
                write_document(checkpoint, CHECKPOINT, _checkpoint(job, evolution))
                saved = time.monotonic()
            on_generation(len(evolution.logbook))
    archive = _archive(job, evolution)
    write_archive(out, archive)
    checkpoint.unlink(missing_ok=True)
    return archive


def checkpoint_of(out: Path) -> Path:
    """Return the path of the checkpoint for an archive."""
    return out.with_name(out.name + ".checkpoint")


def _logbook(evolution: Evolution) -> list[Generation]:
    return [Generation(**line) for line in evolution.logbook]


def _checkpoint(job: EvolutionPlan, evolution: Evolution) -> EvolutionCheckpoint:
    population = [chromosome.sequence() for chromosome in evolution.population]
    return EvolutionCheckpoint(job.identity, population, evolution.best(), _logbook(evolution))


def _resume(evolution: Evolution, job: EvolutionPlan, file: Path) -> None:
    saved = read_document(file, CHECKPOINT, EvolutionCheckpoint)
    changed = [name for name, value in job.identity.items() if saved.identity.get(name) != value]
    if len(saved.logbook) > job.settings.generations:
        changed.append("generations")
    if changed:
        raise InputError(
            f"{file} is of an unfinished evolution that differs in {', '.join(changed)}."
            " Run that again, choose another --out, or delete the checkpoint."
        )
    evolution.population = [Chromosome(each.actions, each.fitness) for each in saved.population]
    best = [Chromosome(each.actions, each.fitness) for each in saved.best]
    if not (saved.logbook and evolution.could_have(evolution.population, best)):
        raise InputError(f"{file} is damaged: its chromosomes do not fit its settings. Delete it.")
    evolution.remember(best)
    for line in saved.logbook:
        evolution.logbook.record(**msgspec.structs.asdict(line))
    log.info("Resuming from %s, after generation %d.", file, len(saved.logbook))


def _archive(job: EvolutionPlan, evolution: Evolution) -> Archive:
    best = tuple(evolution.best())
    chosen = tuple(each for each in best[: job.settings.keep] if each.fitness > 0)
    return Archive(
        job.tables.name,
        tables_hash(job.tables.character()),
        job.command,
        job.settings,
        chosen,
        best[len(chosen) :],
        tuple(_logbook(evolution)),
    )


def _command(settings: Settings, options: Mapping[str, Any], tables: tuple[Tables, Tables]) -> str:
    """Return the command line for these settings, without defaults or local paths."""
    usual = Settings.of(settings.method)
    names = [*dict.fromkeys(each.name for each in tables)]
    flags = {**options, "character": names}
    if "data" in options:
        flags["data"] = "DIR"
    if settings.method != "paper":
        flags["method"] = settings.method
    for name, value in msgspec.structs.asdict(settings).items():
        if value != getattr(usual, name) or name == "seed":
            flags[name] = value
    words = ["sparring", "evolve"]
    for name, value in flags.items():
        values = value if isinstance(value, list | tuple) else [value] * (value is not True)
        words += [f"--{name.replace('_', '-')}", *map(str, values)]
    return shlex.join(words)
