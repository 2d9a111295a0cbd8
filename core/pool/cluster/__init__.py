"""Work on a Dask `distributed` cluster.

`dispatch` hands out games from the runner's side, `worker_plugin` plays them on each Dask worker,
and `job_bundle` carries the users' files between the two.
"""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sparring.core.errors import EngineError, InputError, require
from sparring.core.pool.cluster.fingerprint import check_fingerprints, fingerprints, own_packages

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
log = logging.getLogger(__name__)


class Cluster(NamedTuple):
    """A scheduler's address, with what the user allows to be sent there."""

    address: str
    allowed: tuple[str, ...] = ()
    """Names of hidden files, and of files or options that look like credentials."""

    @staticmethod
    def of(cluster: "str | Cluster") -> "Cluster":
        """The Cluster for an address, which allows nothing extra, or the Cluster that is given."""
        return Cluster(cluster) if isinstance(cluster, str) else cluster


@contextmanager
def connect(address: str) -> Iterator["Client"]:
    """A client of the scheduler at an address or in a scheduler file.

    Its workers run the same sparring as we do. Losing the cluster raises EngineError.
    """
    require("cluster", "distributed", "detect_secrets")
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    with _client_of(address) as client:
        try:
            _check_workers(client)
            yield client
        except KilledWorker as error:
            raise EngineError(f"The cluster's workers keep dying: {error}") from None
        except Exception as error:
            if isinstance(error, CancelledError | CommClosedError) or client.status != "running":
                raise EngineError(f"The scheduler at {address} has gone.") from None
            raise


def _client_of(address: str) -> "Client":
    from distributed import Client

    is_file = Path(address).is_file()
    if not is_file and not address.rpartition(":")[2].isdigit():
        raise InputError(
            f"'{address}' is neither a scheduler file nor an address such as tcp://HOST:8786."
        )
    where = {"scheduler_file" if is_file else "address": address}
    try:
        return Client(**where, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None


def _check_workers(client: "Client") -> None:
    if not client.nthreads():
        log.info("The cluster has no workers yet. Waiting for one.")
    ours = fingerprints(own_packages())
    for worker, theirs in client.run(fingerprints, list(ours), on_error="return").items():
        if isinstance(theirs, ImportError):
            raise InputError(f"Worker {worker} lacks this sparring: install it there ({theirs}).")
        if not isinstance(theirs, Exception):  # one that has just died plays nothing
            check_fingerprints(ours, theirs, worker)
