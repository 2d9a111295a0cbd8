"""Finds the AI among a submission's files, without running any of them."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sparring.core import InputError
from sparring.core.registry.bot_files import version_of
from sparring.core.store.database import DATABASE
from sparring.plugins.ai_classes import AiClass, ai_classes
from sparring.plugins.entries.samples import is_sample
from sparring.plugins.entries.unpack import MAX_FILES

_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules"}
_COPIED_LIBRARIES = {"py4j", "pyftg", "sparring"}
_CLUTTER_MARKS = "conda-meta", DATABASE
_INTERFACE_WORDS = b"processing", b"getInformation", b"get_information", b"AIInterface", b"sparring"
_AI_METHOD = re.compile(rb"def\s+(processing|act)\b")
_LIBRARY_JAR = re.compile(r"(?i)(^|/)libs?/|(^|/)(FightingICE|AIToolkit|py4j)[^/]*$")


class Jar(NamedTuple):
    """A Java entry. The engines load the class that is named as the file is."""

    file: Path
    name: str


def is_clutter(path: Path) -> bool:
    """Whether a path is hidden, or holds libraries or results."""
    marks = [*_CLUTTER_MARKS, *["__init__.py"] * (path.name in _COPIED_LIBRARIES)]
    if path.name.startswith(".") or path.name in _CLUTTER:
        return True
    return any(os.path.exists(path / mark) for mark in marks)  # noqa: PTH110


def files_under(root: Path) -> list[Path]:
    """A submission's files without the clutter, in order."""
    files: list[Path] = []
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if not is_clutter(Path(folder, name))]
        files += (Path(folder, name) for name in names if not name.startswith("."))
        if len(files) > MAX_FILES:
            raise InputError(f"{root} holds over {MAX_FILES:,} files, too many for an entry.")
    return sorted(filter(Path.is_file, files))


def choose_ai(files: Sequence[Path], root: Path, choice: str, shown: Path) -> AiClass | Jar:
    """The only AI, or the only one that `choice` names by its class, its file or `file:Class`."""
    faults: dict[Path, str] = {}
    found: list[AiClass | Jar] = [*_classes_in(files, faults), *_jars_in(files, root, faults)]

    def names_of(ai: AiClass | Jar) -> list[str]:
        place = ai.file.relative_to(root).as_posix()
        return [ai.name, place, f"{place}:{ai.name}"]

    def is_chosen(ai: AiClass | Jar) -> bool:
        """A file's folders may be left out, unless that names another file."""
        if any(choice in names_of(it) for it in found):
            return choice in names_of(ai)
        return not choice or any(name.endswith(f"/{choice}") for name in names_of(ai))

    def shortest_name(ai: AiClass | Jar) -> str:
        others = {name for it in found if it is not ai for name in names_of(it)}
        return next((name for name in names_of(ai) if name not in others), names_of(ai)[-1])

    fitting = _likeliest(list(filter(is_chosen, found)), root)
    # Beside a file that cannot be read, the one that can may be only a sample.
    has_own = not all(is_sample(it.file, it.name) for it in fitting)
    is_sure = choice or not any(file.suffix == ".py" or not has_own for file in faults)
    if len(fitting) == 1 and is_sure:
        return fitting[0]
    lines = [f"{file.relative_to(root).as_posix()}: {fault}" for file, fault in faults.items()]
    if len(fitting) > 1 and not has_own:
        lines.insert(0, f"{shown} holds no AI but the official samples.")
    elif len(fitting) > 1:
        lines.insert(0, f"{shown} holds {len(fitting)} AIs.")
    elif choice or not (found or faults):
        lines.insert(0, f"{shown} holds no AI{f' called {choice}' if choice else ''}.")
    else:
        lines.insert(0, f"{shown} has a file that cannot be loaded.")
    if found:
        lines.append("Choose an AI by naming it as a bot:")
        lines += (f"  entry:{shown}:{shortest_name(it)}" for it in fitting or found)
    elif not faults:
        lines.append("It needs a class written for sparring, pyftg or py4j, or an AI's jar.")
        if any(file.suffix == ".java" for file in files):
            lines.append("Its Java sources must be built into a jar first.")
    raise InputError("\n".join(lines))


def _classes_in(files: Sequence[Path], faults: dict[Path, str]) -> Iterator[AiClass]:
    """Parsing is slow, so it is kept to files that mention an interface or an AI found so far."""
    unread = {file: file.read_bytes() for file in files if file.suffix == ".py"}
    words: Sequence[bytes] = _INTERFACE_WORDS
    seen: set[tuple[bytes, str]] = set()
    while likely := [file for file, text in unread.items() if any(it in text for it in words)]:
        names = []
        for file in likely:
            text = unread.pop(file)
            try:
                classes = ai_classes(file)
            except (SyntaxError, ValueError) as error:
                if _AI_METHOD.search(text):
                    faults[file] = f"{type(error).__name__}: {error}"
                continue
            yield from (it for it in classes if (text, it.name) not in seen)  # a copy counts once
            seen.update((text, it.name) for it in classes)
            names += [it.name.encode() for it in classes]
        words = names


def _jars_in(files: Sequence[Path], root: Path, faults: dict[Path, str]) -> Iterator[Jar]:
    copies = {(it.name, version_of(it)): it for it in reversed(files) if it.suffix == ".jar"}
    for file in sorted(copies.values()):
        from sparring.fightingice.engines.java.jars import check_jar  # it loads numba

        try:
            check_jar(file, file.name)
        except InputError as error:
            if not _LIBRARY_JAR.search(file.relative_to(root).as_posix()):
                faults[file] = str(error).removeprefix(file.name).strip()
        else:
            yield Jar(file, file.stem)


def _likeliest(found: list[AiClass | Jar], root: Path) -> list[AiClass | Jar]:
    """Leave out the parts of an export, the doubles of tests, samples, and bases of other AIs."""
    found = [it for it in found if isinstance(it, AiClass) and it.is_export] or found
    found = [it for it in found if "tests" not in it.file.relative_to(root).parts] or found
    found = [it for it in found if not is_sample(it.file, it.name)] or found
    bases = {name for it in found if isinstance(it, AiClass) for name in it.ancestors}
    return [it for it in found if it.name not in bases] or found
