"""The analysis of a bot in a results folder."""

import logging
from itertools import chain, islice
from pathlib import Path

from sparring.core import Appearance, Game, InputError
from sparring.core.registry import installed
from sparring.core.store import Store, read_store
from sparring.core.tournaments.analyses import analyse_bot, games_of
from sparring.core.turns import TurnGame
from sparring.plugins.fightingice.game import Fighting
from sparring.tools.report.analysis_text import BotAnalysis, Review
from sparring.tools.report.embedded_replays import embed_game
from sparring.tools.report.pages import analysis_page, drawing_if_any

REVIEWED_GAMES = 10
_LOST = "CASE p1 WHEN ?1 THEN p1_score < p2_score ELSE p2_score < p1_score END"
log = logging.getLogger(__name__)


def analyse_stored(
    path: Path, label: str | None, limit: int, moments: int
) -> tuple[BotAnalysis, str]:
    """A bot's analysis, and its page. Without a label, the bot is the user's only one."""
    with read_store(path) as store:
        label = label or _own_bot(store)
        game = installed().game(store.event.game, store.event.settings)
        games, analysis = analyse_bot(store, game, label, limit)
        if not games:
            raise InputError(f"{path} holds no game of {label} yet.")
        ((total,),) = store.query("SELECT count(*) FROM games WHERE ? IN (p1, p2)", label)
        if total > games:
            log.info("These are the first %d of its %d games. --games takes more.", games, total)
        review = _review(store, game, label, moments) if moments else Review()
        bot = BotAnalysis(label, games, analysis, review)
        drawing, numbers = (
            drawing_if_any(store.event.game),
            sorted({it.game for it in bot.bookmarks}),
        )
        replays = [embed_game(drawing, game, store.result(it)) for it in numbers] if drawing else []
    return bot, analysis_page(bot, drawing, replays)


def _own_bot(store: Store) -> str:
    own = [it.label for it in store.event.entrants if it.own_code]
    if len(own) != 1:
        labels = ", ".join(it.label for it in store.event.entrants)
        raise InputError(f"Say which bot with --bot. Choices: {labels}.")
    return own[0]


def _review(store: Store, game: Game, label: str, count: int) -> Review:
    """Review its first games that differ from each other, the lost ones before the rest."""
    conditions = (f"length(replay) AND {it}" for it in (_LOST, f"NOT {_LOST}"))
    results = chain.from_iterable(games_of(store, label, it) for it in conditions)
    wanted = max(REVIEWED_GAMES, count)
    distinct: dict[tuple[int, int], Appearance] = {}
    for result in islice(results, 100 * wanted):
        played = Appearance(result.number, int(result.p2 == label), result.replay)
        distinct.setdefault((result.digest, played.seat), played)
        if len(distinct) == wanted:
            break
    if isinstance(game, Fighting):
        from sparring.tools.analysis.champion_review import review_fights

        fights = [(it.number, it.seat, game.recording(it.replay)) for it in distinct.values()]
        return review_fights(fights, count)
    if isinstance(game, TurnGame):
        from sparring.tools.analysis.uct_review import review_turns

        return review_turns(game, list(distinct.values()), count)
    return Review()
