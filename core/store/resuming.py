"""Whether an event continues a stored one, with the same version of each bot."""

import time
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Entrant, Event
from sparring.core.files import shown
from sparring.core.registry import installed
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


def continued(old: Event, new: Event, labels: Collection[str]) -> Event:
    """A newly planned event, with the files that these entrants read in the games of `old`."""
    before = {it.label: it for it in old.entrants if it.label in labels}
    entrants = (
        _continued(before[it.label], it) if it.label in before else it for it in new.entrants
    )
    return replace(new, entrants=tuple(entrants))


def _continued(before: Entrant, now: Entrant) -> Entrant:
    kept = {at: it for at, it in before.files.items() if it in _OUTPUTS or not _has_moved(it, now)}
    first_game_ns = now.first_game_ns or before.first_game_ns
    return replace(now, files=now.files | kept, first_game_ns=first_game_ns)


def _portable_options(entrant: Entrant) -> dict[str, Any]:
    """An entrant's name and options without their folders, since a project may move."""
    base, options = split_options(entrant.bot)
    named = {"": base, **options, **entrant.options}
    return {
        name: Path(it).name if isinstance(it, str) and (not name or Path(it).is_absolute()) else it
        for name, it in named.items()
    }


def changes_between(old: Event, new: Event, grow: bool) -> list[str]:
    """Each difference that stops `new` from resuming `old`, apart from `changed_bots`.

    An event that may `grow` needs only one of the old entrants.
    """
    changes = changed_settings(old, new)
    changes += [
        f"{name} changed from {getattr(old, name)} to {getattr(new, name)}"
        for name in ("game", "seed", "limits")
        if getattr(old, name) != getattr(new, name)
    ]
    before, now = ([entrant.label for entrant in it.entrants] for it in (old, new))
    staying = {*before} & {*now}
    if not (staying if grow else before == now):
        return [*changes, f"its bots are {', '.join(before)}"]
    if _format_of(old, staying, grow) != _format_of(new, staying, grow):
        changes.append("the format changed")
    if old.game == new.game and old.code != new.code:
        changes.append(f"the code of {new.game} changed, as it does when sparring is upgraded")
    return changes


def changed_settings(old: Event, new: Event) -> list[str]:
    """The game's settings that differ for all bots alike."""
    by_label = _settings_by_label(old, new)

    def differs(before: Any, now: Any) -> bool:
        # A game may store data for each value in use, such as each character's tables.
        if by_label and isinstance(before, dict) and isinstance(now, dict):
            return any(before[key] != now[key] for key in before.keys() & now.keys())
        return bool(before != now)

    names = sorted({*old.settings, *new.settings} - by_label)
    return [f"{it} changed" for it in names if differs(old.settings.get(it), new.settings.get(it))]


def changed_bots(old: Event, new: Event) -> dict[str, str]:
    """What has changed about each bot that is in both events, by label."""
    earlier, changes = {it.label: it for it in old.entrants}, {}
    by_label = sorted(_settings_by_label(old, new))
    for now in (it for it in new.entrants if it.label in earlier):
        label, before = now.label, earlier[now.label]
        settings = [it for it in by_label if _setting(old, it, label) != _setting(new, it, label)]
        if settings:
            changes[label] = f"the {settings[0]} of {label} changed"
        elif _portable_options(before) != _portable_options(now):
            changes[label] = f"the options of {label} changed"
        elif files := _changed_files(before, now):
            changes[label] = f"the code of {label} changed, in {', '.join(files)}"
        elif not _has_same_code(before, now):
            changes[label] = f"the code of {label} changed"
    return changes


def _format_of(event: Event, labels: set[str], grow: bool) -> object:
    """Who meets whom among these bots. In an event that may grow, their order does not matter."""
    pairs = (frozenset(event.entrants[place].label for place in pair) for pair in event.pairs)
    return event.shared_seeds, {pair for pair in pairs if pair <= labels} if grow else event.pairs


def _settings_by_label(old: Event, new: Event) -> set[str]:
    """The settings for which either event has a value for each bot."""
    names = (it.name for it in installed().game_options if it.per_bot and it.game == new.game)
    return {it for it in names if any(type(each.settings.get(it)) is dict for each in (old, new))}


def _setting(event: Event, name: str, label: str) -> Any:
    value = event.settings.get(name)
    return value.get(label) if isinstance(value, dict) else value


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
