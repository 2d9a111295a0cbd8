"""Events between bots whose true ratings are known. Run it for the coverage in the manual."""

import sys
from itertools import product

import numpy as np

from sparring.core.stats.ratings import rate


def coverage(bots, games, spread, draws, shape, events, seed=0):
    """The share of intervals that hold the truth, and their median width.

    `spread` is the standard deviation of the true Elo, and `draws` their rate between equal bots.
    In the shape "outlier", one bot is `spread` above a field whose deviation is 100.
    """
    rng, covered, widths = np.random.default_rng(seed), [], []
    pairs = bots - 1 if shape == "gauntlet" else None
    one, other = (side[:pairs] for side in np.triu_indices(bots, 1))
    for _ in range(events):
        truth = rng.normal(0, 100 if shape == "outlier" else spread, bots)
        truth[0] += spread if shape == "outlier" else 0
        truth -= truth.mean()
        expected = 1 / (1 + 10 ** ((truth[other] - truth[one]) / 400))
        half = draws * np.minimum(expected, 1 - expected)
        results = rng.multinomial(games, np.c_[expected - half, 2 * half, 1 - expected - half])
        ratings = rate(zip(one.tolist(), other.tolist(), *results.T.tolist(), strict=True))
        covered += [it.low <= truth[bot] <= it.high for bot, it in ratings.items()]
        widths += [it.high - it.low for it in ratings.values()]
    return np.mean(covered), np.median(widths)


if __name__ == "__main__":
    shapes = [(0, "round-robin"), (0.5, "round-robin"), (0, "gauntlet"), (0, "outlier")]
    fields = list(product([2, 3, 5, 8, 15, 30], [2, 10, 100], shapes))
    for spread in 50, 200, 400, 700, 1200, 2000, 3000:
        shares = [
            coverage(bots, games, spread, *shape, int(sys.argv[1]) // bots, seed)[0]
            for seed, (bots, games, shape) in enumerate(fields)
        ]
        worst = fields[np.argmin(shares)]
        print(f"{spread}: mean {np.mean(shares):.1%}, lowest {min(shares):.1%} {worst}", flush=True)
