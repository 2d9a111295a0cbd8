"""`--cluster`, for the commands that can spread their work over machines."""

from argparse import ArgumentParser, Namespace

from sparring.core.pool.cluster import Cluster


def add_cluster_argument(parser: ArgumentParser) -> None:
    """`--cluster`, and `--allow` for what goes there."""
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS",
        help="use the workers of a Dask scheduler: tcp://HOST:8786, or its scheduler file",
    )
    parser.add_argument(
        "--allow",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="send these to the cluster although they are hidden or look like credentials",
    )


def cluster_of(args: Namespace) -> Cluster | None:
    """None if no cluster is given."""
    return Cluster(args.cluster, tuple(args.allow)) if args.cluster else None
