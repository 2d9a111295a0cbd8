"""The paper's statistics for games that were really played: by bots, or by people."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from sparring.core.contracts.result import Result
from sparring.core.errors import InputError, unknown
from sparring.core.stats.timing import ThinkTimes, TimeHistogram
from sparring.core.store import read_store
from sparring.core.turns import unpack_replay
from sparring.plugins.reversi import GAME
from sparring.plugins.reversi.rules import PASS
from sparring.tools.common.output import print_table
from sparring.tools.papers.entertainer.review import COLOURS, Closeness, Integers, review

_BATCH = 10_000


@dataclass(frozen=True)
class PlayerCloseness:
    """One player's figures with one colour, or both."""

    player: str
    colour: str
    games: int
    forfeits: int
    """Games that either side forfeited or left. They are in no other figure."""
    closeness: Closeness | None
    think_ms: ThinkTimes


_Reviews = defaultdict[tuple[str, int], Counter[tuple[int, ...]]]
"""By player and seat, how many games had each review."""


def closeness_in(
    folders: Sequence[Path], labels: Collection[str] = (), margin: int = 0
) -> list[PlayerCloseness]:
    """The figures of some players, or of all, over the results in some folders."""
    reviewed: _Reviews = defaultdict(Counter)
    forfeits: Counter[tuple[str, int]] = Counter()
    times: defaultdict[tuple[str, str], TimeHistogram] = defaultdict(TimeHistogram)
    players: dict[str, None] = {}
    sizes = set()
    for folder in folders:
        with read_store(folder) as store:
            if store.event.game != GAME:
                raise InputError(f"{folder} holds games of {store.event.game}, not of {GAME}.")
            sizes.add(size := store.event.settings["size"])
            if len(sizes) > 1:
                raise InputError(f"{folder} has size {size}, unlike the folders before it.")
            players |= dict.fromkeys(entrant.label for entrant in store.event.entrants)
            results = store.results()
            while batch := list(islice(results, _BATCH)):
                finished = [result for result in batch if result.ending == "normal"]
                _review(finished, size, reviewed)
                _time(finished, labels or players, times)
                unfinished = (result for result in batch if result.ending != "normal")
                forfeits.update(side for it in unfinished for side in ((it.p1, 0), (it.p2, 1)))
    for label in labels:
        if label not in players:
            raise unknown("player", label, players)
    lines = []
    for label in labels or players:
        for colour, seats in COLOURS.items():
            reviews = sum((reviewed[label, seat] for seat in seats), Counter[tuple[int, ...]]())
            arrays = np.array([*reviews]), np.array([*reviews.values()], float)
            closeness = Closeness.of(*arrays, margin) if reviews else None
            lost, think = sum(forfeits[label, it] for it in seats), times[label, colour].summary()
            lines.append(PlayerCloseness(label, colour, reviews.total(), lost, closeness, think))
    return lines


def print_closeness(lines: Iterable[PlayerCloseness]) -> None:
    """Print the players' figures as a table."""
    rows = [
        (
            *(line.player, line.colour, line.games, line.forfeits),
            *(f"{share:.1f}" for share in (it.ties, it.under_3, it.under_5)),
            *map(_shown_rate, (it.negligence_at_once, it.negligence_in_the_end)),
            _shown_rate(it.corners_declined, 2),
            *(f"{ms:.2f}" for ms in (line.think_ms.median, line.think_ms.p99)),
        )
        for line in lines
        if (it := line.closeness)
    ]
    if not rows:
        print("No game has been played to its end.")
        return
    headers = ["Player", "Colour", "Games", "For-\nfeits", "Ties", "<3", "<5"]
    headers += ["Negl.\nnow", "Negl.\nend", "Corners\nleft", "ms\n50%", "ms\n99%"]
    print_table(headers, rows, text_columns=2)


def _review(finished: list[Result], size: int, reviewed: _Reviews) -> None:
    for seat, reviews in enumerate(review(size, _actions(finished)).tolist()):
        for result, counts in zip(finished, reviews, strict=True):
            reviewed[(result.p1, result.p2)[seat], seat][tuple(counts)] += 1


def _time(
    results: list[Result], labels: Collection[str], times: dict[tuple[str, str], TimeHistogram]
) -> None:
    packed = defaultdict(list)
    for result in results:
        packed[result.p1, "black"].append(result.p1_times)
        packed[result.p2, "white"].append(result.p2_times)
    for (label, colour), parts in packed.items():
        for under in (colour, "both") if label in labels else ():
            times[label, under].add(b"".join(parts))


def _actions(results: list[Result]) -> Integers:
    played = [unpack_replay(result.replay)[0] for result in results]
    games = np.full((len(played), max(map(len, played), default=0)), PASS, np.int64)
    for row, actions in zip(games, played, strict=True):
        row[: len(actions)] = actions
    if ((games < 0) | (games > PASS)).any():
        raise InputError("These results are damaged: a replay has a move that is off the board.")
    return games


def _shown_rate(rate: float | None, digits: int = 3) -> str:
    """A rate as a table shows it."""
    return "-" if rate is None else f"{rate:.{digits}f}"
