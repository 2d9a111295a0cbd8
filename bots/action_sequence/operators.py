"""The genetic operators.

Each draws from the generator that it is given. DEAP's own use Python's global one, so anything
else in the process could change their results.
"""

from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

Genes = TypeVar("Genes", bound=list[Any])
T = TypeVar("T")


def cross(first: Genes, second: Genes, cuts: int, rng: Random) -> tuple[Genes, Genes]:
    """Crossover in place at some different points: the parents swap every other stretch."""
    for cut in rng.sample(range(1, len(first)), cuts):
        first[cut:], second[cut:] = second[cut:], first[cut:]
    return first, second


def mutate(genes: Genes, alleles: Sequence[Sequence[Any]], rate: float, rng: Random) -> Genes:
    """With probability `rate` each, change genes in place to another of their place's alleles."""
    for place, choices in enumerate(alleles):
        if len(choices) > 1 and rng.random() < rate:
            genes[place] = rng.choice([each for each in choices if each != genes[place]])
    return genes


def select(individuals: Sequence[T], count: int, pressure: float, rng: Random) -> list[T]:
    """The winners of two-way tournaments, which the fitter wins with probability `pressure`."""
    winners = []
    for _ in range(count):
        pair: list[Any] = rng.sample(individuals, 2)
        weaker, fitter = sorted(pair, key=lambda each: each.fitness)
        winners.append(fitter if rng.random() < pressure else weaker)
    return winners
