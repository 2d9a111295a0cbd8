"""Write characters with changed tables, to try a bot on something like the secret ones.

examples:
  sparring vary KESTREL BASALT --amount 0.25 --seed 1 --out changed
  sparring tournament --data changed --character KESTREL --bots champion mcts

Each attack's timings, range, damage and cost are moved separately.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from random import Random

from sparring.core import InputError
from sparring.tools.common import arguments

MOST = 0.9


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("names", nargs="+", metavar="CHARACTER")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for --data")
    arguments.add_force_argument(parser)
    parser.add_argument("--data", type=Path, metavar="DIR", help="where your own characters are")
    usage = "the rule set whose official tables are varied (default: 4.5)"
    parser.add_argument("--rules", default="4.5", metavar="4.5|7.1", help=usage)
    parser.add_argument(
        "--amount", type=float, default=0.25, metavar="F", help="the largest change (default: 0.25)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")


def run(args: Namespace) -> int:
    """Write them all, or none."""
    if not 0 <= args.amount <= MOST:
        raise InputError(f"--amount is a fraction from 0 to {MOST}, not {args.amount}.")

    from sparring.fightingice.characters.roster import find_tables
    from sparring.fightingice.characters.table_files import write_tables
    from sparring.fightingice.characters.variants import vary

    originals = [find_tables(name, args.data, args.rules) for name in args.names]
    taken = {each.name.upper(): each for each in args.out.glob("*")}
    for tables in originals:
        if (folder := taken.get(tables.name)) and not (args.force and folder.is_dir()):
            advice = ", or give --force to replace its tables" * folder.is_dir()
            raise InputError(f"{folder} exists already: choose another --out{advice}.")
    for tables in originals:
        rng = Random(f"{args.seed} {tables.name}")
        folder = taken.get(tables.name, args.out / tables.name)
        write_tables(folder, vary(tables, args.amount, rng))
    print(f"Play them with --data {args.out}" + f" --rules {args.rules}" * (args.rules != "4.5"))
    return 0
