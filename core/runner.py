"""Plays an event on this machine or on a cluster."""

from collections.abc import Generator, Iterable
from pathlib import Path

from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Event
from sparring.core.pool.cluster import Cluster, connect
from sparring.core.pool.host import Job
from sparring.core.pool.pins import Pins, pinning
from sparring.core.pool.workers import play_games


def play(
    event: Event,
    numbers: Iterable[int] | None = None,
    *,
    workers: int | None = None,
    log_file: Path | None = None,
    cluster: str | Cluster | None = None,
    pins: Pins | None = None,
) -> Generator[list[Result], None, None]:
    """Play games and yield their results: here, or on the workers of a Dask scheduler."""
    if cluster is None:
        yield from play_games(event, numbers, workers=workers, log_file=log_file, pins=pins)
        return

    address, allowed = Cluster.of(cluster)
    with pinning(event.entrants, pins) as pinned, connect(address) as client:
        from sparring.core.pool.cluster.dispatch import play_on_cluster

        yield from play_on_cluster(client, Job(event, pinned, log_file), numbers, allowed)
