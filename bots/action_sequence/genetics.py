"""The genetic algorithm, on DEAP's toolbox."""

from collections.abc import Callable, Iterable
from itertools import cycle, islice
from operator import attrgetter, is_
from random import Random
from statistics import fmean
from typing import Any

from deap import base, tools

from sparring.bots.action_sequence import operators
from sparring.bots.action_sequence.archive import EvolvedSequence, Generation
from sparring.bots.action_sequence.fitness import FitnessTrial
from sparring.bots.action_sequence.settings import Settings
from sparring.core.event import derive_seed

GRAFT_RATE = 0.65
"""The share of the improved method's children that get a graft. The others get an indel."""


# Plain classes: those of DEAP's `creator` exist only in a process that has created them.
class HpLead(base.Fitness):  # type: ignore[misc]
    """The fitness: the lead in HP that a chromosome gains, which is maximised."""

    weights = (1.0,)


class Chromosome(list[str]):
    """A list of action names, with its fitness."""

    def __init__(self, genes: Iterable[str], fitness: float | None = None) -> None:
        super().__init__(genes)
        self.fitness = HpLead(() if fitness is None else (fitness,))

    def sequence(self) -> EvolvedSequence:
        """Return the chromosome in the form that files store."""
        return EvolvedSequence(tuple(self), self.fitness.values[0])


class Evolution:
    """The paper's evolution: a group for each first gene, and the best that each group has had."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.population: list[Chromosome] = []
        # With `is_`, a chromosome can better its own record.
        self.halls = {first: tools.HallOfFame(1, similar=is_) for first in settings.actions}
        self.logbook = tools.Logbook()
        self._rng = Random()
        # The first place has no alleles, so a child keeps its group's first gene.
        alleles = [(), *[settings.actions] * (settings.length - 1)]

        self._toolbox = base.Toolbox()
        register, rng = self._toolbox.register, self._rng
        register("clone", Chromosome)
        register("select", operators.select, pressure=settings.selection, rng=rng)
        register("mate", operators.cross, cuts=settings.cuts, rng=rng)
        register("mutate", operators.mutate, alleles=alleles, rate=settings.mutation, rng=rng)

        self._statistics = tools.Statistics(lambda chromosome: chromosome.fitness.values[0])
        for name, function in zip(Generation.__struct_fields__, (max, _mean, min), strict=True):
            self._statistics.register(name, function)

    def advance(self, measure: Callable[[list[Any]], list[float]]) -> None:
        """Make and measure the next generation. If measuring fails, nothing has changed."""
        number = len(self.logbook)
        # A seed for each generation, so that a checkpoint needs no generator's state.
        self._rng.seed(derive_seed(self.settings.seed, "generation", number))
        children = self._offspring() if number else self._initial()
        trials = [self._trial(child) for child in children]
        for child, fitness in zip(children, measure(trials), strict=True):
            child.fitness.values = (fitness,)
        self.population = self._survivors(children)
        self.remember(children)
        self.logbook.record(**self._statistics.compile(self.population))

    def remember(self, chromosomes: Iterable[Chromosome]) -> None:
        """Keep any that is the best so far for its first gene."""
        for chromosome in chromosomes:
            self.halls[chromosome[0]].update([chromosome])

    def best(self) -> list[EvolvedSequence]:
        """Return the best sequence for each first gene, fittest first."""
        sequences = (hall[0].sequence() for hall in self.halls.values())
        return sorted(sequences, key=attrgetter("fitness"), reverse=True)

    def could_have(self, population: list[Chromosome], best: list[Chromosome]) -> bool:
        """Whether a stored population and its best chromosomes fit these settings."""
        actions, length = set(self.settings.actions), self.settings.length
        return (
            sorted(each[0] for each in population) == sorted(each[0] for each in self._initial())
            and sorted(each[0] for each in best) == sorted(actions)
            and all(len(each) == length and set(each) <= actions for each in population + best)
        )

    def _initial(self) -> list[Chromosome]:
        actions, places = self.settings.actions, range(1, self.settings.length)
        return [
            Chromosome([first, *(self._rng.choice(actions) for _ in places)])
            for first in islice(cycle(actions), self.settings.population)
        ]

    def _offspring(self) -> list[Chromosome]:
        toolbox = self._toolbox
        children: list[Chromosome] = []
        for first in self.settings.actions:
            group = _group(self.population, first)
            offspring: list[Chromosome] = []
            while len(offspring) < len(group):
                offspring += toolbox.mate(*map(toolbox.clone, toolbox.select(group, 2)))
            children += map(toolbox.mutate, offspring[: len(group)])
        return children

    def _trial(self, child: Chromosome) -> Any:
        """The task that a worker measures a child by."""
        return FitnessTrial(tuple(child), len(self.logbook) % 2, self._rng.getrandbits(48))

    def _survivors(self, children: list[Chromosome]) -> list[Chromosome]:
        return children


class ComboEvolution(Evolution):
    """The improved method's evolution. Its fitness has no noise, so fit parents survive."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._toolbox.register("graft", operators.graft, rng=self._rng)
        self._toolbox.register("indel", operators.indel, alleles=settings.actions, rng=self._rng)

    def _offspring(self) -> list[Chromosome]:
        toolbox, children = self._toolbox, []
        for first in self.settings.actions:
            group = _group(self.population, first)
            for child in map(toolbox.clone, toolbox.select(group, len(group))):
                if self._rng.random() < GRAFT_RATE:
                    toolbox.graft(child, *toolbox.select(self.population, 1))
                else:
                    toolbox.indel(child)
                children.append(toolbox.mutate(child))
        return children

    def _trial(self, child: Chromosome) -> Any:
        return tuple(child)

    def _survivors(self, children: list[Chromosome]) -> list[Chromosome]:
        survivors = []
        for first in self.settings.actions:
            group = _group(children, first)
            # Children come first and so win ties, which lets genes that are not yet played drift.
            survivors += tools.selBest(group + _group(self.population, first), len(group))
        return survivors


def _group(chromosomes: list[Chromosome], first: str) -> list[Chromosome]:
    return [each for each in chromosomes if each[0] == first]


def _mean(values: Iterable[float]) -> float:
    return round(fmean(values), 1)
