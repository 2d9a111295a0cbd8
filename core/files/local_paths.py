"""Finds absolute paths in text, and shortens them for pages that are made to be shared."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

_NAME = r"""[^\s/\\:,;"'`<>|*?()\[\]{}=]+"""
_START = re.compile(
    # POSIX, also after `scheme:` or in a file URL, but not in a web address, a tag or a quotient.
    rf"(?:(?<=:)///?(?=/)|(?<![\w./\\<>~*)\]}}]))(?:/[A-Za-z]:)?(?:/{_NAME}){{2,}}"
    # Windows, with a drive or a server. `repr` doubles the backslashes.
    rf"|(?:(?<!\w)[A-Za-z]:(?!//)|(?<![\w\\])\\{{2,4}}{_NAME}(?=\\))"
    rf"(?:\\+{_NAME}(?: [^\n/\\:,;\"'<>|*?]+)?(?=\\)|(?:\\+|/){_NAME})+"
)
_REST_OF_QUOTE = re.compile(r"""[^\n"':]*[/\\][^\n"':]*(?=["'])""")
_FURTHER_FOLDER = re.compile(rf"([^\n/\\]{{1,100}})(?:[/\\]+{_NAME})+")
_IN_LIBRARY = re.compile(r".*/(?:(?:site|dist)-packages|lib/python3[.\d]*)/(.+)")


def paths_in(text: str) -> list[str]:
    """The absolute paths in a text."""
    return [text[start:end] for start, end in _spans(text)]


def replace_paths(text: str, replacement: Callable[[str], str]) -> str:
    """`text`, with each absolute path in it replaced."""
    parts, done = [], 0
    for start, end in _spans(text):
        parts += [text[done:start], replacement(text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def _spans(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while match := _START.search(text, end):
        end = _end_of(match)
        yield match.start(), end


def _end_of(match: re.Match[str]) -> int:
    """Where a path ends in a text. Names may hold spaces, so quotes or the disk decide."""
    text, (start, end) = match.string, match.span()
    on_disk = not text.startswith(("//", "\\\\"), start)  # Windows would contact that server
    while on_disk and (more := _FURTHER_FOLDER.match(text, end)):
        if not os.path.isdir(text[start : more.end(1)]):  # noqa: PTH112
            break
        end = more.end()
    if text[start - 1 : start] in {'"', "'"} and (rest := _REST_OF_QUOTE.match(text, end)):
        return rest.end()
    known = (str(it) for it in (Path.cwd(), Path.home()))
    return max([end, *(start + len(it) for it in known if text.startswith(it, start))])


def shortener(labels: Iterable[str] = ()) -> Callable[[str], str]:
    """A function that makes the paths in a text relative, keeping those in `labels` distinct."""
    bases = _bases()
    rivals = {_with_slashes(path) for label in labels for path in paths_in(label)}

    def relative(path: str) -> str | None:
        if library := _IN_LIBRARY.fullmatch(path):
            return library[1]
        for base, name in bases:
            if f"{path}/".startswith(f"{base}/"):
                return f"{name}{path[len(base) :]}".removeprefix("./")
        return None

    @cache
    def shorten(spelt: str) -> str:
        path = _with_slashes(spelt)
        if known := relative(path):
            return known
        if path == Path.home().as_posix():  # its name is the user's
            return "~"
        parts, others = path.split("/"), rivals - {path}
        tails = ("/".join(parts[-count:]) for count in range(1, len(parts)))
        unique = (it for it in tails if not any(other.endswith(f"/{it}") for other in others))
        return next(unique, parts[-1])

    return lambda text: replace_paths(text, shorten) if "/" in text or "\\" in text else text


def _with_slashes(path: str) -> str:
    return re.sub(r"^/(?=[A-Za-z]:)", "", re.sub(r"[/\\]+", "/", path))


def _bases() -> list[tuple[str, str]]:
    """Folders that paths are made relative to, each with what stands for it, deepest first."""
    layers = {name for name in sys.modules if re.fullmatch(r"sparring\.\w+", name)}
    bases = {
        Path(folder).as_posix(): layer.replace(".", "/")
        for layer in layers
        for folder in getattr(sys.modules[layer], "__path__", ())
    }
    # From above the home folder, a relative path would still spell out the user's name.
    if Path.cwd() not in Path.home().parents:
        bases[Path.cwd().as_posix()] = "."
    return sorted(bases.items(), key=lambda base: -len(base[0]))
