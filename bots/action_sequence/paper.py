"""The paper's agent: the baseline's search, with a sequence to follow some of its picks."""

from collections.abc import Iterable
from typing import Annotated

from sparring.bots.action_sequence.archive import Sequence
from sparring.bots.action_sequence.playing import Run, cost_of, next_gene
from sparring.bots.mcts.search import Search, order, search_action
from sparring.core.intrinsics import assign, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.fightingice import NOTHING, RAW, Action, Fight, Plan, Rules, View, estimate_present
from sparring.fightingice.macros import next_key
from sparring.fightingice.simulation import plan_of
from sparring.fightingice.tables import Character


@record
class Mount(Record):
    """The search, and the sequences on it."""

    search: Search
    sequences: Annotated[list[Plan], len(Action)]
    """By first gene. Most are empty."""
    run: Run
    hp: int
    round: int
    """Both as they were when the run began."""


def mount(search: Search, sequences: Iterable[Sequence]) -> Mount:
    """The memory of `decide`."""
    memory = Mount(search)
    for sequence in sequences:
        memory.sequences[sequence.genes[0]] = plan_of(sequence.genes)
    return memory


@compiled
def decide(rules: Rules, view: View, memory: Mount) -> int:
    """It keys its actions in as the baseline does, so that only the sequences differ."""
    if memory.search.pad.queue:
        return RAW + next_key(memory.search.pad)
    return order(_next_action(rules, view, memory), view, memory.search)


@inlined
def _next_action(rules: Rules, view: View, memory: Mount) -> int:
    """The next gene of the sequence under way, or else the search's pick, which may start one."""
    run, character = memory.run, rules.characters[view.seat]
    if view.me.hp < memory.hp or view.round != memory.round:
        run.done = run.genes.length
    present = uninitialised(Fight)
    if run.done < run.genes.length:
        if not view.control:
            return NOTHING
        estimate_present(rules, view, present)
        return next_gene(character, present.fighters[view.seat], run)

    action = search_action(rules, view, memory.search)
    genes = memory.sequences[action]
    # The baseline picks without pause, but only a pick made with control is played.
    if genes.length and view.control:
        estimate_present(rules, view, present)
        if present.fighters[view.seat].energy >= _total_cost(character, genes):
            assign(run.genes, genes)
            run.done, memory.hp, memory.round = 1, view.me.hp, view.round
    return action


@inlined
def _total_cost(character: Character, genes: Plan) -> int:
    total = 0
    for place in range(genes.length):
        total += cost_of(character, genes.actions[place])
    return total
