"""Searches in which no option matters. Run it to count the false claims in real games."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.tools.tuning.search import Search, Tuning

SALTED = """
from random import Random
from sparring.core import Bot

class Salted(Bot):
    '''Its options change its luck and nothing else, so shared seeds do not give them away.'''
    def __init__(self, a: int = 0, b: float = 0):
        self.rng = Random(f"{self.rng.random()} {a} {b}")
    def act(self, view):
        return self.rng.choice(view.legal_actions)
"""


def false_claims(bot, vary, runs, folder, trials):
    """In how many searches a trial led, and in how many its gain was confirmed."""
    led = claimed = 0
    for seed in range(runs):
        tuning = Tuning(
            "reversi", bot, vary, ["random"], trials, 16, 60, options={"size": 6}, seed=seed
        )
        if confirmation := Search(tuning, workers=1).run(folder / str(seed)):
            led, claimed = led + 1, claimed + confirmation.confirmed
    return led, claimed


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        (file := Path(scratch, "salted.py")).write_text(SALTED)
        runs, vary = int(sys.argv[1]), ["a=0..100", "b=0..1"]
        counts = false_claims(f"{file}:Salted", vary, runs, Path(scratch), trials=5)
    print("A trial led in {} searches, and {} claimed a gain.".format(*counts))
