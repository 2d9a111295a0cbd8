"""An analysis in the terminal, and as JSON."""

from pathlib import Path
from typing import Any

from sparring.core import Bookmark
from sparring.tools.common.output import print_table
from sparring.tools.report.analysis_text import (
    BotAnalysis,
    fragment_of,
    moment_text,
    stake_of,
    text_table,
)


def print_analysis(bot: BotAnalysis, page: Path) -> None:
    """The tables, and then the findings, which thus stay on the screen."""
    for table in bot.analysis.tables:
        if not table.json_only:
            print(f"{table.title}\n")
            print_table(*text_table(table))
            print()
    if bot.review.moments:
        print(f"The costliest moments. {bot.review.method}\n")
        for place, moment in enumerate(bot.review.moments, 1):
            print(f"{place}. {moment_text(moment)}\n   {_link(moment.at, page)}")
        print()
    print(f"Findings about {bot.label}. Games: {bot.games:,}.\n")
    for place, finding in enumerate(bot.analysis.findings, 1):
        print(f"{place}. {finding.text} {stake_of(finding, bot.analysis.unit)}".rstrip())
        if finding.example:
            print(f"   {_link(finding.example, page)}")
    print("No weakness stands out.\n" * (not bot.analysis.findings) + f"\nPage: {page}")


def figures_of(bot: BotAnalysis, page: Path) -> dict[str, Any]:
    """What `--json` prints."""

    def where(bookmark: Bookmark) -> dict[str, Any]:
        number, frame, _ = bookmark.time
        return {
            "game": bookmark.game,
            "round": number,
            "frame": frame,
            "link": _link(bookmark, page),
        }

    analysis = bot.analysis
    return {
        "bot": bot.label,
        "games": bot.games,
        "page": page,
        "unit": analysis.unit,
        "findings": [
            vars(it) | {"example": it.example and where(it.example)} for it in analysis.findings
        ],
        "moments": [vars(it) | {"at": where(it.at)} for it in bot.review.moments],
        "tables": {table.name: table.rows for table in analysis.tables},
    }


def _link(bookmark: Bookmark, page: Path) -> str:
    return page.absolute().as_uri() + fragment_of(bookmark)
