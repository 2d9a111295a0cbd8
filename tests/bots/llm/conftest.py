import pytest
from mock_llm import serving

from sparring.bots.common import llm_connection as connection


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.delenv(connection.KEY_VARIABLE, raising=False)
    monkeypatch.setattr(connection, "FIRST_PAUSE", 0.001)
    monkeypatch.chdir(tmp_path)
    with serving() as mock:
        yield mock
