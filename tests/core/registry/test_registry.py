"""Plugins, sound and broken."""

from types import ModuleType

import pytest
import tally

from sparring.bots.baselines.random_bot import UniformBot
from sparring.core import BotEntry, InputError, hookimpl
from sparring.core.registry import Registry


def plugin(name, **hooks):
    module = ModuleType(name)
    vars(module).update({hook: hookimpl(function) for hook, function in hooks.items()})
    return module


def test_a_games_own_bot_shadows_the_generic_one():
    registry = Registry([tally])
    assert registry.bot_class("random", "tally") is UniformBot
    assert registry.bot_class("random", "fightingice").__name__ == "RandomFighter"


def test_a_plugin_that_cannot_be_imported_affects_only_itself(install_plugins, caplog):
    install_plugins(broken="no_such_module", tally="tally")
    registry = Registry()
    assert "Plugin 'broken' is left out: ModuleNotFoundError" in caplog.text
    assert "slow" in registry.bot_names("tally")


@pytest.mark.parametrize(
    ("hooks", "message"),
    [
        ({"sparring_bots": lambda registry: []}, "{'registry'} are declared in the hookimpl"),
        ({"sparring_bot": lambda: []}, "unknown hook 'sparring_bot'"),
        ({"sparring_bots": lambda: [UniformBot]}, "return a list of sparring.core.BotEntry"),
        ({"sparring_bots": lambda: 1 / 0}, "ZeroDivisionError"),
    ],
)
def test_a_wrong_hook_is_reported_and_affects_only_itself(caplog, hooks, message):
    registry = Registry([plugin("wrong", **hooks), tally])
    assert "slow" in registry.bot_names("tally")
    assert "Plugin 'wrong'" in caplog.text
    assert message in caplog.text


def test_a_name_scheme_that_fails_affects_only_itself(caplog):
    registry = Registry([plugin("wrong", sparring_resolve_bot=lambda name, game: 1 / 0), tally])
    assert registry.player("slow", "tally").bot is tally.Slow
    assert "Plugin 'wrong'" in caplog.text


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (
            BotEntry("slow", UniformBot, "tally"),
            "'other' and 'tally' each add .* rename or uninstall",
        ),
        (BotEntry("odd", int), "bot 'odd' of plugin 'other' is no bot"),
        (BotEntry("odd", "nowhere:Bot"), "of plugin 'other' cannot be imported"),
    ],
)
def test_a_bad_entry_fails_only_when_used(entry, message):
    registry = Registry([plugin("other", sparring_bots=lambda: [entry]), tally])
    assert registry.bot_class("untidy", "tally") is tally.Untidy
    with pytest.raises(InputError, match=message):
        registry.bot_class(entry.name, "tally")
