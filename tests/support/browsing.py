"""Checks on pages in a browser."""

import pytest


def serious_findings(page):
    """What the accessibility checker axe finds serious or critical, with the first culprits."""
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    violations = axe.run(page).response["violations"]
    serious = [it for it in violations if it["impact"] in {"serious", "critical"}]
    return [(it["id"], [node["html"][:200] for node in it["nodes"][:3]]) for it in serious]
