"""Conformance tests: does a bot or a game keep the contracts that the runner relies on?

`bots` and `games` run the checks, `adapter` and `states` hold a game's, and `probe` is the process
in which they can hang or crash. The `check` command is a thin layer over the two functions here.
"""

from sparring.core.conformance.bots import check_bot
from sparring.core.conformance.findings import Finding, Report
from sparring.core.conformance.games import check_game

__all__ = ["Finding", "Report", "check_bot", "check_game"]
