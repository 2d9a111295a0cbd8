"""Download an official engine into your data folder, or take it from files that you have.

examples:
  sparring engine install 4.5
  sparring engine install 7.1 --from DareFightingICE-7.1.zip resource-7.1.zip
"""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sparring.core.errors import InputError
from sparring.tools.common.output import progress_bar

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("version", metavar="VERSION", help="such as 4.5 or 7.1")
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
    try:
        print(f"Java {check_java(args.version)} can run it.")
    except InputError as error:
        log.warning("Only its characters can be used so far. %s", error)
        return 1
    return 0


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
