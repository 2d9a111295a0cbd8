"""Say why a bot wins and loses, from stored games or the engine's .dat files.

examples:
  sparring analyse results/first --bot my_bot.py:MyBot
  sparring analyse log/replay --bot ReiwaThunder --data data/characters --out scouted.html
"""

import hashlib
import os
import re
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.core.errors import InputError
from sparring.tools.common import arguments
from sparring.tools.common.out_files import check_out, check_page
from sparring.tools.common.output import print_json

MAX_MOMENTS = 100


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    usage = "a results folder; or .dat files, or folders of them"
    parser.add_argument("sources", nargs="+", type=Path, metavar="DIR", help=usage)
    usage = "its label (default: your own bot); in .dat files, its name, P1 or P2"
    parser.add_argument("--bot", metavar="LABEL", help=usage)
    usage = "how many of the costliest moments to list; 0 skips the champion's values (default: 5)"
    parser.add_argument("--moments", type=int, default=5, metavar="N", help=usage)
    usage = "analyse only its first N games (default: 10,000)"
    parser.add_argument("--games", type=int, default=10_000, metavar="N", help=usage)
    arguments.add_out_argument(parser, "PAGE.html", "default: a page in the results folder")
    arguments.add_json_argument(parser)
    arguments.add_game_arguments(parser, "fightingice", only={"data", "rules"})


def run(args: Namespace) -> int:
    """Analyse the games, write the page, and print the figures."""
    from sparring.tools.analysis.output import figures_of, print_analysis
    from sparring.tools.report.pages import is_analysis_page, write_page

    if args.games < 1 or not 0 <= args.moments <= MAX_MOMENTS:
        raise InputError(f"--games must be at least 1, and --moments from 0 to {MAX_MOMENTS}.")
    if args.out:
        check_page(args.out, "analysis page", is_analysis_page, args.force)
    options, results = arguments.game_options(args), _results_among(args.sources)
    if results:
        from sparring.tools.analysis.stored_games import analyse_stored

        if options or len(args.sources) > 1:
            raise InputError("A results folder is analysed alone, and without --data or --rules.")
        bot, page = analyse_stored(results, args.bot, args.games, args.moments)
    else:
        from sparring.tools.analysis.scouting import analyse_files

        files = [file for source in args.sources for file in _dat_files(source)]
        bot, page = analyse_files(files, args.bot, options, args.games, args.moments)
    path = args.out or _page_path(results, bot.label)
    check_out(path, "analysis page", is_analysis_page, args.force)
    write_page(path, page)
    if args.json:
        print_json(figures_of(bot, path))
    else:
        print_analysis(bot, path)
    return 0


def _results_among(sources: list[Path]) -> Path | None:
    """The first source that is a results folder or its database, as the database."""
    from sparring.core.store.database import DATABASE, is_store

    for source in sources:
        if not source.exists():
            raise InputError(f"There is no file or folder {source}.")
        file = source / DATABASE if source.is_dir() else source
        if file.is_file() and is_store(file):
            return file
        if leagues := sorted(str(it.parent) for it in source.glob(f"*/{DATABASE}")):
            raise InputError(f"{source} holds several results. Choices: {', '.join(leagues)}.")
    return None


def _dat_files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    if files := sorted(it for it in source.rglob("*") if it.suffix.lower() == ".dat"):
        return files
    raise InputError(f"{source} holds neither results nor .dat files.")


def _page_path(database: Path | None, label: str) -> Path:
    """Beside the results if it can be, with a name that no other label gets."""
    name = re.sub(r"[^a-z0-9-]+", "-", label.lower())[-40:].strip("-")
    if name != label:
        name += f"-{hashlib.sha256(os.fsencode(label)).hexdigest()[:6]}"
    beside = database and os.access(database.parent, os.W_OK) and database.parent
    return (beside or Path(tempfile.mkdtemp(prefix="sparring-"))) / f"analysis-{name}.html"
