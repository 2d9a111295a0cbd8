"""Finds the installed plugins, and through them games and bots by name."""

import logging
import pkgutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pluggy

from sparring.core.contracts import hookspecs
from sparring.core.contracts.bot import Bot
from sparring.core.contracts.game import Game, GameEntry, GameOption
from sparring.core.contracts.player import BotEntry, Player
from sparring.core.errors import InputError, unknown
from sparring.core.files.sources import source_files
from sparring.core.registry.bot_files import files_of
from sparring.core.registry.names import (
    checked_bot,
    load_bot_class,
    load_file,
    split_file,
    split_options,
)
from sparring.core.registry.options import convert_options

__all__ = ["Registry", "files_of", "installed", "load_file", "source_files", "split_file"]

T = TypeVar("T")
log = logging.getLogger(__name__)
_left_out: set[str] = set()
"""Plugins that this process must not import, because they hold the code of other bots."""


class Registry:
    """A set of plugins. One that is broken is reported, and affects only itself."""

    def __init__(self, plugins: Iterable[ModuleType] = ()) -> None:
        """Register the installed plugins, and any modules given here."""
        self._manager = pluggy.PluginManager("sparring")
        self._manager.add_hookspecs(hookspecs)
        for point in entry_points(group="sparring"):
            if point.name not in _left_out:
                self._register(point.name, point.value)
        for module in plugins:
            self._register(module.__name__, module)

    def collect(self, hook: str, kind: type[T]) -> list[tuple[str, T]]:
        """Everything that plugins return from a hook without arguments, each with its plugin."""
        found = []
        for plugin in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                entries = list(plugin.function())
                if not all(isinstance(entry, kind) for entry in entries):
                    raise TypeError(f"return a list of sparring.core.{kind.__name__}")
            except Exception as error:
                log.warning("Plugin '%s' failed in %s: %r", plugin.plugin_name, hook, error)
            else:
                found += [(plugin.plugin_name, entry) for entry in entries]
        return found

    @cached_property
    def games(self) -> list[tuple[str, GameEntry]]:
        """Each game, with the plugin that offers it."""
        return self.collect("sparring_games", GameEntry)

    @cached_property
    def bots(self) -> list[tuple[str, BotEntry]]:
        """Each bot, with the plugin that offers it."""
        return self.collect("sparring_bots", BotEntry)

    @cached_property
    def game_options(self) -> list[GameOption]:
        """The command-line flags of all games."""
        return [option for _, option in self.collect("sparring_game_options", GameOption)]

    def game_class(self, name: str) -> type[Game]:
        """The adapter of a game."""
        offers = [(plugin, entry.game) for plugin, entry in self.games if entry.name == name]
        if not offers:
            raise unknown("game", name, (entry.name for _, entry in self.games))
        game, origin = load_offer(f"game '{name}'", offers)
        if not (isinstance(game, type) and issubclass(game, Game)):
            raise InputError(f"{origin} is no game: make it a subclass of sparring.core.Game.")
        return game

    def game(self, name: str, options: Mapping[str, Any] | None = None) -> Game:
        """A game, ready to play."""
        kind = self.game_class(name)
        return kind(**convert_options(kind, options or {}, name))

    def bot_names(self, game: str) -> list[str]:
        """The installed bots that play a game."""
        return sorted({entry.name for _, entry in self.bots if self._plays(entry, game)})

    def bot_class(self, name: str, game: str) -> type[Bot]:
        """An installed bot."""
        if offers := [(plugin, entry.bot) for plugin, entry in self._offers(name, game)]:
            return checked_bot(*load_offer(f"bot '{name}'", offers))
        namesakes = [(plugin, entry) for plugin, entry in self.bots if entry.name == name]
        if namesakes:
            plugin, entry = namesakes[0]
            fix = f"use --game {entry.game}" if entry.game else f"it needs a {entry.needs}"
            raise InputError(f"Bot '{name}' of plugin '{plugin}' does not play {game}: {fix}.")
        raise unknown(f"{game} bot", name, self.bot_names(game))

    def is_built_in(self, name: str, game: str, options: Mapping[str, Any]) -> bool:
        """Whether a bot runs only sparring's code. Nothing is imported to find that out."""
        base, given = split_options(name)
        offers = [entry.bot for _, entry in self._offers(base, game)]
        homes = [it if isinstance(it, str) else it.__module__ for it in offers]
        if not homes or not all(home.startswith("sparring.") for home in homes):
            return False
        # An option may name a Python file, or another bot.
        texts = (
            split_options(it)[0] for it in {**given, **options}.values() if isinstance(it, str)
        )
        return all(
            self.is_built_in(text, game, {}) if self._offers(text, game) else not split_file(text)
            for text in texts
        )

    def is_known_to_repeat(self, name: str, game: str) -> bool:
        """Whether an installed bot's entry says that a seed fixes its play."""
        return any(entry.repeats for _, entry in self._offers(split_options(name)[0], game))

    @cached_property
    def own_plugins(self) -> set[str]:
        """The names of those that are part of sparring."""
        plugins = self._manager.list_name_plugin()
        return {name for name, it in plugins if getattr(it, "__name__", "").startswith("sparring.")}

    def plugin_of(self, name: str, game: str) -> str:
        """The plugin that offers a bot. It is empty for a file, a scheme or an unknown name."""
        return next((plugin for plugin, _ in self._offers(split_options(name)[0], game)), "")

    def _offers(self, name: str, game: str) -> list[tuple[str, BotEntry]]:
        """The entries of this name that play a game. A game's own bot shadows a generic one."""
        namesakes = [(plugin, entry) for plugin, entry in self.bots if entry.name == name]
        playing = [(plugin, entry) for plugin, entry in namesakes if self._plays(entry, game)]
        return [offer for offer in playing if offer[1].game] or playing

    def player(self, name: str, game: str, options: Mapping[str, Any] | None = None) -> Player:
        """What a bot's name stands for. `options` add to those in the name."""
        base, given = split_options(name)
        if claim := self._claim("sparring_resolve_bot", Player, base, game):
            found = claim
        elif file := split_file(base):
            found = Player(load_bot_class(*file))
        else:
            found = Player(self.bot_class(base, game))
        chosen = {**found.options, **given, **(options or {})}
        if found.bot is None and chosen:
            raise InputError(f"{base} is hosted by the engine and takes no options.")
        converted = convert_options(found.bot, chosen, base) if found.bot else {}
        return replace(found, options=converted)

    def prepare(self, name: str, game: str) -> str:
        """Have plugins fetch what a bot needs. Returns the folder of its own libraries, if any."""
        return str(self._claim("sparring_prepare_bot", Path, split_options(name)[0], game) or "")

    def _plays(self, entry: BotEntry, game: str) -> bool:
        if entry.game or entry.needs is None:
            return entry.game in {game, None}
        return issubclass(self.game_class(game), pkgutil.resolve_name(entry.needs))

    def _claim(self, hook: str, kind: type[T], name: str, game: str) -> T | None:
        """What the first plugin that knows a name's scheme makes of it."""
        arguments = {"name": name, "game": game}
        for plugin in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                claim = plugin.function(*(arguments[each] for each in plugin.argnames))
                if isinstance(claim, kind):
                    return claim
            except InputError:
                raise
            except Exception as error:
                log.warning(
                    "Plugin '%s' failed on the name %s: %r", plugin.plugin_name, name, error
                )
        return None

    def _register(self, name: str, target: ModuleType | str) -> None:
        plugin = None
        try:
            plugin = pkgutil.resolve_name(target) if isinstance(target, str) else target
            # Two packages may give their entry points one name.
            taken = self._manager.has_plugin(name)
            self._manager.register(plugin, f"{name} ({target})" if taken else name)
            self._manager.check_pending()
        except (Exception, SystemExit) as error:
            why = f"{type(error).__name__}: {error}"
            if isinstance(error, pluggy.PluginValidationError):
                why += (
                    ". Give each hook the name and arguments of sparring.core.contracts.hookspecs."
                )
            log.warning("Plugin '%s' is left out: %s", name, why)
            if plugin is not None and self._manager.is_registered(plugin):
                self._manager.unregister(plugin)


@cache
def installed() -> Registry:
    """The registry of the installed plugins."""
    return Registry()


def prepare_child(plugins_of_others: set[str]) -> None:
    """In a child process: load all other plugins. The parent has reported the broken ones."""
    _left_out.update(plugins_of_others)
    log.disabled = True
    installed()
    log.disabled = False


def load_offer(what: str, offers: list[tuple[str, Any]]) -> tuple[Any, str]:
    """The one class on offer, and a description of it for messages. Two offers are an error."""
    if len(offers) > 1:
        plugins = " and ".join(f"'{plugin}'" for plugin, _ in offers)
        raise InputError(f"Plugins {plugins} each add the {what}: rename or uninstall one.")
    plugin, target = offers[0]
    origin = f"The {what} of plugin '{plugin}'"
    try:
        return pkgutil.resolve_name(target) if isinstance(target, str) else target, origin
    except (Exception, SystemExit) as error:
        raise InputError(f"{origin} cannot be imported: {type(error).__name__}: {error}") from None
