"""Results folders whose games are played in the test's own process, which is quick."""

from contextlib import closing

from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.core.store import write_store


def store_games(folder, game, bots, games=2, **options):
    event = plan_event(game, bots, options=options, games=games)
    with closing(Referee(event)) as referee, write_store(folder, event) as store:
        results = [referee.play(number) for number in range(event.total)]
        store.add(results)
    return results
