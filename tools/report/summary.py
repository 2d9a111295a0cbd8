"""A league's figures as tables and sentences, for the terminal and the report alike."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sparring.core.store.games_csv import WITHDRAWN_CSV
from sparring.core.tournaments.forfeits import Forfeits
from sparring.core.tournaments.leagues import Placing
from sparring.core.tournaments.standings import Tally
from sparring.core.tournaments.summaries import Summary
from sparring.tools.common.output import print_table

MAX_FAULTS_PRINTED = 100
MAX_CROSS_PRINTED = 8
MAX_PAIRS_NAMED = 3


class TextTable(NamedTuple):
    """A table whose cells are text, ready to show."""

    headers: list[str]
    rows: list[list[str]]


def placings_table(placings: Sequence[Placing]) -> TextTable:
    """Places, and the figures that decide them."""
    names = list(dict.fromkeys(name for placing in placings for name in placing.figures))
    rows = [
        [str(it.place), it.label, *(_figure(it.figures.get(name)) for name in names)]
        for it in placings
    ]
    return TextTable(["#", "Bot", *names], rows)


def standings_table(summary: Summary) -> TextTable:
    """The ratings and records that every league shows. Opponents and baselines have no place."""
    places = {placing.label: placing.place for placing in summary.placings}
    rows = [
        [
            str(places.get(line.label, "-")),
            line.label,
            f"{line.rating.elo:+z.0f}",
            f"{line.rating.low:+z.0f} to {line.rating.high:+z.0f}",
            *map(_figure, (line.wins, line.draws, line.losses)),
            f"{line.score:,}:{line.conceded:,}",
            _figure(line.faults),
        ]
        for line in summary.standings
    ]
    return TextTable(
        ["#", "Bot", "Elo", "95% interval", "Won", "Drawn", "Lost", "Score", "Faults"], rows
    )


def has_own_figures(summary: Summary) -> bool:
    """Whether the league ranks by something that the standings do not show."""
    return any(placing.figures for placing in summary.placings)


def cross_labels(summary: Summary) -> tuple[list[str], list[str]]:
    """The rows and columns of the cross table: the ranked bots, and those whom they met."""
    labels, ranked = [line.label for line in summary.standings], len(summary.placings)
    met = {other for label in labels[:ranked] for other in summary.cross_table[label]}
    return labels[:ranked], [label for label in labels if label in met]


def times_table(summary: Summary) -> TextTable:
    """Think times, and how they meet the game's budget if it has one."""
    lines = summary.standings
    columns = {
        "Bot": [line.label for line in lines],
        "Median ms": [_milliseconds(line.think_ms.median) for line in lines],
        "99% ms": [_milliseconds(line.think_ms.p99) for line in lines],
        "Worst ms": [_milliseconds(line.think_ms.worst) for line in lines],
    }
    if summary.budget_ms:
        columns[f"Over {summary.budget_ms:.2f} ms"] = [_figure(it.over_budget) for it in lines]
    if summary.budget_ms or any(line.missed for line in lines):
        columns["Missed frames"] = [_figure(line.missed) for line in lines]
    return TextTable(list(columns), [list(row) for row in zip(*columns.values(), strict=True)])


def shares_table(summary: Summary) -> TextTable:
    """The shares that the bots reported about their own play."""
    rows = [
        [line.label, name, str(share)]
        for line in summary.standings
        for name, share in summary.shares.get(line.label, {}).items()
    ]
    return TextTable(["Bot", "Reported by the bot", "Share"], rows)


def record_of(tally: Tally) -> str:
    """Won, drawn and lost."""
    return f"{tally.wins:,}-{tally.draws:,}-{tally.losses:,}"


def duplicates_warning(summary: Summary) -> str | None:
    """What to tell the user about games that only repeated others, if any did."""
    if not summary.duplicates:
        return None
    pairs = [" v ".join(each.labels) for each in summary.duplicates]
    more = f" and {len(pairs) - MAX_PAIRS_NAMED:,} more" if len(pairs) > MAX_PAIRS_NAMED else ""
    return (
        f"{sum(each.games for each in summary.duplicates):,} of the {summary.games:,} games are"
        f" duplicates, as both bots were deterministic: {', '.join(pairs[:MAX_PAIRS_NAMED])}{more}."
        " The ratings count each such game once. For more evidence, let a bot use self.rng."
    )


def withdrawn_note(summary: Summary) -> str:
    """Who has left the event."""
    return f"Withdrawn, with their games kept in {WITHDRAWN_CSV}: {', '.join(summary.withdrawn)}"


def print_absent(summary: Summary) -> None:
    """The submissions that could not enter, each with the cause, and the bots that have left."""
    for label, cause in summary.left_out.items():
        print(f"{label} is left out. {cause}\n")
    if summary.withdrawn:
        print(f"{withdrawn_note(summary)}\n")


def print_summary(summary: Summary) -> None:
    """The standings, the cross table if it fits, the times, the shares and the faults."""
    print(f"{summary.name}. Games: {summary.games:,}. {summary.rule}\n")
    if has_own_figures(summary):
        print_table(*placings_table(summary.placings), text_columns=2)
        print()
    print_table(*standings_table(summary), text_columns=2)
    ranked, others = cross_labels(summary)
    if len(summary.standings) > 2 and 1 < len(others) <= MAX_CROSS_PRINTED:
        met = summary.cross_table
        rows = [
            [one, *(record_of(met[one][other]) if other in met[one] else "" for other in others)]
            for one in ranked
        ]
        print()
        print_table(["Won-drawn-lost", *others], rows)
    print()
    print_table(*times_table(summary))
    if summary.shares:
        print()
        print_table(*shares_table(summary), text_columns=2)
    print_faults(summary.faults)
    print()


def print_faults(faults: Sequence[Forfeits]) -> None:
    """Each kind of forfeit, with its count and its first traceback."""
    for fault in faults[:MAX_FAULTS_PRINTED]:
        print(f"\n{fault}")
    if rest := faults[MAX_FAULTS_PRINTED:]:
        print(f"\nFurther kinds of fault: {len(rest):,}. --json lists them all.")


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:z,.2f}"


def _milliseconds(time: float) -> str:
    """A time with at least two significant digits, or a dash for a bot that never acted."""
    return f"{time:,.{max(0, 1 - math.floor(math.log10(time)))}f}" if time >= 1e-6 else "-"
