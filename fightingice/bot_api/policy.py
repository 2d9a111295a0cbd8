"""Bots whose decisions are compiled, so that whole rounds can run without Python."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

from sparring.core.contracts.bot import Bot
from sparring.core.intrinsics import address_of, call_at
from sparring.core.jit import compiled, deferred, inlined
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

    Environments then skip its other frames.
    """

    def act(self, view: View) -> Reply:
        """Ask the compiled function. Runners that can, skip this and call it themselves."""
        rules = rules_of(view)
        _checker()(rules, view)
        code = _entry(self.decide, type(self.memory))(rules, view, self.memory)
        return REPLIES.get(code, code)  # type: ignore[arg-type]

    def warm_up(self, view: View) -> None:
        """Compile it."""
        self.act(view)

    def policy(self) -> Policy:
        """The function and its memory, to pass to `ask`."""
        function = address_of(self.decide, *_kinds(type(self.memory)))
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


def _kinds(memory: type[Record]) -> tuple[Any, ...]:
    return Rules._numba_type_, View._numba_type_, memory._numba_type_


@cache
def _entry(decide: Any, memory: type[Record]) -> Callable[[Rules, View, Record], int]:
    address_of(decide, *_kinds(memory))
    return decide.overloads[_kinds(memory)].entry_point  # type: ignore[no-any-return]


_checker = deferred(_check, Rules, View)
