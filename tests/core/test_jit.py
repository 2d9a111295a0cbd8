"""The compiler's cache."""

import os
import subprocess
import sys

import numpy as np

from sparring.core.jit import compiled
from sparring.core.rng import Rng, random_below

CALLER = """
import logging
logging.basicConfig(level="INFO", format="%(message)s")
from sparring.core.jit import compiled
from rule import damage

@compiled
def combo():
    return 2 * damage()
"""
RULE = """
from sparring.core.jit import compiled
from numbers_of_mine import DAMAGE

@compiled
def damage():
    return DAMAGE
"""


def run(folder, cache):
    done = subprocess.run(
        [sys.executable, "-B", "-c", "import caller; print(caller.combo())"],
        cwd=folder,
        env={**os.environ, "SPARRING_CACHE": str(cache)},
        capture_output=True,
        text=True,
        check=True,
    )
    return int(done.stdout), "Compiling" in done.stderr


def test_an_edited_rule_is_compiled_again_and_nothing_is_written_beside_the_source(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "caller.py").write_text(CALLER)
    (source / "rule.py").write_text(RULE)
    (source / "numbers_of_mine.py").write_text("DAMAGE = 5")
    source.chmod(0o555)
    assert run(source, tmp_path / "cache") == (10, True)
    assert run(source, tmp_path / "cache") == (10, False)
    outdated = list((tmp_path / "cache/numba").iterdir())
    for folder in outdated:
        os.utime(folder, (0, 0))
    (source / "numbers_of_mine.py").write_text("DAMAGE = 7")
    assert run(source, tmp_path / "cache") == (14, True)
    assert [folder.exists() for folder in outdated] == [False, False]
    # With nowhere to cache, it still runs.
    assert run(source, source / "caller.py") == (14, True)
    assert len(list(source.iterdir())) == 3


@compiled
def _count_pairs(rng, draws):
    counts = np.zeros((7, 7))
    for _ in range(draws):
        counts[random_below(rng, 7), random_below(rng, 7)] += 1
    return counts


def test_successive_draws_are_uniform_and_independent():
    chi_squared = ((_count_pairs(Rng(1), 49_000) - 1000) ** 2 / 1000).sum()
    assert 23 < chi_squared < 84  # the 0.1% and 99.9% points for 48 degrees of freedom
