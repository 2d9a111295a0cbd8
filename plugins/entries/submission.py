"""A submission's parts: its files, its AI, the folder that it runs from and its requirements."""

import os
import shutil
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from sparring.core import InputError, unknown
from sparring.core.contracts.schedule import derive_seed
from sparring.core.pool.process.lifetime import scratch_folder
from sparring.core.registry.bot_files import strings_in
from sparring.plugins.ai_classes import AiClass
from sparring.plugins.entries.finding import Jar, choose_ai, files_under, is_clutter
from sparring.plugins.entries.unpack import unpack

REQUIREMENTS = "requirements.txt"
SINGLE_FILES = (".py", ".jar")
_UNSUPPORTED = (".rar", ".7z", ".tar", ".gz", ".tgz", ".xz", ".bz2", ".ipynb", ".java")
"""Such a file is someone's submission too, so it is reported and not passed over."""


class Submission:
    """A folder, a zip or a single file. Making one unpacks it, and runs none of its code."""

    def __init__(self, text: str) -> None:
        """`text` is its path, perhaps followed by a colon and the choice of an AI."""
        self.path, choice = split_choice(text)
        try:
            self.archive = _archive_in(self.path)
            """The zip that its files come from, if there is one."""
            is_single = self.path.is_file() and not self.archive
            folder = self.path.parent if is_single else self.path
            self.root = _unpacked(self.archive) if self.archive else folder.resolve()
            self.files = [self.root / self.path.name] if is_single else files_under(self.root)
            self.ai: AiClass | Jar = choose_ai(self.files, self.root, choice, self.path)
        except OSError as error:
            raise InputError(f"{self.path} cannot be read: {error}.") from None

    @cached_property
    def folders(self) -> list[Path]:
        """The folders from its AI's up to its top one."""
        return [it for it in self.ai.file.parents if it.is_relative_to(self.root)]

    @cached_property
    def requirements(self) -> Path | None:
        """The requirements.txt that is nearest to its AI. A jar needs none."""
        beside = (file for folder in self.folders for file in sorted(folder.iterdir()))
        named = (it for it in beside if it.name.lower() == REQUIREMENTS and it.is_file())
        return None if isinstance(self.ai, Jar) else next(named, None)

    def working_folder(self) -> Path:
        """Where its author ran it, judged by the paths in its source and then by its scripts."""
        texts = strings_in(self.ai.file)
        beside = [it for it in self.files if it.parent in self.folders and it != self.ai.file]
        name = self.ai.name.encode()
        scripts = {it.parent for it in beside if it.suffix == ".py" and name in it.read_bytes()}

        def evidence(folder: Path) -> tuple[int, bool, bool]:
            # `os.path`, since Path's methods raise for text that cannot be a path.
            paths = sum(os.path.exists(folder / text) for text in texts)  # noqa: PTH110
            return paths, folder in scripts, any(it.parent == folder for it in self.files)

        return max(reversed(self.folders), key=evidence)

    def shown(self, text: str) -> str:
        """A message, with the submission's own name in place of the folder that it lies in."""
        top = self.archive or (self.path if self.path.is_dir() else self.path.parent)
        return text.replace(f"{self.root}{os.sep}", f"{top}{os.sep}")


def split_choice(text: str) -> tuple[Path, str]:
    """The path at the start of `PATH` or `PATH:CHOICE`, and the choice, which may be empty."""
    if not text or not text.isprintable():
        raise InputError(f"{text!a} cannot name a submission: give a path of plain characters.")
    parts = text.split(":")
    for count in range(len(parts), 0, -1):
        if os.path.exists(path := Path(":".join(parts[:count])).expanduser()):  # noqa: PTH110
            return path, ":".join(parts[count:])
    raise unknown("submission", text, map(str, path.parent.glob("[!.]*")))


def _archive_in(path: Path) -> Path | None:
    """The zip that is given, or that lies in a folder without code, as course websites do it."""
    if path.is_dir():
        files = files_under(path)
        zips = [it for it in files if it.suffix.lower() == ".zip"]
        has_code = any(it.suffix in SINGLE_FILES for it in files)
        return zips[0] if len(zips) == 1 and not has_code else None
    if path.suffix.lower() == ".zip":
        return path
    if path.suffix not in SINGLE_FILES:
        raise InputError(f"{path} cannot be entered: it must be a folder, .zip, .py or .jar.")
    return None


def _unpacked(archive: Path) -> Path:
    """A fresh copy for each run, so that what it wrote in one run cannot change another."""
    status = archive.stat()
    key = derive_seed(str(archive.resolve()), status.st_size, status.st_mtime_ns)
    folder = scratch_folder() / f"entry-{key:x}"
    root = folder / archive.stem
    with FileLock(f"{folder}.lock"):
        if not root.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            unpack(archive, draft := folder / ".draft")
            draft.rename(root)
    return root


def submissions_in(folder: Path) -> list[Path]:
    """What a folder holds, apart from notes and results."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder} of submissions.")
    suffixes = *SINGLE_FILES, ".zip", *_UNSUPPORTED
    found = (it for it in sorted(folder.iterdir()) if not is_clutter(it))
    return [it for it in found if it.is_dir() or it.suffix.lower() in suffixes]
