"""The genetic algorithm, on fitness functions whose optimum is known."""

import random
from collections import Counter
from itertools import takewhile
from operator import eq

import pytest

from sparring.bots.action_sequence.genetics import ComboEvolution, Evolution
from sparring.bots.action_sequence.settings import GENES, Settings
from sparring.core import InputError


def count_kicks(trials):
    return [trial.actions[1:].count("STAND_B") for trial in trials]


def evolved(measure, **settings):
    evolution = Evolution(Settings(**settings))
    for _ in range(evolution.settings.generations):
        evolution.advance(measure)
    return evolution


def test_the_defaults_are_the_papers_24000_rounds():
    generations = []
    evolution = evolved(lambda trials: generations.append(trials) or count_kicks(trials))
    usual = evolution.settings
    assert (usual.selection, usual.cuts, usual.mutation, usual.keep) == (0.9, 3, 0.01, 8)
    assert sum(map(len, generations)) * usual.rounds == 24_000
    assert len(GENES) == 16
    for trials in generations:
        assert Counter(trial.actions[0] for trial in trials) == dict.fromkeys(GENES, 3)
        assert {len(trial.actions) for trial in trials} == {4}
    assert len({trial.seed for trials in generations for trial in trials}) == 2_400
    assert Counter(trials[0].seat for trials in generations) == {0: 25, 1: 25}


def test_it_finds_the_optimum_for_every_first_gene():
    evolution = evolved(count_kicks, actions=GENES[:4], population=42, length=6, mutation=0.05)
    assert {each.actions for each in evolution.best()} == {
        (first, *["STAND_B"] * 5) for first in GENES[:4]
    }
    means = evolution.logbook.select("mean")
    assert means[0] < 2 < 4 < means[-1]


def test_the_improved_evolution_spreads_a_loop_to_every_first_gene_and_never_loses_ground():
    loop = GENES[:3] * 5

    def unbroken(trials):
        return [sum(takewhile(bool, map(eq, actions[1:], loop))) for actions in trials]

    evolution = ComboEvolution(Settings.of("improved", actions=GENES[:8], population=32))
    for _ in range(100):
        evolution.advance(unbroken)
    assert {each.actions for each in evolution.best()} == {(first, *loop) for first in GENES[:8]}
    means = evolution.logbook.select("mean")
    assert means == sorted(means)


def test_the_archive_holds_the_best_ever_measured_and_the_logbook_each_generation():
    rng, seen = random.Random(0), []

    def noise(trials):
        seen.append([(rng.randrange(-(10**9), 10**9), trial.actions) for trial in trials])
        return [fitness for fitness, _ in seen[-1]]

    evolution = evolved(noise)
    best = {actions[0]: (fitness, actions) for fitness, actions in sorted(sum(seen, []))}  # noqa: RUF017
    assert [(each.fitness, each.actions) for each in evolution.best()] == sorted(best.values())[
        ::-1
    ]
    assert evolution.logbook.select("best") == [max(each)[0] for each in seen]
    assert evolution.logbook.select("worst") == [min(each)[0] for each in seen]


def test_the_global_generator_is_neither_read_nor_changed():
    def meddling(trials):
        random.seed()
        return count_kicks(trials)

    state = random.getstate()
    quiet = evolved(count_kicks, mutation=0.3, generations=5)
    assert random.getstate() == state
    assert evolved(meddling, mutation=0.3, generations=5).population == quiet.population
    assert evolved(count_kicks, mutation=0.3, generations=5, seed=1).population != quiet.population


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"mutation": 1.5}, "mutation must be 0 to 1, not 1.5"),
        ({"selection": float("nan")}, "selection must be 0 to 1, not nan"),
        ({"generations": 0}, "generations must be 1 to"),
        ({"length": 17}, "length must be 2 to 16"),
        ({"length": 3}, "3 cuts need a length of 4"),
        ({"population": 31}, "population must be at least 32"),
        ({"actions": ()}, "at least one action"),
        ({"actions": ("STAND_A", "STAND_A")}, "STAND_A twice"),
        ({"method": "improved"}, "cuts and opponent belong to the paper's method"),
        ({"method": "improved", "cuts": 0, "opponent": "mcts"}, "belong to the paper's method"),
    ],
)
def test_an_impossible_parameter_is_named(settings, named):
    with pytest.raises(InputError, match=named):
        Settings(**settings)
