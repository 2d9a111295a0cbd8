"""The templates from which commands write source and text files."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def render(folder: Path, template: str, /, **values: object) -> str:
    """Fill `template`.jinja from a folder. Nothing is escaped, so this is not for web pages."""
    text = Environment(undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True)
    text.loader, text.filters["literal"] = FileSystemLoader(folder), repr
    return text.get_template(f"{template}.jinja").render(values)
