"""The outcome of a search, as figures, as sentences and as a page."""

from collections import Counter
from pathlib import Path
from typing import Any

from sparring.tools.comparisons import gain_lines
from sparring.tools.report.axes import Axis, choice_axis, linear_axis, log_axis
from sparring.tools.report.pages import render, write_page
from sparring.tools.report.summary import TextTable
from sparring.tools.runs import REPORT
from sparring.tools.tuning.history import History
from sparring.tools.tuning.sampling import importances
from sparring.tools.tuning.search import CONFIDENCE, Confirmation, Search
from sparring.tools.tuning.space import Choices, Range, text_of

MAX_TRIALS_LISTED = 200
MAX_FAULTS_LISTED = 20


def figures_of(search: Search, confirmation: Confirmation | None, folder: Path) -> dict[str, Any]:
    """What `tune --json` prints."""
    history = search.history
    unmeasured = dict.fromkeys(["elo", "elo_margin", "lead", "lead_margin", "lead_unit"])
    return {
        "best": history.trials[history.leader].options,
        "bot": search.best_bot,
        "trial": history.leader,
        "confirmed": bool(confirmation and confirmation.confirmed),
        "by": history.by,
        **(confirmation.gains if confirmation else unmeasured),
        "confirmation_games": confirmation.games if confirmation else 0,
        "faults": confirmation.faults if confirmation else [],
        "importances": importances(history),
        "trials": [
            {"options": trial.options, "state": trial.state, "gain": gain, "games": games}
            for trial, gain in zip(history.trials, history.gains(), strict=True)
            for games in [2 * len(trial.scores) * len(search.tuning.against)]
        ],
        "out": folder,
    }


def verdict_of(figures: dict[str, Any]) -> str:
    """The outcome in a sentence."""
    if not figures["trial"]:
        return "No trial did better than the bot as it was."
    if figures["faults"]:
        return "The best trial could not be confirmed, because a bot forfeited."
    if figures["confirmed"]:
        return "The gain is confirmed on fresh seeds."
    return "Fresh seeds did not confirm a gain, so the best trial may have been lucky."


def lines_of(figures: dict[str, Any]) -> list[tuple[str, str]]:
    """The main figures, each with its name."""
    states = Counter(trial["state"] for trial in figures["trials"][1:])
    lines = [("Best", figures["bot"])]
    if figures["elo"] is not None:
        lines += gain_lines(figures, CONFIDENCE)
    lines.append(("Trials", ", ".join(f"{count:,} {it}" for it, count in states.most_common())))
    games = sum(trial["games"] for trial in figures["trials"]), figures["confirmation_games"]
    lines.append(("Games", "{:,} to search, and {:,} to confirm".format(*games)))
    if shares := figures["importances"].items():
        lines.append(("Weight", ", ".join(f"{name} {share:.0%}" for name, share in shares)))
    return lines


def write_tuning_report(
    search: Search, confirmation: Confirmation | None, figures: dict[str, Any]
) -> None:
    """Write the page with the plots."""
    history, bot = search.history, search.tuning.bot
    scored = [(at, it) for at, it in enumerate(figures["trials"]) if it["gain"] is not None]
    ranked = sorted(scored, key=lambda each: -each[1]["gain"])[:MAX_TRIALS_LISTED]
    rows = [
        [str(at), *map(text_of, it["options"].values()), f"{it['gain']:+z.2f}", f"{it['games']:,}"]
        for at, it in ranked
    ]
    page = render(
        "tuning",
        [bot, *search.tuning.against],
        tuning=search.tuning,
        verdict=verdict_of(figures),
        lines=lines_of(figures),
        confirmation=confirmation and confirmation.folder.name,
        leader=history.leader,
        scored=scored,
        record=_record_so_far(history),
        trials_axis=linear_axis([0, max(len(history.trials) - 1, 5)]),
        gain_axis=linear_axis(it["gain"] for _, it in scored),
        space=history.space,
        axes={name: _axis(it) for name, it in history.space.items()},
        importances=figures["importances"],
        table=TextTable(["Trial", *history.trials[0].options, "Gain", "Games"], rows),
        failed=[(at, it) for at, it in enumerate(history.trials) if it.fault][:MAX_FAULTS_LISTED],
    )
    write_page(figures["out"] / REPORT, page)


def _record_so_far(history: History) -> list[tuple[int, float]]:
    """The corners of a line that steps up at each trial that took the lead."""
    corners = [(0, 0.0)]
    for number, (trial, gain) in enumerate(zip(history.trials, history.gains(), strict=True)):
        if trial.state == "complete" and gain and gain > corners[-1][1]:
            corners += [(number, corners[-1][1]), (number, gain)]
    return [*corners, (len(history.trials) - 1, corners[-1][1])]


def _axis(values: Range | Choices) -> Axis:
    if isinstance(values, Choices):
        return choice_axis(values.values)
    return (
        log_axis(values.low, values.high) if values.log else linear_axis([values.low, values.high])
    )
