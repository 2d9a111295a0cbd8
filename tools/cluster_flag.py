"""`--cluster`, for the commands that can spread their work over machines."""

from argparse import ArgumentParser


def add_cluster_argument(parser: ArgumentParser) -> None:
    """`args.cluster` is None if it is not given."""
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS",
        help="use the workers of a Dask scheduler: tcp://HOST:8786, or its scheduler file",
    )
