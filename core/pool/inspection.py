"""Looks at bots before an event. A bot that brings its own code is imported in a child process."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from sparring.core.contracts.game import Game
from sparring.core.contracts.schedule import Entrant
from sparring.core.contracts.seat import Limits, LoadError
from sparring.core.errors import InputError
from sparring.core.files import absolute
from sparring.core.files.sources import source_files
from sparring.core.pool.process.child import Child, Died
from sparring.core.pool.process.fork_server import new_child
from sparring.core.pool.process.lifetime import available_cores, scratch_folder
from sparring.core.registry import Registry, installed, prepare_child
from sparring.core.registry.bot_files import (
    code_of,
    existing,
    files_of,
    home_of,
    is_users,
    recorded_path,
    version_of,
)
from sparring.core.registry.names import file_in

T = TypeVar("T")


def inspect_bots(
    entrants: Sequence[Entrant],
    game: str,
    options: Mapping[str, Any],
    adapter: Game,
    limits: Limits,
    registry: Registry,
) -> list[Entrant]:
    """The entrants, with what is known of their code and files. Raises InputError for a bad one."""
    entrants = [_prepared(it, game, registry) for it in entrants]
    apart = [it for it in entrants if not _is_imported_here(it, game, registry)]
    children: list[Child] = []

    def in_child(entrant: Entrant) -> Entrant:
        left_out = plugins_of_others(entrant.label, apart, game)
        arguments = entrant, game, options, left_out
        return call_apart(
            entrant.bot,
            game,
            _inspect_apart,
            *arguments,
            limits=limits,
            libraries=entrant.libraries,
            started=children.append,
        )

    def inspected(entrant: Entrant) -> Entrant:
        with _blaming(entrant):
            if entrant.label in pending:
                return pending[entrant.label].result()
            return replace(_inspect(entrant, game, adapter, registry), own_code=False)

    threads = ThreadPoolExecutor(available_cores())
    try:
        pending = {entrant.label: threads.submit(in_child, entrant) for entrant in apart}
        return list(map(inspected, entrants))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for child in children:
            child.kill()


def with_player(entrant: Entrant, game: str, function: Callable[..., T], *arguments: Any) -> T:
    """Call `function(player, *arguments)`, in a child process unless the bot is built in."""
    if installed().is_built_in(entrant.bot, game, entrant.options):
        return _with_player(entrant, game, function, arguments)
    call = partial(_with_player, entrant, game, function, arguments)
    return call_apart(entrant.bot, game, call, libraries=installed().prepare(entrant.bot, game))


def _with_player(
    entrant: Entrant, game: str, function: Callable[..., T], arguments: Sequence[Any]
) -> T:
    return function(installed().player(entrant.bot, game, entrant.options), *arguments)


def call_apart(
    label: str,
    game: str,
    function: Callable[..., T],
    *arguments: Any,
    limits: Limits | None = None,
    libraries: str = "",
    started: Callable[[Child], object] = lambda child: None,
) -> T:
    """Call a function that imports a bot, in a new process. An exit or hang is a LoadError."""
    module = installed().game_class(game).__module__
    preload = partial(_import, module) if module.startswith("sparring.") else None
    with closing(new_child(limits or Limits(), preload=preload, libraries=libraries)) as child:
        started(child)
        try:
            return child.call(function, *arguments)
        except Died as death:
            raise LoadError(label, death.ending, death.detail) from None


def plugins_of_others(label: str | None, entrants: Sequence[Entrant], game: str) -> set[str]:
    """The plugins that hold other bots' own code, and nothing that this bot or the game needs."""
    needed = {plugin for plugin, entry in installed().games if entry.name == game}
    needed |= {it.plugin for it in entrants if it.label == label or not it.own_code}
    return {it.plugin for it in entrants} - needed - installed().own_plugins


def _prepared(entrant: Entrant, game: str, registry: Registry) -> Entrant:
    with _blaming(entrant):
        libraries = registry.prepare(entrant.bot, game)
    return replace(entrant, plugin=registry.plugin_of(entrant.bot, game), libraries=libraries)


@contextmanager
def _blaming(entrant: Entrant) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.culprit = entrant.label
        raise


def _is_imported_here(entrant: Entrant, game: str, registry: Registry) -> bool:
    """Whether a bot is built in, or comes from a plugin that only this process knows."""
    is_everywhere = installed().plugin_of(entrant.bot, game) or file_in(entrant.bot)
    if registry is not installed() and not is_everywhere:
        return True
    return registry.is_built_in(entrant.bot, game, entrant.options)


def _import(module: str) -> None:
    """Import a game in the fork server, whose forks then know most of sparring's own sources."""
    import_module(module)
    source_files(module)


def _inspect_apart(
    entrant: Entrant, game: str, options: Mapping[str, Any], left_out: set[str]
) -> Entrant:
    prepare_child(left_out)
    return _inspect(entrant, game, installed().game_class(game)(**options), installed())


def _inspect(entrant: Entrant, game: str, adapter: Game, registry: Registry) -> Entrant:
    player = registry.player(entrant.bot, game, entrant.options)
    adapter.admit(entrant.label, player)
    if player.bot:
        player.bot.check_game(adapter, **player.options)
    known, home = files_of(player), home_of(entrant.bot)
    named = existing(Path(it) for it in player.options.values() if isinstance(it, str))
    theirs = sorted(filter(is_users, {*map(absolute, known), *named}))
    # What was unpacked for this run has the version of the file that it came from.
    theirs = [file for file in theirs if not file.is_relative_to(scratch_folder())]
    files = {recorded_path(file, home, Path.cwd()): version_of(file) for file in theirs}
    own_code = player.bot is not None
    return replace(
        entrant, code=code_of(known), own_code=own_code, files=files, seeded=player.seeded
    )
