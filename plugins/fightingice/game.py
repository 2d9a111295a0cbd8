"""The adapter between the runner and the fighting engines."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sparring.core import (
    Analysis,
    Appearance,
    Fault,
    Game,
    InputError,
    Outcome,
    Player,
    Seat,
    Timestamp,
    Verdict,
)
from sparring.core.errors import unknown
from sparring.core.registry.options import convert_options
from sparring.core.stats.timing import settle_heap
from sparring.fightingice import FightPosition, SoundSet, Terms, View
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.characters.roster import character_folders, find_tables, folders_in
from sparring.fightingice.characters.table_files import Tables
from sparring.fightingice.engines.base import round_of, scores_of
from sparring.fightingice.engines.catalogue import describe_engines, make_engine
from sparring.fightingice.engines.warm_up import warm_up_view
from sparring.fightingice.replays.log import RoundLog
from sparring.fightingice.replays.playthrough import playthrough
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.replays.stored import pack_replay, unpack_replay
from sparring.fightingice.replays.verify import verify
from sparring.fightingice.rules.tables import RULE_SETS, Rules
from sparring.fightingice.sound.sets import choose_sounds, load_sounds
from sparring.fightingice.sound_choice import SoundChoice
from sparring.plugins.fightingice.retracing import position_at, retrace

USUAL_HP = 400
MAX_HP = 1_000_000
MAX_ROUNDS = 1_000


class Fighting(Game):
    """FightingICE: two fighters, 60 frames a second, seen 15 frames late."""

    default_bots = ("random", "rules", "mcts")
    budget_ms = 1000 / 60
    brief_settings = {"rounds": 1, "hp": 50}

    def __init__(
        self,
        engine: str = "native",
        character: str | dict[str, str] | None = None,
        data: Path | None = None,
        rules: str | None = None,
        hp: int | None = None,
        rounds: int = 3,
        tables: dict[str, Tables] | None = None,
        realtime: bool = False,
        window: bool = False,
        position: Path | None = None,
        start: FightPosition | None = None,
        sounds: Path | None = None,
        music: int | None = None,
        sound_choice: SoundChoice | None = None,
    ) -> None:
        """`character` may map labels to names. Stored events have `tables`, `start` and
        `sound_choice` in place of the files `data`, `position` and `sounds`.
        """
        stored = sound_choice or SoundChoice()
        chosen = choose_sounds(sounds) if sounds else stored
        self._sounds = replace(chosen, music=stored.music if music is None else music)
        self._start = FightPosition.load(position) if position else start
        if self._start and (engine != "native" or realtime):
            raise InputError("Only the native engine, in lockstep, can start from a position.")
        origin = self._start or FightPosition()
        rules, by_seat = rules or origin.rules, () if character else origin.characters or ()
        hp = next(it for it in (hp, origin.full_hp, USUAL_HP) if it is not None)
        if not 0 <= hp <= MAX_HP:
            raise InputError(f"HP must be 0 (time mode) to {MAX_HP:,}, not {hp}.")
        if not 1 <= rounds <= MAX_ROUNDS:
            raise InputError(f"A game has 1 to {MAX_ROUNDS:,} rounds, not {rounds}.")
        self._engine_name, self._engine = engine, make_engine(engine, realtime, window)
        self.realtime, self._window = realtime, window
        self.mirrors = engine == "native" and not realtime
        self._rule_set = rules or self._engine.rule_sets[0]
        if self._rule_set not in RULE_SETS:
            raise unknown("rule set", self._rule_set, RULE_SETS)
        if self._rule_set not in self._engine.rule_sets:
            raise InputError(f"Engine {engine} does not play the rules of {rules}.")
        self._hp, self.full_score = hp, rounds

        def resolved(name: str | None) -> str:
            if name not in self._tables:
                found = find_tables(name, data, self._rule_set if engine == "native" else engine)
                name, self._tables[found.name] = found.name, found
            return str(name)

        replaced = folders_in(data) if data else {}
        self._tables = {name: it for name, it in (tables or {}).items() if name not in replaced}
        self._character = (
            {label: resolved(name) for label, name in character.items()}
            if isinstance(character, dict)
            else resolved(by_seat[0] if by_seat else character)
        )
        self._by_seat = [self._tables[resolved(name)] for name in by_seat]
        """A position's own characters, which stay in their seats whoever plays them."""

    @classmethod
    def choices(cls) -> dict[str, list[str]]:
        """The engines, and the characters that need no `--data`."""
        names = {name for rule_set in RULE_SETS for name in character_folders(version=rule_set)}
        return {"engines": describe_engines(), "characters": sorted(names)}

    def settings(self) -> dict[str, Any]:
        """The options, with the tables themselves in place of their folder."""
        return {
            "engine": self._engine_name,
            "character": None if self._by_seat else self._character,
            "rules": self._rule_set,
            "hp": self._hp,
            "rounds": self.full_score,
            "tables": self._tables,
            **({"realtime": True, "window": self._window} if self.realtime else {}),
            **({"start": self._start} if self._start else {}),
            **({"sound_choice": self._sounds} if self._sounds != SoundChoice() else {}),
        }

    @property
    def sounds(self) -> SoundSet:
        """What bots that listen will hear."""
        return load_sounds(self._sounds)

    def terms(self, first: str, second: str) -> Terms:
        """The terms of a game between two labels."""
        return self._terms_for(*self._by_seat or map(self._tables_of, (first, second)))

    def recording(self, replay: bytes) -> Recording:
        """A replay of this game, unpacked."""
        names, rounds = unpack_replay(replay)
        if not set(names) <= set(self._tables):
            raise InputError(f"This replay is of other characters: {' and '.join(names)}.")
        return Recording(self._terms_for(*(self._tables[name] for name in names)), rounds)

    def verify(self, replay: bytes) -> Verdict:
        """Play its keys on the simulator, whichever engine recorded them."""
        recording = self.recording(replay)
        return verify(recording.under, recording.terms.rule_set)

    def admit(self, label: str, player: Player) -> None:
        """The label needs a character, and the engine must be able to seat the player."""
        self._engine.admit(label, player, self._tables_of(label))
        if self._start:  # this refuses one in which no bot could act
            first_view(self.terms(label, label).rules(), 0, self._start)

    def play(self, seats: tuple[Seat, Seat], seed: int) -> Outcome:
        """The score is rounds won. Nothing in a fight is random, so the seed is the bots' alone."""
        terms = self.terms(seats[0].label, seats[1].label)
        logs: list[RoundLog] = []
        try:
            if self.realtime:
                settle_heap()
            self._engine.play(terms, seats, logs)
        except Fault as fault:
            fault.partial = outcome_of(terms, logs)
            raise
        return outcome_of(terms, logs)

    def playthrough(self, replay: bytes) -> Iterator[str]:
        """A line for each frame."""
        return playthrough(self.recording(replay))

    def analyse(self, games: Iterable[Appearance]) -> Analysis:
        """What its moves earn, what opens it up, and what it wastes."""
        from sparring.plugins.fightingice.analysis import analyse_fights

        return analyse_fights((it, self.recording(it.replay)) for it in games)

    def retrace(self, replay: bytes, seat: Seat) -> Iterator[str | None]:
        """Give a seat its view after each frame of a replay."""
        return retrace(self.recording(replay), seat)

    def save_position(self, path: Path, replay: bytes, time: Timestamp, view: View) -> None:
        """Write the frame that the view shows, with both fighters' keys since."""
        position_at(self.recording(replay), view).save(path)

    @classmethod
    def view_at(cls, position: Path | FightPosition, seat: int | None, **options: Any) -> View:
        """The first view of a round that starts from a position."""
        start = FightPosition.load(position) if isinstance(position, Path) else position
        if not isinstance(start, FightPosition) or seat not in (None, 0, 1):
            raise InputError("Give a FightPosition or the path of its file, and seat 0 or 1.")
        rules = (
            cls(start=start, **convert_options(cls, options, "the game")).terms("P1", "P2").rules()
        )
        return first_view(rules, start.seat if seat is None else seat, start)

    def sample(self) -> tuple[Rules, View]:
        """The first view of a mirror match."""
        tables = next(iter(self._tables.values()))
        view = first_view(self._terms_for(tables, tables).rules())
        return view.rules, view

    def warm_up(self) -> None:
        """Compile the engine's part, and what views offer, so that no bot is charged for it."""
        warm_up_view(self.sample()[1])
        self._engine.warm_up()

    def close(self) -> None:
        """Stop the engine."""
        self._engine.close()

    def _terms_for(self, first: Tables, second: Tables) -> Terms:
        hp, rounds = (self._hp, self._hp), self.full_score
        return Terms((first, second), self._rule_set, hp, rounds, self._start, self._sounds)

    def _tables_of(self, label: str) -> Tables:
        name = self._character if isinstance(self._character, str) else self._character.get(label)
        if name is None:
            raise InputError(f"{label} has no character, though other bots have.")
        return self._tables[name]


def outcome_of(terms: Terms, logs: Sequence[RoundLog]) -> Outcome:
    """Score the rounds of a game."""
    rounds = tuple(round_of(log, terms) for log in logs if len(log))
    frames = sum(each.steps - terms.first_frame for each in rounds)
    return Outcome(scores_of(rounds), frames, pack_replay(terms, logs), rounds)
