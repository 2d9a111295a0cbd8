"""The fixtures `sparring_match` and `sparring_view`, and `*.regress.toml` files as tests.

pytest loads this for every project in the environment, so the rest of sparring is imported late.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from sparring.core.regression.checks import MatchReport
    from sparring.core.regression.suite import Match

SUITE_SUFFIX = ".regress.toml"


def pytest_addoption(parser: pytest.Parser) -> None:
    """The flags of `sparring regress`."""
    group = parser.getgroup("sparring")
    group.addoption("--sparring-update", action="store_true", help="record playthroughs anew")
    group.addoption("--sparring-workers", type=int, metavar="W", help="default: one for each core")
    group.addoption("--sparring-cluster", metavar="ADDRESS", help="play on a Dask cluster")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Suite files."""
    if file_path.name.lower().endswith(SUITE_SUFFIX):
        return SuiteFile.from_parent(parent, path=file_path)
    return None


@pytest.fixture
def sparring_match(request: pytest.FixtureRequest) -> Callable[..., "MatchReport"]:
    """Plays `sparring_match(bot, opponent, game=..., **keys)`, failing the test as a suite would.

    The keys are those of a match in a suite file. It returns the first bot's figures.
    """
    from sparring.core.registry.options import convert_options
    from sparring.core.regression.suite import Match

    calls = count(1)

    def play(bot: str, opponent: str, **keys: Any) -> "MatchReport":
        __tracebackhide__ = True
        test, call = request.node.nodeid.partition("::")[2], next(calls)
        name = test if call == 1 else f"{test}-{call}"
        with _failing_on_bad_input():
            given = {"name": name, "bots": [bot, opponent], **keys}
            match = Match(**convert_options(Match, given, "sparring_match"))
        return _check(match, request.path, request.config)

    return play


@pytest.fixture
def sparring_view(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """`sparring_view(position, seat=None, game="fightingice", **options)`: what a bot sees there.

    `position` is built by hand, or is a file, whose path starts from the test's folder.
    """
    from sparring.core.registry import installed

    def view(
        position: Any, seat: int | None = None, game: str = "fightingice", **options: Any
    ) -> Any:
        __tracebackhide__ = True
        if isinstance(position, str | Path):
            position = request.path.parent / position
        with _failing_on_bad_input():
            return installed().game_class(game).view_at(position, seat, **options)

    return view


class SuiteFile(pytest.File):
    """A test for each match."""

    def collect(self) -> Iterator[pytest.Item]:
        """Read the file."""
        from sparring.core.errors import InputError
        from sparring.core.regression.suite import read_suite

        try:
            matches = read_suite(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        return (MatchItem.from_parent(self, name=each.name, match=each) for each in matches)


class MatchItem(pytest.Item):
    """One match of a suite file."""

    def __init__(self, *, match: "Match", **node: Any) -> None:
        super().__init__(**node)
        self._match = match

    def runtest(self) -> None:
        """Play it."""
        _check(self._match, self.path, self.config)

    def reportinfo(self) -> tuple[Path, int, str]:
        """The heading of a failure."""
        return self.path, 0, self.name


def _check(match: "Match", owner: Path, config: pytest.Config) -> "MatchReport":
    from sparring.core.regression.checks import Check

    with _failing_on_bad_input():
        report = Check(match, owner).run(
            update=config.getoption("--sparring-update"),
            workers=config.getoption("--sparring-workers"),
            cluster=config.getoption("--sparring-cluster"),
        )
    if report.failures:
        hint = ["If the games should go this way now, record them with --sparring-update."]
        pytest.fail("\n".join(report.failures + hint * report.outdated), pytrace=False)
    return report


@contextmanager
def _failing_on_bad_input() -> Iterator[None]:
    from sparring.core.errors import InputError

    try:
        yield
    except InputError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
