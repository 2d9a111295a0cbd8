"""Bots whose decisions are compiled, so that whole rounds can run without Python."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

from sparring.core.contracts.bot import Bot
from sparring.core.intrinsics import call_at
from sparring.core.jit import address_of, compiled, deferred, inlined, integer_entry_point
from sparring.core.records import Int64, Record, record
from sparring.fightingice.bot_api.replies import REPLIES, Reply, is_valid
from sparring.fightingice.bot_api.view import View, check_view, rules_of
from sparring.fightingice.rules.tables import Rules
from sparring.fightingice.rules.validation import check_rules


@record
class Policy(Record):
    """A CompiledBot as compiled code takes it. It is valid for as long as the bot lives."""

    function: Int64
    memory: Int64


class CompiledBot(Bot):
    """A bot made of a compiled function and the record in which that keeps its state.

    Set `decide = staticmethod(function)` in the class, and `self.memory` by the end of
    `on_game_start`. `function(rules, view, memory)` returns the code of an answer: an Action,
    NOTHING, or RAW plus keys.
    """

    decide: Callable[[Rules, View, Any], int]
    memory: Record
    only_when_free = False
    """A promise that `decide` does nothing unless `view.control and view.ready`.

    Environments and evolution then skip its other frames.
    """

    def act(self, view: View) -> Reply:
        """Ask the compiled function. The round loop skips this method and calls it directly."""
        rules = rules_of(view)
        _checker()(rules, view)
        code = _entry(self.decide, (Rules, View, type(self.memory)))(rules, view, self.memory)
        return REPLIES.get(code, code)

    def warm_up(self, view: View) -> None:
        """Compile `decide`."""
        self.act(view)

    def policy(self) -> Policy:
        """The function and its memory, to pass to `ask`."""
        function = address_of(self.decide, Rules, View, type(self.memory))
        return Policy(function, ctypes.addressof(self.memory))


def policy_of(bot: Bot) -> Policy | None:
    """A started bot's compiled policy, unless it has none or an `act` of its own."""
    if isinstance(bot, CompiledBot) and type(bot).act is CompiledBot.act:
        return bot.policy()
    return None


@inlined
def ask(policy: Policy, rules: Rules, view: View) -> int:
    """A policy's answer to a view."""
    code: int = call_at(policy.function, (rules, view, policy.memory))
    if not is_valid(code):
        raise ValueError("decide must return an action that can be ordered, or RAW plus keys")
    return code


@compiled
def _check(rules: Rules, view: View) -> None:
    check_rules(rules)
    check_view(view)


_entry = cache(integer_entry_point)
_checker = deferred(_check, Rules, View)
