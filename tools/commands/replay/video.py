"""Make an MP4, with sound, or a GIF of a game, a round or some frames.

examples:
  sparring replay video results/first --number 7 --out game.mp4
  sparring replay video results/first --number 7 --round 2 --frames 400..700 --out combo.gif
  sparring replay video log/replay/game.dat --data data/characters --rules 7.1 --out game.mp4
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.core.errors import require
from sparring.tools.common import arguments


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    usage = "a results folder, .dat or .pgn file"
    parser.add_argument("file", type=Path, metavar="SOURCE", help=usage)
    parser.add_argument("--out", type=Path, required=True, metavar="X.mp4|X.gif", help="the video")
    arguments.add_force_argument(parser)
    usage = "the game, as in games.csv (default: 0)"
    parser.add_argument("--number", type=int, default=0, metavar="N", help=usage)
    parser.add_argument("--round", type=int, metavar="R", help="only this round, from 1")
    usage = "only these frames or plies of the round; either end may be left out"
    parser.add_argument("--frames", metavar="FIRST..LAST", help=usage)
    parser.add_argument("--boxes", action="store_true", help="draw the boxes that the rules use")
    usage = "in pixels (default: 768 for MP4, 480 for GIF)"
    parser.add_argument("--width", type=int, metavar="W", help=usage)
    usage = "pictures a second (default: 30 for MP4, 20 for GIF)"
    parser.add_argument("--fps", type=int, metavar="N", help=usage)
    only = {"character", "data", "rules", "sounds", "music"}
    arguments.add_game_arguments(parser, "fightingice", only=only)
    arguments.add_game_arguments(parser, "reversi")


def run(args: Namespace) -> int:
    """Paint and encode the video."""
    require("video", "matplotlib", "quickjs", "imageio_ffmpeg")
    from sparring.tools.replays.video import check_video, pictures_in, write_video
    from sparring.tools.replays.view import load_replay

    check_video(args.out, args.width, args.fps, args.force)
    source = load_replay(args.file, args.number, arguments.game_options(args))
    pictures = pictures_in(source.replay.film, args.round, args.frames)
    write_video(source, pictures, args.out, args.width, args.fps, args.boxes)
    print(args.out)
    return 0
