"""The paper's agent: the baseline's search, with a sequence to follow some of its picks."""

from collections.abc import Iterable
from typing import Annotated

from sparring.bots.action_sequence.archive import EvolvedSequence
from sparring.bots.action_sequence.playing import Playback, cost_of, next_gene
from sparring.bots.common.tree_search import Search, reply_for, search_action
from sparring.core.intrinsics import assign, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.fightingice import (
    NOTHING,
    RAW,
    Action,
    Character,
    Fight,
    Plan,
    Rules,
    View,
    estimate_present,
    next_key,
    plan_of,
)


@record
class PaperMemory(Record):
    """The search, the sequences mounted on it, and the sequence being played."""

    search: Search
    sequences: Annotated[list[Plan], len(Action)]
    """The sequence for each first gene. Most are empty."""
    pick: int
    """The action being keyed in, if the search chose it."""
    playback: Playback
    hp: int
    round: int
    """`hp` and `round` are as they were when the current sequence began."""


def mount(search: Search, sequences: Iterable[EvolvedSequence]) -> PaperMemory:
    """Build the memory for `decide`."""
    memory = PaperMemory(search)
    for sequence in sequences:
        memory.sequences[sequence.genes[0]] = plan_of(sequence.genes)
    return memory


@compiled
def decide(rules: Rules, view: View, memory: PaperMemory) -> int:
    """Return the reply. It keys actions in as the baseline does, so only the sequences differ."""
    search, playback = memory.search, memory.playback
    if search.pad.queue:
        key = next_key(search.pad)
        # The baseline picks without pause, but plays only what it finishes keying with control.
        if view.control and not search.pad.queue:
            _start_sequence(rules, view, memory)
        return RAW + key
    if view.me.hp < memory.hp or view.round != memory.round:
        playback.done = playback.genes.length
    if playback.done < playback.genes.length:
        memory.pick = NOTHING
        return reply_for(_following_gene(rules, view, playback), view, search)
    memory.pick = search_action(rules, view, search)
    return reply_for(memory.pick, view, search)


@inlined
def _start_sequence(rules: Rules, view: View, memory: PaperMemory) -> None:
    """Start the sequence of the search's pick, if it has one and there is energy for all of it."""
    genes = memory.sequences[memory.pick]
    if genes.length:
        present = uninitialised(Fight)
        estimate_present(rules, view, present)
        if present.fighters[view.seat].energy >= _total_cost(rules.characters[view.seat], genes):
            assign(memory.playback.genes, genes)
            memory.playback.done, memory.hp, memory.round = 1, view.me.hp, view.round


@inlined
def _following_gene(rules: Rules, view: View, playback: Playback) -> int:
    if not view.control:
        return NOTHING
    present = uninitialised(Fight)
    estimate_present(rules, view, present)
    return next_gene(rules.characters[view.seat], present.fighters[view.seat], playback)


@inlined
def _total_cost(character: Character, genes: Plan) -> int:
    total = 0
    for place in range(genes.length):
        total += cost_of(character, genes.actions[place])
    return total
