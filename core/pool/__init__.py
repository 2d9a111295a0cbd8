"""Runs games and other tasks in watched child processes, on this machine or on a cluster."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sparring.core.pool.cluster import Cluster
    from sparring.core.pool.host import ChildHost, seed_globals
    from sparring.core.pool.tasks import task_workers
    from sparring.core.pool.workers import checked_workers, play_games

__all__ = ["ChildHost", "Cluster", "checked_workers", "play_games", "seed_globals", "task_workers"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that a run can start its first child before it has loaded numba."""
    for module in ("cluster", "host", "workers", "tasks") if name in __all__ else ():
        if name in (names := vars(import_module(f"{__name__}.{module}"))):
            return names[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
