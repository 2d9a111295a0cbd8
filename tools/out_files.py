"""Checks, before any work, that a command will replace only its own kind of output."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile

from sparring.core import InputError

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


def figure_label(path: Path) -> dict[str, str]:
    """The metadata by which `check_figure` knows a figure of ours."""
    return {"Title": f"sparring {path.name}"}


def check_figure(path: Path, force: bool) -> None:
    """`check_out` for a PNG file that is saved with `figure_label`."""
    label = "Title\0{Title}".format_map(figure_label(path)).encode()
    check_out(path, "figure that this command drew", lambda it: label in head_of(it), force)


def check_results_folder(folder: Path) -> None:
    """Raise an InputError if a run into `folder` would change a file that no run made."""
    from sparring.core.store.database import DATABASE
    from sparring.core.store.games_csv import GAMES_CSV
    from sparring.tools.report.pages import is_report
    from sparring.tools.runs import BOT_LOG, REPORT

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file: --out takes a folder.")
    resumed = (folder / DATABASE).exists()
    is_ours: dict[str, Callable[[Path], bool]] = {
        GAMES_CSV: lambda file: resumed and head_of(file).startswith(b"number,p1,p2,seed,"),
        BOT_LOG: lambda file: resumed,
        REPORT: is_report,
    }
    for name, test in is_ours.items():
        if (file := folder / name).exists() and not (file.is_file() and test(file)):
            raise InputError(
                f"{file} exists already, and is not from these results:"
                " move it, or choose a new --out folder."
            )


def head_of(file: Path) -> bytes:
    """Enough of a file to tell its kind."""
    with file.open("rb") as stream:
        return stream.read(_HEAD_BYTES)
