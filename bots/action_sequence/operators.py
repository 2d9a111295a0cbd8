"""The genetic operators.

Each draws from the generator that it is given. DEAP's own use Python's global one, so anything
else in the process could change their results.
"""

from collections.abc import Sequence
from itertools import cycle, islice
from random import Random
from typing import Any, TypeVar

Genes = TypeVar("Genes", bound=list[Any])
T = TypeVar("T")

LOOP_SIZES = 2, 6
"""The fewest and most genes in a short stretch that `graft` repeats."""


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


def graft(genes: Genes, donor: Sequence[Any], rng: Random) -> Genes:
    """Replace the genes after a cut, in place, with a stretch of the donor's, repeated to the end.

    The stretch may come from any place, so a loop that one sequence has found can follow any start.
    """
    cut, start = _early_place(1, len(genes), rng), _early_place(0, len(donor), rng)
    size = rng.choice([rng.randint(*LOOP_SIZES), len(donor)])
    genes[cut:] = islice(cycle(donor[start : start + size]), len(genes) - cut)
    return genes


def indel(genes: Genes, alleles: Sequence[Any], rng: Random) -> Genes:
    """Delete and insert a few genes after the first, in place. The end is cut or padded to fit."""
    length, place = len(genes), _early_place(1, len(genes), rng)
    genes[place : place + rng.randint(0, 1)] = rng.choices(alleles, k=rng.randint(0, 2))
    genes[length:] = rng.choices(alleles, k=max(length - len(genes), 0))
    return genes


def _early_place(start: int, stop: int, rng: Random) -> int:
    """Draw a place, favouring early ones, since most combos end before their sequence does."""
    return min(rng.randrange(start, stop), rng.randrange(start, stop))
