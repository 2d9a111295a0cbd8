"""Fixtures for all tests."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The reference material that lies beside the checkout, if it does."""
    if not SHARED.is_dir():
        pytest.skip("../shared, with the official tables and recordings, is absent")
    return SHARED


@pytest.fixture
def sparring(tmp_path):
    """Runs the command in an empty folder, and checks its exit code."""

    def run(*arguments, code=0, **options):
        command = [sys.executable, "-P", "-m", "sparring.tools", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=500, **options
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run
