"""Comparisons of bots whose true gain is known. Run it for the error rates in the manual."""

import sys
from collections import Counter
from random import Random
from statistics import NormalDist
from typing import NamedTuple

from sparring.core import Round
from sparring.core.event import Entrant, Event, Limits
from sparring.core.stats.comparison import NEW, Comparison, schedule_for
from sparring.core.stats.sprt import Sprt


class Played(NamedTuple):
    """As much of a Result as a comparison reads."""

    number: int
    p1: str
    p1_score: int
    p2_score: int
    digest: int
    culprit: str = ""
    rounds: tuple[Round, ...] = ()


def event_with(opponents=0, max_games=1_000_000):
    labels = ["new", "old", *(f"pool{place}" for place in range(opponents))]
    pairs, games = schedule_for(opponents, max_games)
    entrants = tuple(Entrant(label, label) for label in labels)
    return Event("simulated", {}, entrants, tuple(pairs), games, 0, Limits())


def games_of(event, edge, rng, draws=0.2, first_move=0.15):
    """NEW scores 1/2 + `edge` on average, and OLD 1/2 - `edge`. The first seat has it easier."""
    for number in range(event.total):
        repeat, pair = divmod(number, len(event.pairs))
        version, other = event.pairs[pair]
        lead = (edge if version == NEW else -edge) * (-1 if repeat % 2 else 1)
        luck = rng.random() - draws
        scores = (
            (0, 0) if luck < 0 else (1, 0) if luck < 0.5 + lead + first_move - draws / 2 else (0, 1)
        )
        yield Played(
            number, event.entrants[other if repeat % 2 else version].label, *scores, number
        )


def edge_for(elo, model, opponents, draws=0.2, first_move=0.15):
    """From the definitions of the two kinds of Elo."""
    elo /= 2 if opponents else 1
    if model == "logistic":
        return 1 / (1 + 10 ** (-elo / 400)) - 0.5
    ratio = elo / 347.4356  # the edge, over one game's deviation about its seat's mean
    return ratio * (((1 - draws) / 4 - first_move**2) / (1 + ratio**2)) ** 0.5


def fights_of(event, shift, rng, same=0.0):
    """Three rounds with normal leads of deviation 100, moved by `shift` for NEW and against OLD.

    With a pool, a share `same` of OLD's games go just as NEW's did, as when they differ little.
    """
    is_same = False
    for number in range(event.total):
        version, _ = event.pairs[number % len(event.pairs)]
        mean = (shift if version == NEW else -shift) / (1 - same)
        if version == NEW or not is_same:
            is_same = version == NEW and rng.random() < same
            leads = [round(rng.gauss(0 if is_same else mean, 100)) for _ in range(3)]
        scores = sum(it > 0 for it in leads), sum(it < 0 for it in leads)
        rounds = tuple(Round((max(it, 0), max(-it, 0)), 1) for it in leads)
        yield Played(number, event.entrants[version].label, *scores, number, "", rounds)


def shift_for(elo, opponents):
    """The mean lead at which the best of three rounds is won as often as this Elo says."""
    wanted, low, high = 0.5 + edge_for(elo, "logistic", opponents), 0.0, 1.0
    for _ in range(40):
        chance = (low + high) / 2
        is_short = chance**3 + 3 * chance**2 * (1 - chance) < wanted
        low, high = (chance, high) if is_short else (low, chance)
    return 100 * NormalDist().inv_cdf(low)


def error_rates(test, opponents, runs, by=None, same=0.0):
    """How often it says "better" at elo0, and "not better" at elo1; and the mean of games.

    With `by`, the games are fights that have leads, and they are judged by that measure.
    """
    event, rng = event_with(opponents), Random(1)
    verdicts, games = Counter(), 0
    for elo in test.elo0, test.elo1:
        for _ in range(runs):
            comparison = Comparison(event, test, by or "wins")
            if by:
                comparison.add(fights_of(event, shift_for(elo, opponents), rng, same))
            else:
                comparison.add(games_of(event, edge_for(elo, test.model, opponents), rng))
            verdicts[elo, comparison.verdict] += 1
            games += comparison.games
    wrong = verdicts[test.elo0, "better"], verdicts[test.elo1, "not better"]
    return wrong[0] / runs, wrong[1] / runs, games / runs / 2


if __name__ == "__main__":
    by_wins = [
        (Sprt(), 0, None, 0),
        (Sprt(0, 60), 0, None, 0),
        (Sprt(0, 60, alpha=0.01, beta=0.1), 0, None, 0),
        (Sprt(0, 60, model="normalised"), 0, None, 0),
        (Sprt(0, 60), 2, None, 0),
        (Sprt(0, 60, alpha=0.3, beta=0.05), 0, None, 0),
    ]
    fights = [
        (Sprt(), 0, "wins", 0),
        (Sprt(), 0, "hp", 0),
        (Sprt(0, 60), 0, "hp", 0),
        (Sprt(0, 60), 2, "hp", 0),
        (Sprt(), 1, "hp", 0.9),
    ]
    for test, opponents, by, same in fights if sys.argv[2:] == ["fights"] else by_wins:
        rates = "{:.1%} {:.1%} {:.0f} games".format(
            *error_rates(test, opponents, int(sys.argv[1]), by, same)
        )
        print(test, f"pool of {opponents}, by {by or 'wins'}, {same:.0%} same:", rates, flush=True)
