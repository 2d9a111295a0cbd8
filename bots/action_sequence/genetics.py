"""The genetic algorithm, on DEAP's toolbox."""

from collections.abc import Callable, Iterable
from itertools import cycle, islice
from operator import attrgetter, is_
from random import Random
from statistics import fmean

from deap import base, tools

from sparring.bots.action_sequence import operators
from sparring.bots.action_sequence.archive import EvolvedSequence, Generation
from sparring.bots.action_sequence.fitness import FitnessTrial
from sparring.bots.action_sequence.settings import Settings
from sparring.core.event import derive_seed


# Plain classes: those of DEAP's `creator` exist only in a process that has created them.
class HpLead(base.Fitness):  # type: ignore[misc]
    """The fitness: a chromosome's lead in HP, which is maximised."""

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
    """A population in groups, one for each first gene, and the best that each group has had."""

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

    def advance(self, measure: Callable[[list[FitnessTrial]], list[float]]) -> None:
        """Make and measure the next generation. If measuring fails, nothing has changed."""
        number = len(self.logbook)
        # A seed for each generation, so that a checkpoint needs no generator's state.
        self._rng.seed(derive_seed(self.settings.seed, "generation", number))
        children = self._offspring() if number else self._initial()
        seat = number % 2
        trials = [FitnessTrial(tuple(each), seat, self._rng.getrandbits(48)) for each in children]
        for child, fitness in zip(children, measure(trials), strict=True):
            child.fitness.values = (fitness,)
        self.population = children
        self.remember(children)
        self.logbook.record(**self._statistics.compile(children))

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
            group = [each for each in self.population if each[0] == first]
            offspring: list[Chromosome] = []
            while len(offspring) < len(group):
                offspring += toolbox.mate(*map(toolbox.clone, toolbox.select(group, 2)))
            children += map(toolbox.mutate, offspring[: len(group)])
        return children


def _mean(values: Iterable[float]) -> float:
    return round(fmean(values), 1)
