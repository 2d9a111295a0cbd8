import sys

import pytest

from sparring.core import InputError
from sparring.fightingice import versions


@pytest.mark.parametrize(
    ("python", "command"), [((3, 12), r'"sparring\[pyftg\]"'), ((3, 13), "--no-deps pyftg==2.3")]
)
def test_the_advice_for_a_missing_pyftg_suits_the_python(monkeypatch, python, command):
    pytest.importorskip("google.protobuf")
    monkeypatch.setitem(sys.modules, "pyftg", None)
    monkeypatch.setattr(sys, "version_info", python)
    versions.VERSIONS["7.1"].require_bridge()
    with pytest.raises(InputError, match=f"pip install {command}"):
        versions.require_pyftg()
