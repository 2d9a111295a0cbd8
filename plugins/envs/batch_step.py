"""The compiled half of the fighting environments, which steps a batch of fights."""

from typing import Annotated, Any

from sparring.core.intrinsics import record_at
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.fightingice.bot_api.replies import accept
from sparring.fightingice.bot_api.round_loop import (
    PAUSED,
    RoundState,
    advance,
    estimate_is_exact,
    update_view,
)
from sparring.fightingice.features import (
    ACTION_CODES,
    Observation,
    describe_delay,
    describe_fight,
    write_observation,
    write_observation_of,
)
from sparring.fightingice.rules.step import final_hp
from sparring.fightingice.rules.tables import Rules


@record
class BatchState(Record):
    """What all the fights of a batch share."""

    hp_reward: float
    win_reward: float
    current: int
    """The index of the fight that is being played, in case its bot raises an exception."""


@record
class StepReport(Record):
    """What a step gives one learner."""

    observation: Observation
    reward: float
    hp: Annotated[list[int], 2]
    """The learner's HP, and then its opponent's."""
    frames: int
    seat: int
    over: bool


@record
class Episode(Record):
    """The round that one fight of the batch is in."""

    first_seat: int
    """The seat of the first learner."""
    total_reward: float
    """`_total_reward` when the first learner was last rewarded, or when the round began."""
    reported_frame: int
    state: RoundState


@compiled
def step_batch(
    batch: BatchState, episodes: Any, reports: Any, choices: Any, unfinished: Any
) -> int:
    """Step each episode, list in `unfinished` those that need Python, and return their number.

    An episode needs Python if it waits for a Python bot, or is over. `reports` and `choices` have a
    row for each episode and a column for each learner.
    """
    count = 0
    for index in range(len(episodes)):
        state, batch.current = episodes[index].state, index
        for learner in range(choices.shape[1]):
            last, code = reports[index, learner], ACTION_CODES[choices[index, learner]]
            if state.controllers[last.seat].waiting:
                # `answer` would estimate the facing again, which the observation already has.
                accept(state.views[last.seat].pad, code, last.observation.facing_right)
        if advance(state) == PAUSED:
            report(batch, episodes, reports, index, True)
        else:
            unfinished[count] = index
            count += 1
    return count


@compiled
def report(batch: BatchState, episodes: Any, reports: Any, index: int, stepped: bool) -> None:
    """Write an episode's reports. What a reset earns is added to the first step's reward."""
    episode = episodes[index]
    state, fight = episode.state, episode.state.fight
    rules = record_at(Rules, state.rules)
    reward = _total_reward(batch, rules, episode) - episode.total_reward if stepped else 0.0
    episode.total_reward += reward
    frames = fight.frame - episode.reported_frame
    episode.reported_frame = fight.frame
    for learner in range(reports.shape[1]):
        out, seat = reports[index, learner], episode.first_seat ^ learner
        waiting = state.controllers[seat].waiting
        if not waiting:
            update_view(state, seat)
        if estimate_is_exact(state, seat):
            write_observation_of(rules, state.views[seat], fight, out.observation)
        else:
            write_observation(rules, state.views[seat], out.observation)
        if not waiting:
            out.observation.mask[1:] = 0
        out.reward = -reward if learner else reward
        out.hp[0] = final_hp(rules, fight.fighters[seat])
        out.hp[1] = final_hp(rules, fight.fighters[1 - seat])
        out.frames, out.seat, out.over = frames, seat, state.over


@compiled
def describe_states(episodes: Any, reports: Any, out: Any) -> None:
    """Write the features of the true states, for each learner. `out` must start as zeros."""
    for index in range(len(episodes)):
        state = episodes[index].state
        for learner in range(reports.shape[1]):
            seat, features = reports[index, learner].seat, out[index, learner]
            describe_fight(record_at(Rules, state.rules), state.fight, seat, features)
            describe_delay(state.views[seat], features)


@inlined
def _total_reward(batch: BatchState, rules: Rules, episode: Episode) -> float:
    """What the first learner's lead is worth, and its win or loss if the round is over."""
    fighters, seat = episode.state.fight.fighters, episode.first_seat
    lead = final_hp(rules, fighters[seat]) - final_hp(rules, fighters[1 - seat])
    sign = (lead > 0) - (lead < 0)
    return batch.hp_reward * lead + batch.win_reward * episode.state.over * sign
