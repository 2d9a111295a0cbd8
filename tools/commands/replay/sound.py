"""Write what the bots heard in a fight, as 48 kHz stereo float32.

examples:
  sparring replay sound results/first --number 3 --out fight.wav
  sparring replay sound game.dat --rules 7.1 --sounds official --out game.wav --starts game.csv
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.tools.common import arguments
from sparring.tools.common.output import print_json


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("file", type=Path, metavar="FILE", help="a results folder, or a .dat file")
    usage = "the game, as in games.csv (default: 0)"
    parser.add_argument("--number", type=int, default=0, metavar="N", help=usage)
    arguments.add_out_argument(parser, "FILE.wav", "where to write the sound")
    usage = "also list each sound that starts"
    parser.add_argument("--starts", type=Path, metavar="FILE.csv", help=usage)
    options = {"character", "data", "rules", "sounds", "music"}
    arguments.add_game_arguments(parser, "fightingice", only=options)
    arguments.add_json_argument(parser)


def run(args: Namespace) -> int:
    """Write the files, unless the simulator disagrees with the recording."""
    from sparring.tools.replays import sound

    sound.check_outputs(args.out, args.starts, args.force)
    recording, verdict = sound.find_recording(args.file, args.number, arguments.game_options(args))
    if verdict.difference:
        difference = f"it differs at {verdict.difference}. {verdict.note or ''}".rstrip()
        print(f"{args.file} has no known sound, since {difference}")
        return 1
    figures = sound.write_wav(recording, args.out)
    if args.starts:
        sound.write_starts(recording, args.starts)
    if args.json:
        print_json(figures)
    else:
        print(f"{args.out}: {figures.seconds:.1f} s, with the sound set {figures.sounds}.")
    return 0
