"""Puts an entry together."""

import keyword
import logging
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import distribution, entry_points
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sparring.core import Player
from sparring.core.contracts.schedule import Entrant
from sparring.core.contracts.seat import LOADING_SECONDS
from sparring.core.errors import InputError, unknown
from sparring.core.files import replacing, shown
from sparring.core.files.credentials import refuse_credentials, refuse_credentials_in
from sparring.core.files.sources import imports_in
from sparring.core.pool.inspection import with_player
from sparring.core.pool.process.lifetime import start_process, stop_process
from sparring.core.registry import installed
from sparring.core.registry.bot_files import files_of
from sparring.fightingice.bot_api.blind_view import FRAMES, senses_of
from sparring.fightingice.characters.roster import (
    OWN_CHARACTERS,
    character_folders,
    find_tables,
    folders_in,
)
from sparring.fightingice.characters.table_files import Tables, read_tables, write_tables
from sparring.fightingice.engines.entry import PACKED_SOUNDS, PACKED_TABLES
from sparring.fightingice.replays.dat import CHARACTER_ORDER
from sparring.fightingice.sound.sets import official_or_own, write_sounds
from sparring.fightingice.sound.sound_set import SoundSet
from sparring.fightingice.versions import VERSIONS
from sparring.plugins.fightingice import GAME
from sparring.plugins.fightingice.game import Fighting
from sparring.tools.common.out_files import check_out
from sparring.tools.common.templates import render
from sparring.tools.export import needs
from sparring.tools.export.bundle import Bundle
from sparring.tools.export.competition import ENTRY_RULES, eligibility
from sparring.tools.export.fixed_paths import refuse_local_paths
from sparring.tools.export.manifest import LAUNCHER, REQUIREMENTS, Manifest
from sparring.tools.export.requirements import requirement_lines

_PLUGINS = "sparring-0.dist-info"
log = logging.getLogger(__name__)


def export(
    bot: str,
    version: str,
    out: Path | None = None,
    name: str | None = None,
    includes: Sequence[Path] = (),
    requires: Sequence[str] = (),
    allowed: Collection[str] = (),
    force: bool = False,
    data: Path | None = None,
    sounds: str | None = None,
) -> tuple[Path, Manifest]:
    """Write an entry's zip, once the bot is seen to load from its contents alone.

    `allowed` names files and options that go in although they look private. `data` is a
    folder of characters, which are packed in place of the installed engine's. `sounds` names the
    sound set to pack for a bot that listens.
    """
    if version not in VERSIONS:
        raise unknown("engine", version, VERSIONS)
    VERSIONS[version].require_library("detect_secrets", "uv")
    # First in a child process, since importing it may end this one, or never finish.
    with_player(Entrant(bot, bot), GAME, files_of)
    player = installed().player(bot, GAME)
    if player.folder:
        raise InputError(f"{bot} is an entry already: to export its bot, name the bot's file.")
    if player.bot is None:
        raise InputError(f"{bot} is a Java entry already: only Python bots can be exported.")
    name = _checked_name(name or f"{player.bot.__name__}AI")
    out = out or Path(f"{name}.zip")
    if out.suffix.lower() != ".zip" or out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out must be a .zip file in a folder that exists, not {out}.")
    check_out(out, "exported entry", _is_entry, force)
    characters = _characters_to_pack(version, data)
    engine, rules = VERSIONS[version], ENTRY_RULES[version]
    character = engine.character
    character = min(characters) if characters and character not in characters else character
    # `senseless` is the option that keeps a pyftg bot from hearing.
    plays_by = FRAMES if player.options.get("senseless") else senses_of(player.bot)
    if plays_by == FRAMES and sounds:
        raise InputError("This bot does not listen: leave out --sounds.")
    tables = characters.get(character)
    sound_set = None if plays_by == FRAMES else _sounds_to_pack(player, version, sounds, tables)
    options = player.bot.for_export(out.with_name(f"{out.stem}-model"), **player.options)
    bundle = Bundle(replace(player, options=dict(options)), includes, allowed)
    bundle.files = {
        place: file
        for place, file in bundle.files.items()
        if file.resolve() != out.resolve() and not (file.suffix == ".zip" and _is_entry(file))
    }
    refuse_credentials(bundle.files.values(), allowed)
    refuse_credentials_in(bundle.options, allowed)
    refuse_credentials_in({"requires": list(requires)}, allowed)
    refuse_local_paths(bundle.files.values(), allowed)
    packed = "".join(f"\n  {shown(file)}" for file in sorted(bundle.files.values()))
    log.info("Packing these files of yours:%s", packed or " none")
    python = "{}.{}".format(*sys.version_info)
    verdict = eligibility(player.bot, _own_imports(player, bundle), version, **options)
    manifest = Manifest(version, character, verdict, plays_by=plays_by)
    facts = {"name": name, "version": version, "engine": engine, "python": python}
    facts |= {"character": manifest.character, "characters": characters, "plays_by": plays_by}
    with TemporaryDirectory() as scratch, replacing(out) as draft:
        folder = Path(scratch, name)
        libraries = _lay_out(folder, bundle, facts)
        if sound_set:
            write_sounds(sound_set.with_music(None), folder / PACKED_SOUNDS)
            libraries["soundfile"] = distribution("soundfile").version
        lines = requirement_lines(libraries, requires, None if REQUIREMENTS in allowed else rules)
        (folder / REQUIREMENTS).write_text("".join(f"{it}\n" for it in lines), encoding="utf-8")
        for tables in characters.values():
            write_tables(folder / PACKED_TABLES / tables.name, tables)
        manifest.write(folder)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(filter(Path.is_file, folder.rglob("*"))):
                archive.write(file, file.relative_to(scratch))
        _try_loading(bot, folder, name)
    return out, manifest


def _characters_to_pack(version: str, data: Path | None) -> dict[str, Tables]:
    """An entry may not read the engine's files, so it takes along the tables that are not sent."""
    engine = VERSIONS[version]
    if engine.protocol == "py4j":
        if data:
            raise InputError(f"Engine {version} sends an entry its tables: leave out --data.")
        return {}
    try:
        find_tables(None if data else engine.character, data, version)
    except InputError as missing:
        if data:
            raise
        log.warning("Do not submit this entry: it can play no official character. %s", missing)
        data = OWN_CHARACTERS
    wanted = {*CHARACTER_ORDER[engine.rule_set], *(folders_in(data) if data else ())}
    folders = character_folders(data, version)
    characters = {name: read_tables(folders[name]) for name in sorted(wanted & folders.keys())}
    log.info("Packing the tables of %s.", ", ".join(characters))
    return characters


def _sounds_to_pack(
    player: Player, version: str, sounds: str | None, tables: Tables | None
) -> SoundSet:
    """The engine sends only the mix, so a bot that listens takes along the set for `sounds_of`."""
    assert player.bot
    if VERSIONS[version].protocol == "py4j" or tables is None:
        raise InputError(f"Engine {version} sends no sound: export this bot with --engine 7.0.")
    rule_set, source = VERSIONS[version].rule_set, Path(sounds or official_or_own())
    game = Fighting(
        "native", tables.name, rules=rule_set, tables={tables.name: tables}, sounds=source
    )
    player.bot.check_game(game, **player.options)
    log.info("Packing the sound set %s, without its music.", game.sounds.name)
    return game.sounds


def _own_imports(player: Player, bundle: Bundle) -> list[str]:
    """What the bot's own source imports: the user's files, and those of built-in bots."""
    built_in = [it for it in files_of(player) if ".bots." in (needs.module_name(it) or "")]
    sources = [it for it in (*bundle.files.values(), *built_in) if it.suffix == ".py"]
    return [name for it in sources for name in imports_in(it.read_bytes(), "", late_too=True)]


def _is_entry(file: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return any(it.partition("/")[2] == f"{_PLUGINS}/METADATA" for it in archive.namelist())
    return False


def _checked_name(name: str) -> str:
    taken = {"main", "sparring", "bot", "cache", "entry", PACKED_TABLES, PACKED_SOUNDS}
    taken |= sys.stdlib_module_names
    if not re.fullmatch(r"[A-Za-z]\w{0,60}", name, re.ASCII) or keyword.iskeyword(name):
        raise InputError(f"'{name}' cannot name an entry's class: give --name, as in MyFighter.")
    if name.lower() in taken:
        raise InputError(f"An entry has a module called {name} already: give another --name.")
    return name


def _lay_out(folder: Path, bundle: Bundle, facts: dict[str, Any]) -> dict[str, str]:
    """Write the entry's source. Return the libraries that it imports, with their versions."""
    (folder / "sparring").mkdir(parents=True)
    (folder / "sparring" / "__init__.py").touch()
    launcher = f"{facts['engine'].protocol}_launcher.py"
    made = {f"{facts['name']}.py": "entry.py", LAUNCHER: launcher, "README.md": "README.md"}
    for file, template in made.items():
        text = render(Path(__file__).parent, template, **facts, bundle=bundle)
        (folder / file).write_text(text, encoding="utf-8")
    theirs = {place: file for place, file in bundle.files.items() if place.suffix == ".py"}
    sources = [(file, ".".join(place.parent.parts)) for place, file in theirs.items()]
    sources += [(file, "") for file in folder.glob("*.py")]
    ours = needs.own_files(sources, bundle.modules)
    for place, source in (ours | bundle.files).items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / place)
    _list_plugins(folder)
    bundled = {part.removesuffix(".py") for place in theirs for part in place.parts}
    return needs.libraries(sources, bundle.modules, bundled)


def _list_plugins(folder: Path) -> None:
    """Make the plugins that came along count as installed, for a bot that finds others by name."""
    lines = ["[sparring]\n"]
    for point in entry_points(group="sparring"):
        place = folder.joinpath(*point.module.split("."))
        if (place / "__init__.py").exists() or place.with_suffix(".py").exists():
            lines.append(f"{point.name} = {point.value}\n")
    info = folder / _PLUGINS
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: sparring\nVersion: 0\n")
    (info / "entry_points.txt").write_text("".join(lines))


def _try_loading(bot: str, folder: Path, name: str) -> None:
    log.info("Checking that the bot loads from the entry's own files.")
    made, printed = folder.parent / "made.txt", folder.parent / "printed.txt"
    # A bot may exit with status 0, so only a file shows success. Its threads are not waited for.
    code = (
        f"import os; from {name} import ENTRY; ENTRY.player.bot(**ENTRY.player.options);"
        f" open({str(made)!r}, 'x').close(); os._exit(0)"
    )
    # The entry changes the working folder, so its own folder must be on the path by name.
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    with printed.open("wb") as output:
        process = start_process(
            [sys.executable, "-X", "faulthandler", "-c", code],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=output,
        )
    try:
        cause = f"making it ended the process, with status {process.wait(LOADING_SECONDS)}"
    except subprocess.TimeoutExpired:
        cause = f"it was still being made after {LOADING_SECONDS} s"
    finally:
        stop_process(process)
    if not made.exists():
        trace = printed.read_bytes()[-2000:].decode(errors="replace").rstrip()
        advice = f" Does it need --include?\n{trace}" if trace else ""
        raise InputError(f"{bot} does not load from the entry: {cause}.{advice}")
