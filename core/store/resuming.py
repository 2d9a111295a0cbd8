"""Whether an event continues a stored one, with the same version of each bot."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Entrant, Event
from sparring.core.files import shown
from sparring.core.registry.bot_files import LEARNT, WRITTEN, FileChanged, home_of, version_of
from sparring.core.registry.names import split_options

_OUTPUTS = {WRITTEN, LEARNT}
"""What is stored in place of a version, for a file that the bot itself writes."""


def with_files_read(event: Event, results: Sequence[Result]) -> Event:
    """Add the files that bots read in these games. With nothing new, return the same object."""
    by_label = {entrant.label: entrant for entrant in event.entrants}
    changed: dict[str, Entrant] = {}
    for label in {it.p1 for it in results} | {it.p2 for it in results}:
        if label in by_label and by_label[label].own_code and not by_label[label].first_game_ns:
            changed[label] = replace(by_label[label], first_game_ns=int(time.time() * 1e9))
    files: dict[str, dict[str, str]] = {}
    for label, path, version in (file for result in results for file in result.files):
        if label not in files:
            files[label] = dict(by_label[label].files)
            changed[label] = replace(changed.get(label, by_label[label]), files=files[label])
        known = files[label].setdefault(path, version)
        if version in _OUTPUTS and known != LEARNT:
            files[label][path] = version
        elif known != version and known not in _OUTPUTS:  # as when two machines read it
            raise FileChanged(label, home_of(by_label[label].bot) / path)
    return replace(event, entrants=tuple((by_label | changed).values())) if changed else event


def continued(before: Entrant, now: Entrant) -> Entrant:
    """A newly planned entrant, with the files that it read in the stored games."""
    kept = {at: it for at, it in before.files.items() if it in _OUTPUTS or not _has_moved(it, now)}
    return replace(now, files=now.files | kept, first_game_ns=before.first_game_ns)


def _portable_options(entrant: Entrant) -> dict[str, Any]:
    """An entrant's name and options without their folders, since a project may move."""
    base, options = split_options(entrant.bot)
    named = {"": base, **options, **entrant.options}
    return {
        name: Path(it).name if isinstance(it, str) and (not name or Path(it).is_absolute()) else it
        for name, it in named.items()
    }


def changes_between(old: Event, new: Event) -> list[str]:
    """Describe each difference that stops `new` from resuming `old`."""
    changes = [
        f"{name} changed"
        for name in sorted({*old.settings, *new.settings})
        if old.settings.get(name) != new.settings.get(name)
    ]
    changes += [
        f"{name} changed from {getattr(old, name)} to {getattr(new, name)}"
        for name in ("game", "seed", "limits")
        if getattr(old, name) != getattr(new, name)
    ]
    labels = [entrant.label for entrant in old.entrants]
    if labels != [entrant.label for entrant in new.entrants]:
        return [*changes, f"its bots are {', '.join(labels)}"]
    for before, now in zip(old.entrants, new.entrants, strict=True):
        if _portable_options(before) != _portable_options(now):
            changes.append(f"the options of {now.label} changed")
        elif files := _changed_files(before, now):
            changes.append(f"the code of {now.label} changed, in {', '.join(files)}")
        elif not _has_same_code(before, now):
            changes.append(f"the code of {now.label} changed")
    if (old.pairs, old.shared_seeds) != (new.pairs, new.shared_seeds):
        changes.append("the format changed")
    if old.game == new.game and old.code != new.code:
        changes.append(f"the code of {new.game} changed, as it does when sparring is upgraded")
    return changes


def _changed_files(before: Entrant, now: Entrant) -> list[str]:
    home = home_of(now.bot)
    return [
        shown(home / path)
        for path, version in before.files.items()
        if version not in _OUTPUTS
        and (now.files.get(path) or version_of(home / path)) != version
        and (path in now.files or (home / path).exists() or not _has_moved(version, now))
    ]


def _has_moved(version: str, now: Entrant) -> bool:
    return version in now.files.values()


def _has_same_code(before: Entrant, now: Entrant) -> bool:
    """Compare the hashes of source and of data. If a bot writes files, only its source counts."""
    hashes = 1 if _OUTPUTS & set(before.files.values()) else 2
    return before.code.split("-")[:hashes] == now.code.split("-")[:hashes]
