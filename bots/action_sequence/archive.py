"""The archive: the sequences that an evolution found, and the tables that they suit."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from sparring.bots.action_sequence.documents import read_document, write_document
from sparring.bots.action_sequence.settings import MAX_LENGTH, Method, Settings
from sparring.core import InputError, unknown
from sparring.core.store import FileFormat
from sparring.fightingice import AIR_ACTIONS, GROUND_ACTIONS, Action, Character, Motion

# Version 2 adds `method` to the settings. Its default is right for version 1.
FORMAT = FileFormat("action-sequence archive", 2, {2: lambda fields: fields})
SHIPPED = Path(__file__).with_name("archives")

_ORDERS = {action.name: action for action in (*GROUND_ACTIONS, *AIR_ACTIONS)}


def action_named(name: str) -> Action:
    """Return the action of this name, in any letter case, if a bot can ask for it."""
    if name.upper() not in _ORDERS:
        raise unknown("action", name, _ORDERS)
    return _ORDERS[name.upper()]


class EvolvedSequence(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A chromosome and its fitness, which is in HP."""

    actions: tuple[str, ...]
    fitness: float

    def __post_init__(self) -> None:
        if not 1 <= len(self.genes) <= MAX_LENGTH:
            raise InputError(f"A sequence has 1 to {MAX_LENGTH} actions, not {len(self.actions)}.")

    @property
    def genes(self) -> list[Action]:
        """The actions that it names."""
        return [action_named(name) for name in self.actions]


class Generation(msgspec.Struct, frozen=True):
    """The best, mean and worst fitness in one generation."""

    best: float
    mean: float
    worst: float


class Archive(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The best chromosome for each first gene, fittest first."""

    character: str
    tables: str
    """The `tables_hash` of the character."""
    command: str
    """The command line that reproduces this archive."""
    settings: Settings
    chosen: tuple[EvolvedSequence, ...]
    """The fittest few sequences with positive fitness. The bot mounts these."""
    others: tuple[EvolvedSequence, ...] = ()
    logbook: tuple[Generation, ...] = ()

    def __post_init__(self) -> None:
        firsts = [sequence.genes[0] for sequence in (*self.chosen, *self.others)]
        for first in firsts:
            if firsts.count(first) > 1:
                raise InputError(f"Two sequences start with {first.name}: keep one.")

    def starting_with(self, names: Iterable[str]) -> list[EvolvedSequence]:
        """The sequences, chosen or not, that have these first genes."""
        by_first = {each.genes[0].name: each for each in (*self.chosen, *self.others)}
        wanted = dict.fromkeys(action_named(name).name for name in names)
        for name in wanted.keys() - by_first.keys():
            raise unknown("first gene in the archive", name, by_first)
        return [by_first[name] for name in wanted]


def read_archive(path: Path) -> Archive:
    """Read an archive. Raises InputError, naming the file and the fault, if it is damaged."""
    return read_document(path, FORMAT, Archive)


def write_archive(path: Path, archive: Archive) -> None:
    """Write an archive atomically."""
    write_document(path, FORMAT, archive)


def shipped_files(method: Method) -> list[Path]:
    """Return the files of the archives that come with sparring for a method."""
    return sorted((SHIPPED / method).glob("*.json"))


@cache
def shipped_archives(method: Method) -> dict[str, Archive]:
    """Return a method's shipped archives, keyed by the hash of their tables."""
    archives = map(read_archive, shipped_files(method))
    return {archive.tables: archive for archive in archives}


def tables_hash(character: Character) -> str:
    """Hash a character's numbers. Its name and the layout of its files do not count."""
    motions = np.frombuffer(character.motions, Motion.dtype).tolist()  # type: ignore[call-overload]
    sprite = character.width, character.height, character.pivot, *character.start_offsets
    return hashlib.sha256(msgspec.json.encode([motions, sprite])).hexdigest()[:16]
