import pytest
from wheels import serve_wheels

from sparring.core import InputError
from sparring.tools.export.competition import ENTRY_RULES
from sparring.tools.export.requirements import requirement_lines

RULES = ENTRY_RULES["7.1"]


@pytest.fixture(autouse=True)
def _registry(tmp_path, monkeypatch):
    names = [
        *("fast-1.0-cp312-cp312-manylinux_2_28_x86_64", "fast-2.0-py3-none-manylinux_2_34_x86_64"),
        *("plain-1.0-py3-none-any", "plain-2.0-py3-none-any"),
        "recent-1.0-cp313-cp313-manylinux_2_17_x86_64",
    ]
    serve_wheels(tmp_path / "wheels", monkeypatch, *names)


@pytest.mark.parametrize("rules", [RULES, ENTRY_RULES["4.5"], None])
def test_the_tested_version_is_pinned_without_its_local_part(rules, caplog):
    assert requirement_lines({"Plain": "1.0+cpu"}, [], rules) == ["plain==1.0"]
    assert "WARNING" not in caplog.text


def test_a_version_that_needs_a_later_system_gives_way(caplog):
    assert requirement_lines({"fast": "2.0"}, ["plain"], RULES) == ["fast==1.0", "plain"]
    assert "fast 2.0 does not install" in caplog.text


@pytest.mark.parametrize(("found", "given"), [({"recent": "1.0"}, []), ({}, ["fast==2.0"])])
def test_what_has_no_wheel_there_is_refused(found, given):
    with pytest.raises(InputError, match=r"(?s)no wheels.*(recent|fast)"):
        requirement_lines(found, given, RULES)
