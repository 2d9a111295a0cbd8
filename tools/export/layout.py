"""Where the user's files lie in an entry, without the names of the folders above them."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path, PurePosixPath

from sparring.core.files import absolute
from sparring.core.files.sources import imports_in

FOLDER = PurePosixPath("bot")


class Layout:
    """Paths from one file to another, and from the working folder, keep their meaning.

    A folder outside the project gets a number for a name, unless the bot may ask for it by name.
    """

    def __init__(
        self,
        paths: Collection[Path],
        movable: Collection[Path],
        homes: Collection[Path],
        names: Collection[str],
    ) -> None:
        """The bot reaches `movable` paths only by its options, and may ask for folders by `names`.

        `homes` are the folders of the bot's main files.
        """
        here = Path.cwd()
        # From above the home folder, a relative path would still spell out the user's name.
        project = [] if here in Path.home().parents else [here]
        self._homes, self._names = [*project, *homes], names
        movable = [it for it in movable if not here.is_relative_to(self.spelt(it))]
        fixed = [self.spelt(it) for it in paths if it not in movable]
        self._given = {it for it in map(self.spelt, paths) if it.is_dir()}
        at_home = any(self.spelt(it).is_relative_to(here) for it in paths)
        folders = [it.parent if it.is_file() or self._keeps_name(it) else it for it in fixed]
        self._folders = [*folders, here] if at_home or not folders else folders
        self._above = min(map(self._shared_depth, self._folders))
        self._numbers: dict[Path, str] = {}
        self._moved = [it for it in map(self.spelt, sorted(movable)) if not self._is_inside(it)]
        self.home = self.place_of(here) if at_home else FOLDER
        """What stands for the working folder."""

    def spelt(self, path: Path) -> Path:
        """A path in the project keeps its links, since the bot will ask for it by that name."""
        path = absolute(path)
        inside = any(path.is_relative_to(home) for home in self._homes)
        return path if inside else path.parent.resolve() / path.name

    def place_of(self, path: Path) -> PurePosixPath:
        """Where a path is in the entry. One outside, such as a log yet to be written, moves in."""
        path = self.spelt(path)
        for moved in self._moved:
            if path.is_relative_to(moved):
                below = path.relative_to(moved.parent).as_posix()
                return FOLDER / self._number_of(moved.parent) / below
        steps = _steps_to(path)
        if steps[: self._above] != _steps_to(self._folders[0])[: self._above]:
            return FOLDER / ("home" if path == Path.home() else path.name)
        return FOLDER.joinpath(*map(self._name_of, steps[self._above :]))

    def _is_inside(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self._folders)

    def _shared_depth(self, folder: Path) -> int:
        return len({*_steps_to(folder)} & {*_steps_to(self._folders[0])})

    def _name_of(self, step: Path) -> str:
        return step.name if not step.is_dir() or self._keeps_name(step) else self._number_of(step)

    def _number_of(self, folder: Path) -> str:
        return self._numbers.setdefault(folder, f"folder-{len(self._numbers) + 1}")

    def _keeps_name(self, folder: Path) -> bool:
        if folder.name in self._names or any(home in folder.parents for home in self._homes):
            return True
        if any(home.is_relative_to(folder) for home in (Path.cwd(), Path.home())):
            return False
        return any(folder.is_relative_to(given) for given in self._given)


def _steps_to(path: Path) -> list[Path]:
    return [*reversed(path.parents), path]


def names_in(sources: Iterable[Path], typed: Iterable[str]) -> set[str]:
    """The names in the sources' imports, and in the relative paths that they or the user spell."""
    texts = [*typed, *(text for source in sources for text in _strings_in(source))]
    relative = (text for text in texts if not Path(text).anchor)
    return {name for text in relative for name in re.split(r"[/\\:=,]", text) if name}


def _strings_in(source: Path) -> Iterator[str]:
    code = source.read_bytes()
    try:
        nodes = ast.walk(ast.parse(code))
    except SyntaxError:  # a neighbour that is never really imported
        return
    yield from (name.replace(".", "/") for name in imports_in(code, "", late_too=True))
    yield from (it.value for it in nodes if isinstance(it, ast.Constant) and type(it.value) is str)
