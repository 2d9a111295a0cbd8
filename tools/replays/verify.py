"""Simulates stored games again, for `sparring replay verify`."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from sparring.core import InputError, Verdict
from sparring.core.errors import unknown
from sparring.core.registry import installed
from sparring.core.store import read_store
from sparring.core.store.database import is_store
from sparring.fightingice.replays.dat import read_dat
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.replays.verify import verify
from sparring.fightingice.rules.tables import RULE_SETS
from sparring.tools.common.output import print_json


def verify_files(
    files: Sequence[Path], options: dict[str, Any], number: int | None, as_json: bool
) -> int:
    """Report on each file, and return the exit code. `options` replace those that were stored."""
    reports = []
    for file in files:
        verdict = (
            verify_store(file, options, number) if is_store(file) else verify_dat(file, options)
        )
        reports.append({"file": file, "agrees": not verdict.difference, **asdict(verdict)})
        if not as_json:
            agreement = f"all {verdict.steps:,} steps agree"
            found = f"differs at {verdict.difference}" if verdict.difference else agreement
            print(f"{file}: {found}. {verdict.note or ''}".rstrip())
    if as_json:
        print_json(reports)
    return 0 if all(report["agrees"] for report in reports) else 1


def read_recording(file: Path, options: dict[str, Any]) -> Recording:
    """Read one of the engine's .dat files, with the options `rules` and `data`."""
    rule_set = options.get("rules", RULE_SETS[0])
    if rule_set not in RULE_SETS:
        raise unknown("rule set", rule_set, RULE_SETS)
    return read_dat(file, rule_set, Path(options["data"]) if "data" in options else None)


def verify_dat(file: Path, options: dict[str, Any]) -> Verdict:
    """Verify one of the engine's .dat files."""
    rule_set = options.get("rules", RULE_SETS[0])
    return verify(lambda rules: read_recording(file, options | {"rules": rules}), rule_set)


def verify_store(path: Path, options: dict[str, Any], number: int | None) -> Verdict:
    """Verify the games of a results database, up to the first that differs."""
    with read_store(path) as store:
        game = installed().game(store.event.game, {**store.event.settings, **options})
        steps = games = 0
        for result in store.results() if number is None else [store.result(number)]:
            if result.replay:  # a crash leaves none
                verdict = game.verify(result.replay)
                steps, games = steps + verdict.steps, games + 1
                if verdict.difference:
                    where = f"game {result.number}, {verdict.difference}"
                    return replace(verdict, steps=steps, difference=where)
    if not games:
        raise InputError(f"{path} holds no replays.")
    return Verdict(steps, note=f"Games checked: {games:,}.")
