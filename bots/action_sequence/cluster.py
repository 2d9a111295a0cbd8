"""Spreads the measuring of fitness over the workers of a Dask cluster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sparring.bots.action_sequence.fitness import Trial
from sparring.bots.action_sequence.trials import Measure, TrialWorker
from sparring.core.pool.cluster import Cluster, connect
from sparring.core.pool.cluster.dispatch import TASKS_PER_THREAD, write_printed
from sparring.core.pool.cluster.worker_plugin import play_batch, stationed
from sparring.core.pool.host import Job


@contextmanager
def measuring_on_cluster(job: Job, cluster: Cluster) -> Iterator[Measure]:
    """Dask measures a lost worker's trials again elsewhere, with the same results."""
    with (
        connect(cluster.address) as client,
        stationed(client, job, TrialWorker, cluster.allowed) as run,
    ):

        def measure(trials: Sequence[Trial]) -> list[float]:
            # In batches, since Dask takes about as long over a task as a trial does.
            tasks = max(1, TASKS_PER_THREAD * sum(client.nthreads().values()))
            size = -(-len(trials) // tasks)
            shares = (trials[start : start + size] for start in range(0, len(trials), size))
            batches = client.gather(
                [client.submit(play_batch, run, it, pure=False) for it in shares]
            )
            write_printed(b"".join(batch.printed for batch in batches), None)
            return [fitness for batch in batches for fitness in batch.results]

        yield measure
