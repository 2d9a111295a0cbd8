"""Reports as JUnit XML, which CI services display."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, ParseError, SubElement, indent, parse

from sparring.core.files import replacing
from sparring.core.files.local_paths import shortener
from sparring.core.regression.checks import MatchReport

# XML has no way to write these, and a bot's message may hold any character.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(path: Path, suites: Mapping[str, Sequence[MatchReport]]) -> None:
    """A test suite for each suite file, and a test case for each match."""
    shorten = shortener(suites)
    root = Element("testsuites", _totals([each for suite in suites.values() for each in suite]))
    for name, reports in suites.items():
        suite = SubElement(root, "testsuite", _totals(reports), name=_legal(shorten(name)))
        for report in reports:
            case = SubElement(
                suite,
                "testcase",
                classname=_legal(shorten(name)),
                name=_legal(shorten(report.name)),
                time=f"{report.seconds:.3f}",
            )
            if text := _legal(shorten("\n\n".join(report.failures))):
                SubElement(case, "failure", message=text.splitlines()[0]).text = text
    indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)


def is_junit(path: Path) -> bool:
    """Whether `write_junit` wrote a file. Other tools' reports have other attributes."""
    try:
        root = parse(path).getroot()
    except (ParseError, ValueError, LookupError):  # the last two are for unknown encodings
        return False
    totals = _totals([]).keys()
    ours = root.tag == "testsuites" and root.attrib.keys() == totals
    return ours and all(suite.attrib.keys() == {"name", *totals} for suite in root)


def _totals(reports: Sequence[MatchReport]) -> dict[str, str]:
    return {
        "tests": str(len(reports)),
        "failures": str(sum(bool(report.failures) for report in reports)),
        "errors": "0",
        "time": f"{sum(report.seconds for report in reports):.3f}",
    }


def _legal(text: str) -> str:
    return _FORBIDDEN.sub("\N{REPLACEMENT CHARACTER}", text)
