"""The operators, against known answers and their stated rates."""

from collections import Counter
from itertools import combinations, pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.bots.action_sequence.genetics import Chromosome
from sparring.bots.action_sequence.operators import cross, graft, indel, mutate, select


class Cutting(Random):
    def __init__(self, *cuts):
        super().__init__()
        self.cuts = cuts

    def sample(self, population, k):
        assert k == len(self.cuts)
        return self.cuts


def crossed(first, second, cuts, rng):
    return tuple(map("".join, cross(list(first), list(second), cuts, rng)))


@pytest.mark.parametrize("seed", range(5))
def test_three_cuts_in_four_genes_alternate_the_parents(seed):
    assert crossed("ABCD", "abcd", 3, Random(seed)) == ("AbCd", "aBcD")


@pytest.mark.parametrize("cuts", [(2, 5, 6), (6, 2, 5)])
def test_parents_swap_every_other_stretch(cuts):
    assert crossed("ABCDEFGH", "abcdefgh", 3, Cutting(*cuts)) == ("ABcdeFgh", "abCDEfGH")


@given(st.integers(2, 16), st.data(), st.integers())
def test_crossover_conserves_each_places_genes(length, data, seed):
    cuts = data.draw(st.integers(0, length - 1))
    first, second = cross([*range(length)], [*range(100, 100 + length)], cuts, Random(seed))
    assert [sorted(pair) for pair in zip(first, second, strict=True)] == [
        [place, 100 + place] for place in range(length)
    ]
    assert first[0] == 0
    assert sum(abs(one - other) > 1 for one, other in pairwise(first)) == cuts


def test_every_choice_of_cuts_is_as_likely():
    rng = Random(0)
    seen = Counter(crossed("AAAAAA", "bbbbbb", 3, rng)[0] for _ in range(10_000))
    assert len(seen) == len(list(combinations(range(5), 3)))
    assert all(count == pytest.approx(1000, abs=120) for count in seen.values())


def test_mutation_at_its_extremes():
    alleles = [(), "ab", "ab", "a"]
    assert mutate(list("aaba"), alleles, 0, Random(0)) == list("aaba")
    assert mutate(list("aaba"), alleles, 1, Random(0)) == list("abaa")


@pytest.mark.parametrize("rate", [0.01, 0.3])
def test_each_gene_mutates_at_the_rate_to_any_other_allele(rate):
    rng, draws = Random(0), 50_000
    children = [mutate([0, 0, 0], [range(4)] * 3, rate, rng) for _ in range(draws)]
    for genes in zip(*children, strict=True):
        counts = Counter(genes)
        expected = draws * rate / 3
        assert all(
            counts[new] == pytest.approx(expected, abs=4 * expected**0.5) for new in (1, 2, 3)
        )
    both = sum(bool(first and second) for first, second, _ in children)
    assert both == pytest.approx(draws * rate**2, abs=4 * (draws * rate**2) ** 0.5)


def shares(fitnesses, pressure):
    group = [Chromosome([place], fitness) for place, fitness in enumerate(fitnesses)]
    counts = Counter(each[0] for each in select(group, 20_000, pressure, Random(0)))
    return [counts[place] / 20_000 for place in range(len(group))]


def test_selection_at_its_extremes():
    assert shares([-5, 7], 1) == [0, 1]
    assert shares([-5, 7], 0) == [1, 0]


def test_the_fitter_of_two_wins_with_probability_k():
    assert shares([7, -5], 0.9) == pytest.approx([0.9, 0.1], abs=0.01)
    # Each of three is in two of the three pairs.
    assert shares([1, 3, 2], 0.9) == pytest.approx([0.2 / 3, 1.8 / 3, 1 / 3], abs=0.01)
    assert shares([4, 4], 0.9) == pytest.approx([0.5, 0.5], abs=0.015)


@given(st.integers(2, 16), st.integers())
def test_a_graft_keeps_a_start_and_repeats_a_stretch_of_the_donor(length, seed):
    parent, donor = "ABCDEFGHIJKLMNOP"[:length], "abcdefghijklmnop"[:length]
    child = "".join(graft(list(parent), donor, Random(seed)))
    start = child.rstrip(donor)
    stretch = "".join(dict.fromkeys(child[len(start) :]))
    assert 1 <= len(start) < length
    assert parent.startswith(start)
    assert stretch in donor
    assert child == (start + stretch * length)[:length]


@given(st.integers(2, 16), st.integers())
def test_an_indel_keeps_the_first_gene_the_length_and_the_order(length, seed):
    child = indel(list(range(length)), [-1], Random(seed))
    kept = [gene for gene in child if gene >= 0]
    assert (child[0], len(child)) == (0, length)
    assert kept == sorted(set(kept))
    assert len(kept) >= length - 2
