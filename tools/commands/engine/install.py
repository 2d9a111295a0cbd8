"""Download an official engine or the official sounds, or take them from files that you have.

Downloading an engine 7.x brings the sounds too.

examples:
  sparring engine install 4.5
  sparring engine install 7.1 --from DareFightingICE-7.1.zip resource-7.1.zip
  sparring engine install sounds
"""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sparring.core.errors import InputError
from sparring.tools.common.output import progress_bar

SOUNDS = "sounds"
log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("version", metavar="VERSION", help="such as 4.5 or 7.1, or the word sounds")
    source = parser.add_mutually_exclusive_group()
    usage = "folders or zips with the release and its resources"
    source.add_argument(
        "--from", dest="sources", nargs="+", action="extend", type=Path, metavar="PATH", help=usage
    )
    usage = "download from here, in place of the official repository"
    source.add_argument("--mirror", metavar="URL", help=usage)
    parser.add_argument("--again", action="store_true", help="download it even if it is installed")


def run(args: Namespace) -> int:
    """Install the engine. Java is checked last, since the characters are of use without it."""
    from sparring.fightingice import versions
    from sparring.fightingice.characters.roster import folders_in
    from sparring.fightingice.engines.java.install import install
    from sparring.fightingice.engines.java.jvm import check_java

    if args.version == SOUNDS:
        _install_sounds(args)
        return 0
    folder = versions.folder_for(args.version)
    installed = args.version in versions.VERSIONS and versions.is_installed(args.version)
    if args.sources:
        install(args.version, args.sources)
    elif installed and not args.again:
        log.info("It is installed already. To download it anew, add --again.")
    else:
        with progress_bar("Downloading (kB)", None) as advance:
            install(args.version, (), args.mirror or versions.OFFICIAL, _DownloadProgress(advance))
    characters = folders_in(folder / versions.CHARACTERS)
    entries = sorted(jar.stem for jar in (folder / versions.ENTRIES).glob("*.jar"))
    print(f"Engine {args.version} is installed in {folder}")
    print(f"Characters: {', '.join(characters)}")
    print(f"Java entries: {', '.join(entries) or 'none'}")
    if versions.VERSIONS[args.version].protocol == "pyftg" and not args.sources:
        try:
            _install_sounds(args)
        except InputError as error:
            log.warning(
                "The official sounds are left out, since only some bots need them. %s", error
            )
    try:
        print(f"Java {check_java(args.version)} can run it.")
    except InputError as error:
        log.warning("Only its characters can be used so far. %s", error)
        return 1
    return 0


def _install_sounds(args: Namespace) -> None:
    from sparring.fightingice.engines.java.install_sounds import GENERATOR, install_sounds
    from sparring.fightingice.versions import official_sounds_folder

    if args.sources:
        install_sounds(args.sources)
    elif args.again or not official_sounds_folder().is_dir():
        with progress_bar("Downloading the sounds (kB)", None) as advance:
            install_sounds((), args.mirror or GENERATOR, _DownloadProgress(advance))
    print(f"The official sounds are installed in {official_sounds_folder()}")


@dataclass
class _DownloadProgress:
    """Advances our progress bar in kilobytes, through the interface that pooch expects."""

    advance: Callable[[int], None]
    total: int = 0
    _counting: bool = True

    def update(self, size: int) -> None:
        if self._counting:
            self.advance(size // 1024)

    def reset(self) -> None:
        self._counting = False  # pooch goes on to report the whole file again

    def close(self) -> None:
        self._counting = True
