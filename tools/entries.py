"""A folder of submissions, for `--entries`: who is in it, and who cannot play."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TypeVar

from sparring.core import InputError
from sparring.core.conformance.trial import Trial
from sparring.core.event import MAX_ENTRANTS, Entrant
from sparring.core.pool import checked_workers
from sparring.core.registry import installed
from sparring.core.registry.names import split_options
from sparring.core.tournaments import Tournament, find_league
from sparring.plugins.entries import NOTICE, SCHEME
from sparring.plugins.entries.submission import split_choice, submissions_in
from sparring.tools.common.output import progress_bar

T = TypeVar("T")
Named = str | Entrant
log = logging.getLogger(__name__)


def entrants_in(folder: Path, named: Sequence[Named]) -> tuple[list[Entrant], list[Named]]:
    """An entrant for each submission, and the `named` bots that are not among those.

    A name such as `entry:FOLDER/alice.zip:Kicker` takes the place of that submission's own.
    """
    labels = _labels(submissions_in(folder))
    if not 1 <= len(labels) <= MAX_ENTRANTS:
        raise InputError(
            f"{folder} must hold 1 to {MAX_ENTRANTS:,} submissions, not {len(labels):,}."
            " Each is a folder, a zip, a Python file or a jar."
        )
    entrants = {path.resolve(): Entrant(label, f"{SCHEME}{path}") for path, label in labels.items()}
    others, chosen = [], set()
    for bot in named:
        if (path := _path_of(bot)) in entrants and path not in chosen:
            chosen.add(path)
            entrants[path] = Entrant(entrants[path].label, bot) if isinstance(bot, str) else bot
        else:
            others.append(bot)
    return list(entrants.values()), others


def try_each(
    attempt: Callable[[Entrant], T], entrants: Sequence[Entrant], workers: int | None
) -> list[T]:
    """Try several entrants at a time. The results are in their order."""
    log.info(NOTICE)
    results: dict[str, T] = {}
    # Unlike an executor's, these threads do not make Ctrl-C wait for an install.
    with (
        ThreadPool(checked_workers(workers)) as pool,
        progress_bar("Trying", len(entrants)) as advance,
    ):
        for label, result in pool.imap_unordered(lambda it: (it.label, attempt(it)), entrants):
            results[label] = result
            advance(1)
    return [results[it.label] for it in entrants]


def with_entries(
    tournament: Tournament, folder: Path, tried: Collection[str], workers: int | None
) -> tuple[Tournament, set[str]]:
    """A tournament with the submissions that can play, and the labels of all the submissions.

    Those whose labels were `tried` before play no trial game.
    """
    entrants, others = entrants_in(folder, tournament.bots)
    opponents = set(filter(None, map(_path_of, tournament.opponents)))
    if opponents:
        entrants = [it for it in entrants if _path_of(it) not in opponents]
    new = [it for it in entrants if it.label not in tried]
    trial = _trial_for(tournament)
    causes = try_each(trial.why_broken, new, workers) if new else []
    broken = {it.label: cause for it, cause in zip(new, causes, strict=True) if cause}
    entered = replace(tournament, bots=[*others, *entrants])
    return without(entered, broken), {it.label for it in entrants}


def without(tournament: Tournament, causes: dict[str, str]) -> Tournament:
    """A tournament that leaves out some submissions, each for a cause."""
    bots = [it for it in tournament.bots if isinstance(it, str) or it.label not in causes]
    left_out = dict(sorted({**tournament.left_out, **causes}.items()))
    leagues = (find_league(it, tournament.game, installed()) for it in tournament.formats)
    if causes and len(bots) < (1 if all(it.has_opponents for it in leagues) else 2):
        listed = "".join(f"\n\n{label}: {cause}" for label, cause in left_out.items())
        raise InputError(f"Too few bots are left to play.{listed}")
    if causes:
        log.warning("Left out, for causes that the results list: %s", ", ".join(causes))
    return replace(tournament, bots=bots, left_out=left_out)


def _trial_for(tournament: Tournament) -> Trial:
    """A trial on the terms of the first league."""
    options = {**tournament.options, **{name: it[0] for name, it in tournament.each.items() if it}}
    for name, value in options.items():
        if isinstance(value, list) and len(value) > 1:
            raise InputError(f"With --entries, give one {name} for all, or use --each.")
    for name in tournament.formats[:1]:
        options = find_league(name, tournament.game, installed()).game_options(options)
    return Trial(tournament.game, options, tournament.seed, tournament.limits)


def _labels(paths: Sequence[Path]) -> dict[Path, str]:
    """Their names without suffixes, unless another submission or an installed bot has that one."""
    stems = {path: path.name if path.is_dir() else path.stem for path in paths}
    uses = Counter([*stems.values(), *{entry.name for _, entry in installed().bots}])
    labels = {
        path: stem if uses[stem] == 1 else path.name + "/" * path.is_dir()
        for path, stem in stems.items()
    }
    return {path: label.encode(errors="replace").decode() for path, label in labels.items()}


def _path_of(bot: Named) -> Path | None:
    name = split_options(bot if isinstance(bot, str) else bot.bot)[0]
    return split_choice(name.removeprefix(SCHEME))[0].resolve() if name.startswith(SCHEME) else None
