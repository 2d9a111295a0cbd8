"""Simulates stored games again, for `sparring replay verify`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from sparring.core import InputError, Verdict
from sparring.core.errors import unknown
from sparring.core.registry import installed
from sparring.core.store import read_store
from sparring.core.store.database import DATABASE, is_store
from sparring.fightingice.characters.roster import folders_in
from sparring.fightingice.replays.dat import read_dat
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.replays.verify import verify
from sparring.fightingice.rules.tables import RULE_SETS
from sparring.tools.common.output import print_json
from sparring.tools.replays.reversi_games import holds_games, size_in, verify_games


@dataclass
class ReplayReport:
    """What became of one file. Only one that cannot be read has an `error`."""

    file: Path
    agrees: bool
    steps: int = 0
    difference: str | None = None
    note: str | None = None
    error: str | None = None

    def __str__(self) -> str:
        if self.error:
            return (
                self.error
                if self.error.startswith(str(self.file))
                else f"{self.file}: {self.error}"
            )
        agreement = f"all {self.steps:,} steps agree"
        found = f"differs at {self.difference}" if self.difference else agreement
        return f"{self.file}: {found}. {self.note or ''}".rstrip()


def verify_files(
    paths: Sequence[Path], options: dict[str, Any], number: int | None, as_json: bool
) -> int:
    """Report on each file and return the exit code. `options` replace those that were stored."""
    _check_options(options)
    files, reports = [file for path in paths for file in _replays_at(path)], []
    for file in files:
        try:
            if is_store(file):
                verdict = verify_store(file, options, number)
            elif holds_games(file):
                verdict = verify_games(file, size_in(options), number)
            else:
                verdict = verify_dat(file, options)
        except (InputError, OSError) as error:
            if files == [*paths] == [file]:
                raise
            report = ReplayReport(file, False, error=str(error))
        else:
            report = ReplayReport(file, not verdict.difference, **asdict(verdict))
        reports.append(report)
        if not as_json:
            print(report, flush=True)
    if as_json:
        print_json(reports)
    differ = sum(it.difference is not None for it in reports)
    unread = sum(it.error is not None for it in reports)
    if not as_json and len(reports) > 1:
        print(
            f"Of {len(reports):,} files, {len(reports) - differ - unread:,} agree, {differ:,}"
            f" differ and {unread:,} cannot be read."
            f" In all, {sum(it.steps for it in reports):,} steps agree."
        )
    return 1 if differ else 2 if unread else 0


def read_recording(file: Path, options: dict[str, Any]) -> Recording:
    """Read one of the engine's .dat files, with the options `rules`, `data` and `character`."""
    _check_options(options)
    data = Path(options["data"]) if "data" in options else None
    return read_dat(file, options.get("rules", RULE_SETS[0]), data, options.get("character", ()))


def verify_dat(file: Path, options: dict[str, Any]) -> Verdict:
    """Verify one of the engine's .dat files."""
    rule_set = options.get("rules", RULE_SETS[0])
    return verify(lambda rules: read_recording(file, options | {"rules": rules}), rule_set)


def verify_store(path: Path, options: dict[str, Any], number: int | None) -> Verdict:
    """Verify the games of a results database, up to the first that differs."""
    with read_store(path) as store:
        changed = {key: value for key, value in options.items() if key != "character"}
        game = installed().game(store.event.game, {**store.event.settings, **changed})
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


def _replays_at(path: Path) -> list[Path]:
    """A file or a results folder itself, or else all of those inside a folder."""
    if not path.is_dir() or (path / DATABASE).is_file():
        return [path]
    inside = sorted(file for file in path.rglob("*") if not file.name.startswith("."))
    found = [it for it in inside if it.name == DATABASE or it.suffix.lower() in {".dat", ".pgn"}]
    if not found:
        raise InputError(f"{path} holds no results and no .dat files.")
    return [it.parent if it.name == DATABASE else it for it in found if not it.is_dir()]


def _check_options(options: dict[str, Any]) -> None:
    if options.get("rules", RULE_SETS[0]) not in RULE_SETS:
        raise unknown("rule set", options["rules"], RULE_SETS)
    if len(options.get("character", ())) > 2:
        raise InputError("--character takes one name, or those of P1 and P2.")
    if "data" in options:
        folders_in(Path(options["data"]))
