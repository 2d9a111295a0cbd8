"""8x8 Reversi's lines of play to depth 11, checked against the published count."""

import time
from collections.abc import Iterator

from sparring.core import EngineError
from sparring.core.perft import perft
from sparring.plugins.reversi.rules import rules_for
from sparring.tools.benchmarks import Figure

DEPTH, LINES = 11, 212_258_800


def measure() -> Iterator[Figure]:
    """Through the turn-based protocol. The last ply's moves are listed, not played."""
    first = rules_for(8).first
    perft(first, 1)
    began = time.perf_counter()
    lines = perft(first, DEPTH)
    seconds = time.perf_counter() - began
    if lines != LINES:
        raise EngineError(f"Perft {DEPTH} is {LINES:,}, but these rules give {lines:,}.")
    yield Figure(f"perft {DEPTH} = {lines:,}", "lines/s", lines / seconds)
