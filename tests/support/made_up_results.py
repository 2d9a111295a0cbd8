"""Results with chosen scores, stored without playing."""

from contextlib import contextmanager

from sparring.core import Fault, Outcome
from sparring.core.contracts.result import result_of
from sparring.core.registry import installed
from sparring.core.store import write_store
from sparring.core.tournaments import plan_tournament
from sparring.core.tournaments.standings import all_series
from sparring.core.tournaments.summaries import summarise


@contextmanager
def stored(folder, tournament, decide):
    """`decide(p1, p2, fixture)` gives an Outcome, or the label of a bot that forfeits."""
    (stage,) = plan_tournament(tournament)
    game = installed().game(stage.event.game, stage.event.settings)

    def result(number):
        fixture = stage.event.fixture(number)
        labels = [entrant.label for entrant in fixture.entrants]
        end = decide(*labels, fixture)
        if not isinstance(end, Outcome):
            end = Fault(labels.index(end), "error", f"{end} failed in game {number}")
        return result_of(fixture, end, game.full_score)

    with write_store(folder, stage.event) as store:
        store.add(map(result, range(stage.event.total)))
        played = all_series(store)
        yield summarise(stage, store, game, played), store, game, played


def summary_of(folder, tournament, decide):
    with stored(folder, tournament, decide) as (summary, *_):
        return summary
