"""Measure the speed figures of the docs, beside each peer that is installed.

example:
  sparring bench rollouts --json
"""

import importlib
import logging
import pkgutil
from argparse import ArgumentParser, Namespace

from sparring.core.errors import InputError, unknown
from sparring.tools import benchmarks
from sparring.tools.common.arguments import add_json_argument
from sparring.tools.common.output import print_json, print_table

NAMES = [
    module.name.replace("_", "-")
    for module in pkgutil.iter_modules(benchmarks.__path__)
    if not module.name.startswith("_")
]
log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)} (default: all)"
    )
    add_json_argument(parser)


def run(args: Namespace) -> int:
    """Run the benchmarks, one after another."""
    for name in args.names:
        if name not in NAMES:
            raise unknown("benchmark", name, NAMES)
    figures: list[benchmarks.Figure] = []
    for name in args.names or NAMES:
        log.info("Measuring %s.", name)
        try:
            module = importlib.import_module(f"{benchmarks.__name__}.{name.replace('-', '_')}")
            figures += module.measure()
        except InputError as error:
            if args.names:
                raise
            log.warning("%s is left out. %s", name, error)
    if args.json:
        print_json(figures)
    else:
        rows = [(it.name, it.unit, *map(_shown, (it.ours, it.peer, it.ratio))) for it in figures]
        print_table(["Name", "Unit", "Ours", "Peer", "Ratio"], rows, text_columns=2)
    return 0


def _shown(figure: float | None) -> str:
    return "-" if figure is None else f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
