"""Makes reference/api.md from the docstrings. Run `python docs/make_api.py` after changing one."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

import griffe

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "reference" / "api.md"
MODULES = """
    core fightingice
    core.conformance core.errors core.event core.intrinsics core.jit core.match core.perft
    core.pool core.portable core.records core.registry core.rng core.runner core.store
    core.tournaments core.turns
    fightingice.features fightingice.learnt fightingice.networks fightingice.sound
    plugins.envs plugins.fightingice.game
    plugins.reversi.bitboards plugins.reversi.game plugins.reversi.rules
    bots.champion
""".split()  # noqa: SIM905
INTRODUCTION = """\
# API

This page lists the public names. A module that the manual does not show may change at any time.
`python docs/make_api.py` makes the page from the docstrings, so edit those instead of it.
"""


def public_modules() -> list[griffe.Module]:
    """Read the checkout's source, without importing it."""
    collection = griffe.ModulesCollection()
    package = collection["sparring"] = griffe.Module("sparring")
    for name in "core", "fightingice", "plugins", "bots":
        package[name] = griffe.load(ROOT / name, modules_collection=collection)
    return [package[name] for name in MODULES]


def listed(parent: griffe.Object) -> list[griffe.Object]:
    """The names in `__all__`, or else the public ones that a module or a class defines itself."""
    if parent.is_module and parent.exports:
        return [defined(parent[str(name)]) for name in parent.exports]
    return [
        member
        for name, member in parent.members.items()
        if not (name.startswith("_") or member.is_alias or member.is_module)
        # A variable is public if it is documented, or declared in the body of a class.
        and (not member.is_attribute or member.docstring or is_field(member))
    ]


def defined(name: griffe.Object | griffe.Alias) -> griffe.Object:
    """The definition behind a name that may have been imported."""
    return name.final_target if name.is_alias else name


def is_field(member: griffe.Object) -> bool:
    """Whether this is a field or an enum's member, which its class's docstring may explain."""
    if not (member.is_attribute and member.parent.is_class) or "property" in member.labels:
        return False
    return member.annotation is not None or "class-attribute" in member.labels


def signature(member: griffe.Object) -> str:
    """How a name is called, or the type that it has."""
    if member.is_attribute:
        default = f" = {member.value}" if is_field(member) and member.value else ""
        return member.name + (f": {member.annotation}{default}" if member.annotation else "")
    words = []
    for each in member.parameters:
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(each.kind.value, "")
        if each.kind.value == "keyword-only" and not any(word[0] == "*" for word in words):
            words.append("*")
        default = f"={each.default}" if each.default and not stars else ""
        if each.name not in {"self", "cls", "_"}:  # `_` is numba's own argument of an intrinsic
            words.append(stars + each.name + default)
    if member.is_class:
        return f"{member.name}({', '.join(words)})" if words else member.name
    return f"{member.name}({', '.join(words)}) -> {member.returns}"


def describe(member: griffe.Object) -> str:
    """A list item for one name."""
    text = f": {member.docstring.value}" if member.docstring else ""
    return "- " + textwrap.indent(f"`{signature(member)}`{text}", "  ").lstrip()


def sections(module: griffe.Module) -> Iterator[str]:
    """The module's functions and constants, and then each of its classes."""
    yield f"## {module.path}\n\n{module.docstring.value}"
    yield "\n".join(describe(each) for each in listed(module) if not each.is_class)
    for kind in (each for each in listed(module) if each.is_class):
        bases = ", ".join(f"`{base}`" for base in kind.bases)
        yield f"### {kind.name}\n\n`{signature(kind)}`" + (bases and f", based on {bases}")
        yield kind.docstring.value if kind.docstring else ""
        yield "\n".join(map(describe, listed(kind)))


def page(modules: list[griffe.Module]) -> str:
    """The whole text."""
    parts = (part for module in modules for part in sections(module) if part)
    return INTRODUCTION + "\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(public_modules()), encoding="utf-8", newline="\n")
