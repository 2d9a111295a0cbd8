"""Kim et al. 2019: evolve sequences, try each alone against mcts, then the winners together.

examples:
  sparring reproduce action-sequence --quick
  sparring reproduce action-sequence --data DIR --character ZEN --seed 1 --out results/zen-1

To finish an interrupted run, give its folder as --out.
"""

from argparse import ArgumentParser, Namespace

from sparring.core.errors import require
from sparring.tools.common import arguments
from sparring.tools.common.out_files import check_figure
from sparring.tools.common.output import print_json


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    arguments.add_results_argument(parser)
    arguments.add_force_argument(parser)
    parser.add_argument("--quick", action="store_true", help="a small version, to try it out")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")
    arguments.add_workers_argument(parser)
    arguments.add_json_argument(parser)
    arguments.add_game_arguments(parser, "fightingice", only={"character", "data", "rules", "hp"})


def run(args: Namespace) -> int:
    """Run the experiment, draw it and report it."""
    require("evolve", "deap", "matplotlib")
    from sparring.tools.papers.action_sequence import experiment, figures

    if args.out:
        for name in figures.SCORES, figures.FITNESS:
            check_figure(args.out / name, args.force)
    size = experiment.QUICK if args.quick else experiment.FULL
    options = arguments.game_options(args)
    findings = experiment.reproduce(size, args.seed, options, args.out, args.workers)
    drawn = figures.draw(findings)
    if args.json:
        print_json({**findings.summary(), "figures": drawn})
    else:
        experiment.print_findings(findings)
        print("Figures:", *drawn)
    return 0
