"""Runs the conformance probe's calls in the test's own process, which saves a second a case."""

from sparring.core.conformance import probe


def without_isolation(monkeypatch):
    def call(self, seconds, function, *arguments):
        if isinstance(answer := probe._answer(function, arguments), Exception):
            raise answer
        return answer

    monkeypatch.setattr(probe.Probe, "call", call)
