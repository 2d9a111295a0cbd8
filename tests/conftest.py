"""Fixtures for all tests."""

import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from hypothesis import settings

from sparring.core.registry import installed
from sparring.tools.cli import main

SHARED = Path(__file__).parents[2] / "shared"
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"

# Each of xdist's workers has a core. More threads for numpy and torch would only spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failing_if_needed((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failing_if_needed((yield))


def _failing_if_needed(report):
    """CI has every library and the browser, so there a skip for lack of one is a failure."""
    lacks = report.skipped and re.search("could not import|no chromium", str(report.longrepr))
    if lacks and os.environ.get("SPARRING_TEST_ALL"):
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report


@pytest.fixture(scope="session")
def shared():
    """The reference material that lies beside the checkout, if it does."""
    if not SHARED.is_dir():
        pytest.skip("../shared, with the official tables and recordings, is absent")
    return SHARED


@pytest.fixture(scope="module")
def browser():
    """Chromium. Playwright keeps an event loop running, which other modules' tests must not see."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def sparring(tmp_path):
    """Runs the command in an empty folder, and checks its exit code and that nobody forfeits.

    It runs in this process, which saves seconds, unless `fresh` or options of `subprocess.run` ask
    for a new one.
    """

    def run(*arguments, code=0, forfeits=False, fresh=False, **options):
        words = list(map(str, arguments))
        if fresh or options:
            command = [sys.executable, "-P", "-m", "sparring.tools", *words]
            done = subprocess.run(
                command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=500, **options
            )
        else:
            with chdir(tmp_path):
                done = _run_here(words)
        assert done.returncode == code, done.stdout + done.stderr
        assert code or forfeits or " forfeited " not in done.stdout + done.stderr, done.stdout
        return done

    return run


def _run_here(words):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
        try:
            code = main(words)
        except SystemExit as stop:  # from argparse
            code = stop.code
    return subprocess.CompletedProcess(words, code, out.getvalue(), errors.getvalue())


@pytest.fixture
def install_plugins(tmp_path_factory, monkeypatch):
    """Makes modules of tests/support look installed, here and in the processes that tests start."""

    def install(**entry_points):
        site = tmp_path_factory.mktemp("site")
        info = site / "test_plugins-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: test-plugins\nVersion: 1\n")
        lines = (f"{name} = {module}\n" for name, module in entry_points.items())
        (info / "entry_points.txt").write_text("".join(["[sparring]\n", *lines]))
        monkeypatch.syspath_prepend(site)
        monkeypatch.setenv("PYTHONPATH", f"{site}{os.pathsep}{Path(__file__).with_name('support')}")
        installed.cache_clear()

    yield install
    installed.cache_clear()


@pytest.fixture
def tally_installed(install_plugins):
    """The game `tally` and its faulty bots."""
    install_plugins(tally="tally")
