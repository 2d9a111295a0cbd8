"""The costliest moments of fights, by the champion's value."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sparring.bots.champion import Advisor
from sparring.core import Bookmark, Timestamp
from sparring.fightingice import AIR_ACTIONS, GROUND_ACTIONS, Action, RoundLoop, Simulation, View
from sparring.fightingice.bot_api.view import snapshot
from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.plugins.fightingice.retracing import follow_round
from sparring.tools.report.analysis_text import CostlyMoment, Review

HORIZON = 45
"""A decision's cost is how far the value falls in this many frames."""
LOOK_EVERY = 10
"""A bot that stays free to act is judged again after this many frames."""
_KEYING_FRAMES = 5
_WAITING = {Action.NEUTRAL, Action.STAND, Action.AIR}


def review_fights(games: Sequence[tuple[int, int, Recording]], count: int) -> Review:
    """Review some games, each given as its number, the bot's seat and its recording."""
    advisor = Advisor()
    moments: list[CostlyMoment] = []
    for game, seat, recording in games:
        loop = RoundLoop(recording.terms.rules())
        for recorded in recording.rounds:
            moments += _review_round(advisor, loop, recording, recorded, game, seat)
    method = (
        f"The champion judged {len(games):,} of the games. A cost is the HP by which its value of"
        f" the true state fell in the next {HORIZON} frames. Its choice sees only the bot's view."
    )
    return Review(method, sorted(moments, key=lambda it: -it.cost)[:count])


def _review_round(
    advisor: Advisor,
    loop: RoundLoop,
    recording: Recording,
    recorded: RecordedRound,
    game: int,
    seat: int,
) -> Iterator[CostlyMoment]:
    """The round's costliest decision at which the champion would have done something else."""
    now = Simulation(loop.rules, loop.state.fight, seat)
    fight, me = now.fight, now.me
    views: dict[int, View] = {}
    values: dict[int, float] = {}
    actions: dict[int, Action] = {}
    due = 0
    for _ in follow_round(loop, recorded, recording.terms.position):
        frame = fight.frame
        actions[frame], due = me.action, due if me.control else 0
        if me.control and frame >= due:
            views[frame], due = snapshot(loop.state.views[seat], loop.rules), frame + LOOK_EVERY
        if frame in views or frame - HORIZON in views:
            values[frame] = advisor.value(now)
    last = advisor.value(now)
    costs = {frame: values[frame] - values.get(frame + HORIZON, last) for frame in views}
    for frame in sorted(costs, key=lambda it: -costs[it]):
        following = [actions.get(frame + it, Action.NEUTRAL) for it in range(1, _KEYING_FRAMES + 1)]
        played, chances = _played(following, views[frame]), advisor.probabilities(views[frame])
        advised = max(chances, key=lambda it: chances[it])
        if costs[frame] > 0 and len(chances) > 1 and _name(played) != _name(advised):
            at = Bookmark(game, Timestamp(views[frame].round, frame))
            yield CostlyMoment(at, costs[frame], _name(played), _name(advised))
            break
    loop.end_round()


def _played(following: list[Action], view: View) -> Action:
    """What a bot chose, from its next actions. The keys of a gesture start others on the way."""
    chosen = [it for it in following if it in GROUND_ACTIONS or it in AIR_ACTIONS]
    committed = [it for it in chosen if not view.my_motions[it].control]
    return committed[0] if committed else Counter(chosen or [Action.NEUTRAL]).most_common(1)[0][0]


def _name(action: Action) -> str:
    return "Waiting" if action in _WAITING else action.name
