"""An entry's requirements.txt, which must install on the organisers' machine."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from sparring.core import InputError
from sparring.plugins.entries.run_uv import UvError, run_uv
from sparring.tools.export.competition import EntryRules
from sparring.tools.export.manifest import REQUIREMENTS

RESOLVE_SECONDS = 120
log = logging.getLogger(__name__)


def requirement_lines(
    found: Mapping[str, str], given: Sequence[str], rules: EntryRules | None
) -> list[str]:
    """Pin the libraries that were `found` here. What the user has `given` replaces those.

    If the `rules` name a machine, a version that has no wheel there gives way to an earlier one.
    """
    lines = {canonicalize_name(it.name): str(it) for it in map(_checked, given)}
    # A local version, such as 2.13.0+cpu, is on no registry.
    pins = {canonicalize_name(name): Version(it).public for name, it in found.items()}
    pins = {name: pin for name, pin in pins.items() if name not in lines}
    if rules and rules.platform:
        bounds = [f"{name}<={pin}" for name, pin in pins.items()]
        chosen = _resolved([*bounds, *lines.values()], rules)
        for name, pin in pins.items():
            pins[name] = chosen.get(name, pin)
            if Version(pins[name]) != Version(pin):
                message = "%s %s does not install on the organisers' machine, so %s is required."
                log.warning(message, name, pin, pins[name])
    lines |= {name: f"{name}=={pin}" for name, pin in pins.items()}
    return [lines[name] for name in sorted(lines)]


def resolve_for_organisers(file: Path, rules: EntryRules) -> dict[str, str]:
    """The version of each library that wheels for their machine can supply. Raises UvError."""
    target = f"--python-version={rules.python}", f"--python-platform={rules.platform}"
    command = "pip", "compile", file.name, "--only-binary=:all:", "--no-annotate", "--no-header"
    text = run_uv(*command, *target, folder=file.parent, seconds=RESOLVE_SECONDS)
    return dict(re.findall(r"^([\w.-]+)==([^\s+]+)", text, re.MULTILINE))


def _resolved(lines: list[str], rules: EntryRules) -> dict[str, str]:
    log.info("Checking that the requirements install on the organisers' machine.")
    with TemporaryDirectory() as folder:
        file = Path(folder, REQUIREMENTS)
        file.write_text("\n".join(lines), encoding="utf-8")
        try:
            return resolve_for_organisers(file, rules)
        except UvError as error:
            if error.refused:
                raise InputError(
                    f"The requirements have no wheels for the organisers' machine (Python"
                    f" {rules.python}, {rules.platform}). Choose versions with --requires, pack a"
                    f" library with --include, or skip this check with --allow {REQUIREMENTS}."
                    f"\n{error}"
                ) from None
            log.warning("The requirements are unchecked, since uv failed:\n%s", error)
    return {}


def _checked(line: str) -> Requirement:
    try:
        requirement = Requirement(line)
    except InvalidRequirement:
        raise InputError(f"--requires takes packages as in 'torch>=2', not '{line}'.") from None
    if requirement.url and not re.match(r"(\w+\+)?(https?|ssh|git)://", requirement.url):
        raise InputError(f"'{line}' is only on this machine: pack it with --include instead.")
    if any("+" in it.version for it in requirement.specifier):
        raise InputError(f"'{line}' names a local build, which no registry has: drop the + part.")
    return requirement
