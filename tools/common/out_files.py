"""Checks, before any work, that a command will replace only its own kind of output."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from sparring.core import InputError
from sparring.core.files import replacing

_HEAD_BYTES = 4096


def check_out(path: Path, kind: str, is_kind: Callable[[Path], bool], force: bool) -> None:
    """Raise an InputError if writing `path` would lose a file that is not of this kind."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file for the {kind}.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: name a file for the {kind}.")
    # An empty file, as from mktemp, holds nothing to lose.
    if path.exists() and not force and path.stat().st_size and not is_kind(path):
        raise InputError(
            f"This would replace {path}, which is no {kind}."
            " Choose another name, or give --force to replace it."
        )


def check_page(path: Path, kind: str, is_kind: Callable[[Path], bool], force: bool) -> None:
    """Do `check_out` for a web page, whose folder must exist."""
    if path.suffix.lower() not in {".html", ".htm"}:
        raise InputError(f"--out takes a page, such as {path.stem}.html.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    check_out(path, kind, is_kind, force)


def model_path(given: Path | None, usual: str, kind: str, force: bool) -> Path:
    """Where `sparring train` saves. A model is costly, so it is replaced only if it is named."""
    from sparring.core.store.array_files import kind_of

    path = given or Path(usual)
    if path.exists() and not (given or force):
        raise InputError(f"{path} exists already: name it, or another file, with --out.")
    check_out(path, kind, lambda file: kind_of(file) == kind, force)
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=path.parent).close()
    return path


def save_figure(figure: Any, path: Path) -> None:
    """Save a matplotlib figure as a PNG file, with a title by which `check_figure` knows it."""
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=90, metadata={"Title": f"sparring {path.name}"})


def check_figure(path: Path, force: bool) -> None:
    """Do `check_out` for a file that `save_figure` will write."""
    label = f"Title\0sparring {path.name}".encode()
    check_out(path, "figure that this command drew", lambda it: label in head_of(it), force)


def head_of(file: Path) -> bytes:
    """Enough of a file to tell its kind."""
    with file.open("rb") as stream:
        return stream.read(_HEAD_BYTES)
