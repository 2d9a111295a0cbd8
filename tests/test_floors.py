"""pyproject.toml allows no version of a library that is known to fail."""

import tomllib
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
LISTED = chain(PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
LIBRARIES = [it for it in map(Requirement, LISTED) if it.name != "sparring"]


def test_every_library_has_a_floor():
    assert not [it for it in LIBRARIES if not {">=", "=="} & {s.operator for s in it.specifier}]


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("numba", "0.61.2"),  # cannot compile the bot `rules`
        ("gymnasium", "1.2.1"),  # Discrete is not generic
        ("pillow", "10.3.0"),  # has no ImageDraw.circle
        ("psutil", "5.9.8"),  # has no Process.net_connections
        ("playwright", "1.50.0"),  # cannot wait under our pages' content security policy
        ("sb3-contrib", "2.6.0"),  # its stable-baselines3 needs a gymnasium before 1.2
    ],
)
def test_a_version_that_fails_is_not_allowed(name, version):
    assert {version in it.specifier for it in LIBRARIES if it.name == name} == {False}
