"""What the checks find."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

FIXES = {
    "illegal": "Return one of view.legal_actions from act.",
    "error": "Mend the error above.",
    "exit": "Return an action; do not call sys.exit.",
    "timeout": "Bound its search or its wait. If it is only slow, raise --call-seconds.",
    "crash": "Look for os._exit, or for an index out of range in compiled code.",
    "memory": "Bound what it keeps, or raise --memory-mb.",
}
"""What to change, for each way in which a bot can forfeit."""


class Violation(Exception):
    """A contract is broken. Its arguments are what happened, and what to change."""

    def __init__(self, detail: str, fix: str) -> None:
        super().__init__(detail, fix)
        self.detail, self.fix = detail, fix


class NotChecked(Exception):
    """A check does not apply, for the reason given."""


@dataclass(frozen=True)
class Finding:
    """How one check went."""

    check: str
    result: Literal["passed", "failed", "skipped"]
    detail: str
    fix: str = ""
    """What to change, if it failed."""


class Step(NamedTuple):
    """A check. `run` returns what it saw, or raises Violation or NotChecked."""

    name: str
    run: Callable[[], str]
    vital: bool = False
    """If it fails, the later ones would only fail for the same reason."""


@dataclass
class Report:
    """All the findings on one bot or game."""

    subject: str
    """The name of the bot or game, with its plugin's name if it has one."""
    findings: list[Finding] = field(default_factory=list)

    @property
    def failures(self) -> list[Finding]:
        """The checks that failed."""
        return [each for each in self.findings if each.result == "failed"]

    def explanation(self) -> str:
        """Each failure, and what to change."""
        return "\n\n".join(
            f"FAILED {each.check}: {self.subject}\n{each.detail}\nFix: {each.fix}"
            for each in self.failures
        )

    def assert_passed(self) -> None:
        """For a test: raise AssertionError, with the explanation, if any check failed."""
        __tracebackhide__ = True
        if self.failures:
            raise AssertionError(self.explanation())


def report_on(
    subject: str, steps: list[Step], starting: Callable[[str], object] = lambda check: None
) -> Report:
    """Run the checks in order, telling `starting` the name of each."""
    report = Report(subject)
    blocker = None
    for name, run, vital in steps:
        starting(name)
        try:
            if blocker:
                raise NotChecked(f"mend '{blocker}' first")
            finding = Finding(name, "passed", run())
        except NotChecked as reason:
            finding = Finding(name, "skipped", str(reason))
        except Violation as violation:
            finding = Finding(name, "failed", violation.detail.rstrip(), violation.fix)
            blocker = name if vital else None
        report.findings.append(finding)
    return report
