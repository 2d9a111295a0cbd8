"""Two bots written for pyftg, on our simulator and as they are officially run."""

from collections.abc import Iterator

from sparring.fightingice import Terms, find_tables
from sparring.fightingice.versions import is_installed, require_pyftg
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._tournament import time_tournament


def measure() -> Iterator[Figure]:
    """Ours includes start-up and storage; the peer's leaves out the start of Java."""
    require_pyftg()
    from sparring.tools.benchmarks import _pyftg

    name = f"pyftg:{_pyftg.__file__}:Kicker"
    flags = "--bots", name, name, "--rules", "7.1", "--hp", 0, "--rounds", 1, "--workers", 1
    time_tournament(*flags, "--games", 1)  # fills the cache
    seconds, frames = time_tournament(*flags, "--games", 60)
    peer = None
    if is_installed("7.1"):
        tables, bots = find_tables(None, None), [_pyftg.Kicker(), _pyftg.Kicker()]
        taken = _pyftg.play_officially(Terms((tables, tables), "7.1", (0, 0), 1), bots)
        peer = bots[0].frames / taken
    yield Figure("match, pyftg bots", "frames/s", frames / seconds, peer)
