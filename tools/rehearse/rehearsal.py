"""One game of an entry on the real engine, and what the rules make of it."""

import logging
import subprocess
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from sparring.core import EngineError, Fault, InputError, Round
from sparring.core.errors import unknown
from sparring.core.pool.process.lifetime import scratch_folder
from sparring.fightingice.bot_api.blind_view import FRAMES, SOUND
from sparring.fightingice.bot_api.view import DELAY
from sparring.fightingice.characters.roster import find_tables
from sparring.fightingice.characters.table_files import Tables, read_tables
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import round_of, scores_of
from sparring.fightingice.engines.entry import LAST_GAME, PACKED_SOUNDS, PACKED_TABLES, GameFigures
from sparring.fightingice.engines.java import jvm as java
from sparring.fightingice.engines.java.jars import find_jar
from sparring.fightingice.engines.java.stock import EngineSession, StockEngine
from sparring.fightingice.engines.v7.engine import SocketEngine
from sparring.fightingice.engines.v45 import TOKEN_VARIABLE
from sparring.fightingice.engines.v45.display import check_display
from sparring.fightingice.engines.v45.gateway import Py4jJvm
from sparring.fightingice.engines.v45.realtime import Py4jEngine
from sparring.fightingice.replays.dat import read_rounds
from sparring.fightingice.rules.tables import ROUND_FRAMES
from sparring.fightingice.sound.sets import (
    SOUNDS_IN_GENERATOR,
    load_sounds,
    official_or_own,
    read_sounds,
)
from sparring.fightingice.sound.sound_set import SoundSet
from sparring.fightingice.sound_choice import SoundChoice
from sparring.fightingice.versions import VERSIONS
from sparring.plugins.entries.environment import VirtualEnvironment, find_python
from sparring.plugins.entries.run_uv import UvError
from sparring.plugins.entries.unpack import unpack
from sparring.tools.export.competition import ENTRY_RULES, HP, ROUNDS
from sparring.tools.export.manifest import LAUNCHER, MANIFEST, REQUIREMENTS, Manifest, read_manifest
from sparring.tools.export.requirements import resolve_for_organisers
from sparring.tools.rehearse.entry_process import EntryProcess
from sparring.tools.rehearse.file_watch import FileWatch, OutsideFile
from sparring.tools.rehearse.sound import Check, check_generator, sound_source

STARTUP_SECONDS = 900
"""No rule limits this. It leaves time to load a large model on a busy machine."""
EXIT_SECONDS = 30
MAX_ROUNDS, MAX_HP = 100, 100_000
# The organisers do not tune Java. This only keeps its statistics out of the temporary folder.
_JVM_OPTIONS = ("-XX:-UsePerfData",)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RehearsalOptions:
    """What to play. None leaves the choice to the entry, or to its year's rules."""

    engine: str | None = None
    opponent: str | None = None
    character: str | None = None
    seat: int = 1
    rounds: int = ROUNDS
    hp: int = HP
    data: Path | None = None
    python: str | None = None
    token: bool = True
    """Whether the gateway of engine 4.5 demands one."""
    sounds: str | None = None
    music: int | None = None
    generator: Path | None = None

    def __post_init__(self) -> None:
        if not (0 < self.rounds <= MAX_ROUNDS and 0 < self.hp <= MAX_HP):
            raise InputError(f"--rounds must be 1 to {MAX_ROUNDS}, and --hp 1 to {MAX_HP:,}.")
        if self.engine is not None and self.engine not in VERSIONS:
            raise unknown("engine", self.engine, VERSIONS)
        if self.generator:
            check_generator(self.generator)


@dataclass
class Rehearsal:
    """What was seen. A figure is None if it could not be measured. Pairs give the entry's first."""

    engine: str
    opponent: str
    character: str
    eligibility: str | None
    passed: bool = False
    failures: list[str] = field(default_factory=list)
    python: str | None = None
    sound: str | None = None
    """What the entry heard, in words."""
    rounds_won: tuple[int, int] = (0, 0)
    hp: list[tuple[int, int]] = field(default_factory=list)
    frames: int = 0
    late_frames: int | None = None
    startup_seconds: float | None = None
    initialise_seconds: float | None = None
    peak_memory_mb: int | None = None
    peak_memory_with_engine_mb: int | None = None
    outside_files: list[OutsideFile] = field(default_factory=list)
    native_code_watched: bool = False
    exit_status: int | None = None
    output: str = ""


class _EntryStoppedError(Exception):
    """The game cannot go on, because the entry has ended or has not joined."""


def rehearse(file: Path, options: RehearsalOptions) -> Rehearsal:
    """Unzip an entry, install its requirements, and play it. Bad input raises InputError."""
    with TemporaryDirectory(dir=scratch_folder(), ignore_cleanup_errors=True) as scratch:
        folder = _unpack_entry(file, Path(scratch, "entry"))
        manifest = read_manifest(folder)
        version = _version_for(manifest, options)
        rules, engine = ENTRY_RULES[version], _engine_for(version, manifest, options)
        opponent = options.opponent or VERSIONS[version].opponents[0]
        jar = find_jar(opponent.removeprefix("java:"), version)
        character = options.character or (manifest or VERSIONS[version]).character
        tables = find_tables(character, options.data, version)
        eligibility = manifest.eligibility if manifest else None
        report = Rehearsal(version, jar.stem, tables.name, eligibility)
        _compare_tables(report, folder, tables)
        if sounds := _sounds_for(report, manifest, options):
            _compare_sounds(report, folder, sounds)
        python = options.python or find_python(rules.python)
        environment = VirtualEnvironment(Path(scratch, "environment"), python)
        _install(report, environment, folder / REQUIREMENTS)
        if not report.failures:
            terms = Terms((tables, tables), engine.rule_sets[0], (options.hp,) * 2, options.rounds)
            watch = FileWatch(environment, folder)
            join = sounds and sound_source(sounds, options.generator, Path(scratch), python)
            with engine.session(terms, [jar, None], [jar.stem, "entry"], ROUND_FRAMES) as session:
                engine.wait_until_ready(session)
                check_sound = join(session) if join else None
                entry = _start(report, session, options.seat, folder, environment, watch)
                with closing(entry):
                    _follow_game(report, session, entry, check_sound)
                _read_results(report, session, options.seat, folder)
            report.outside_files = watch.outside_files()
            report.native_code_watched = bool(watch.prefix)
            _apply_limits(report)
    report.passed = not report.failures
    return report


def _unpack_entry(file: Path, target: Path) -> Path:
    """Unzip an entry, and return its own folder, which holds its launcher."""
    unpack(file, target)
    launchers = [*target.glob(LAUNCHER)] or [*target.glob(f"*/{LAUNCHER}")]
    if len(launchers) != 1:
        raise InputError(f"{file} is not an entry: it needs one {LAUNCHER}, in its top folder.")
    return launchers[0].parent


def _version_for(manifest: Manifest | None, options: RehearsalOptions) -> str:
    if manifest is None:
        if options.engine is None:
            raise InputError(f"The entry has no {MANIFEST} to name its engine: give --engine.")
        return options.engine
    if manifest.engine not in VERSIONS:
        raise unknown("engine", manifest.engine, VERSIONS)
    if options.engine not in {None, manifest.engine}:
        raise InputError(
            f"The entry is for engine {manifest.engine}: export it again for {options.engine}."
        )
    return manifest.engine


def _engine_for(version: str, manifest: Manifest | None, options: RehearsalOptions) -> StockEngine:
    java.check_java(version)
    engine: StockEngine
    if VERSIONS[version].protocol == "py4j":
        if options.token and manifest is None:
            raise InputError(
                "Only an entry exported by this release can send the engine's token. Add"
                " --no-token, which lets other users of this machine run code as you meanwhile."
            )
        VERSIONS[version].require_library()
        check_display()
        engine = Py4jEngine(window=False, guarded=options.token)
    else:
        engine = SocketEngine(version, realtime=True)
        engine.blind_seat = options.seat - 1 if manifest and manifest.plays_by == SOUND else None
    engine.jvm_options = _JVM_OPTIONS
    return engine


def _sounds_for(
    report: Rehearsal, manifest: Manifest | None, options: RehearsalOptions
) -> SoundSet | None:
    """The game's sounds, if the entry listens or the options ask for some."""
    asked = options.sounds or options.generator or options.music is not None
    if not (asked or (manifest and manifest.plays_by != FRAMES)):
        return None
    if VERSIONS[report.engine].protocol == "py4j":
        raise InputError(f"Engine {report.engine} sends an entry no sound.")
    VERSIONS[report.engine].require_bridge()
    generators_own = options.generator and str(options.generator / SOUNDS_IN_GENERATOR)
    source = options.sounds or generators_own or official_or_own()
    sounds = load_sounds(SoundChoice(source, music=options.music))
    music = f"generated music {options.music}"
    if options.music is None:
        music = "its music" if sounds.music else "no music"
    maker = f"the generator in {options.generator}" if options.generator else "our mixer"
    report.sound = f"the set {source}, with {music}, from {maker}"
    return sounds


def _compare_tables(report: Rehearsal, folder: Path, tables: Tables) -> None:
    packed = folder / PACKED_TABLES / tables.name
    if report.eligibility and packed.is_dir() and read_tables(packed) != tables:
        report.failures.append(
            f"Its tables for {tables.name} are not the engine's. Export it again, or give the"
            " same --data to both commands."
        )


def _compare_sounds(report: Rehearsal, folder: Path, sounds: SoundSet) -> None:
    packed = folder / PACKED_SOUNDS
    was_packed = report.eligibility and packed.is_dir()
    if was_packed and read_sounds(packed).fingerprint != sounds.fingerprint:
        report.failures.append(
            "Its sound set is not the game's. Export it again, or give the same --sounds to both"
            " commands."
        )


def _install(report: Rehearsal, environment: VirtualEnvironment, requirements: Path) -> None:
    rules, report.python = ENTRY_RULES[report.engine], environment.python_version
    if rules.python and not environment.python_version.startswith(f"{rules.python}."):
        message = "This runs on Python %s, and the organisers have %s. --python names another."
        log.warning(message, report.python, rules.python)
    if report.failures or not requirements.exists():
        return
    log.info("Installing its requirements into a new environment.")
    where = "on the organisers' machine"
    try:
        if rules.platform:
            resolve_for_organisers(requirements, rules)
        where = "here"
        environment.install(requirements)
    except UvError as error:
        report.failures.append(f"Its requirements do not install {where}:\n{error}")


def _start(
    report: Rehearsal,
    session: EngineSession,
    seat: int,
    folder: Path,
    environment: VirtualEnvironment,
    watch: FileWatch,
) -> EntryProcess:
    """Start the entry with the command in its README."""
    flags = ["--opponent", report.opponent, "--character", report.character, "--seat", str(seat)]
    command = [str(environment.python), LAUNCHER, *flags, "-n", "1", "--port", str(session.port)]
    variables = environment.variables()
    if isinstance(session.jvm, Py4jJvm):
        variables[TOKEN_VARIABLE] = session.jvm.token
    log.info("Starting the entry. Its first start may compile for a minute.")
    output = environment.folder / "output.log"
    return EntryProcess([*watch.prefix, *command], folder, variables, output)


def _follow_game(
    report: Rehearsal, session: EngineSession, entry: EntryProcess, check_sound: Check | None
) -> None:
    """Wait for the game and then the entry to end, and note what goes wrong."""

    def check() -> None:
        entry.measure_memory(session.jvm.process.pid, playing=report.startup_seconds is not None)
        if report.startup_seconds is None and session.has_begun():
            report.startup_seconds = round(entry.seconds(), 1)
            log.info("Playing in real time, for up to a minute a round.")
        if check_sound:
            check_sound()
        if entry.process.poll() is not None:
            raise _EntryStoppedError("It ended before the game did.")
        if report.startup_seconds is None and entry.seconds() > STARTUP_SECONDS:
            raise _EntryStoppedError(f"It did not start a game in {STARTUP_SECONDS} s.")

    try:
        session.wait(STARTUP_SECONDS + java.SILENCE_SECONDS, check)
        entry.process.wait(EXIT_SECONDS)
    except subprocess.TimeoutExpired:
        report.failures.append(f"It was still running {EXIT_SECONDS} s after the game.")
    except Fault as fault:
        report.failures.append(f"The opponent failed, so the game did not end:\n{fault.detail}")
    except (_EntryStoppedError, EngineError) as error:
        report.failures.append(str(error))
    report.exit_status, report.output = entry.process.poll(), entry.output()
    report.peak_memory_mb = entry.peak_mb
    report.peak_memory_with_engine_mb = entry.peak_with_engine_mb or None
    if report.exit_status:
        report.failures.append(f"It exited with status {report.exit_status}.")


def _read_results(report: Rehearsal, session: EngineSession, seat: int, folder: Path) -> None:
    """The rounds come from the engine's replay. Only the entry can time its answers."""
    logs = read_rounds(session.records(), time_mode=False)
    rounds = [round_of(each, session.terms) for each in logs]
    rounds = [it for it in rounds if it.steps == ROUND_FRAMES or not all(it.points)]
    rounds = [Round((it.points[seat - 1], it.points[2 - seat]), it.steps) for it in rounds]
    report.hp, report.rounds_won = [it.points for it in rounds], scores_of(rounds)
    report.frames = sum(max(0, len(each) - DELAY - 1) for each in logs)
    with suppress(OSError, msgspec.DecodeError):
        figures = msgspec.json.decode((folder / LAST_GAME).read_bytes(), type=GameFigures)
        report.late_frames = max(0, report.frames - figures.answers_on_time)
        report.initialise_seconds = round(figures.initialise_seconds, 2)


def _apply_limits(report: Rehearsal) -> None:
    """Late frames break no rule, so they fail nothing."""
    rules, failures = ENTRY_RULES[report.engine], report.failures
    for file in report.outside_files:
        failures.append(f"It tried to {file.access} outside its folder: {file.path}")
    memory, seconds = report.peak_memory_with_engine_mb or 0, report.initialise_seconds or 0
    if rules.max_memory_mb and memory > rules.max_memory_mb:
        failures.append(f"With the engine it took {memory:,} MB, over {rules.max_memory_mb:,}.")
    if rules.max_initialise_seconds and seconds > rules.max_initialise_seconds:
        failures.append(f"It took {seconds} s to initialise, over {rules.max_initialise_seconds}.")
